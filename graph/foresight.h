// What can be told of a short list of integers before the inputs have their sizes.
//
// Exporters spell a shape as arithmetic on other shapes, such as [shape(x)[0], 12, -1]. Following
// that back lets the result keep the sizes and names that are already known. Planning computes the
// same lists in full, so nothing here is needed for a right result.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/graph.h"

namespace inlay::graph {

// A number; or the size of an open dimension; or neither, if nothing is known.
struct Foreseen {
  std::optional<int64_t> number;
  std::optional<Dim> size;

  // The size that it asks for, which is unknown if the number is negative.
  Dim as_dim() const { return number >= 0 ? Dim(*number) : size.value_or(Dim{}); }
};

// An entry for each element of a value in plain i32, i64 or booleans. Nothing, if it is of another
// type, or is not known to be short.
std::optional<std::vector<Foreseen>> foresee(const Graph& graph, ValueId id);

}  // namespace inlay::graph
