// Where the operators that rearrange a tensor axis by axis take their elements from.

#pragma once

#include <cstdint>
#include <vector>

#include "graph/geometry.h"
#include "graph/graph.h"

namespace inlay::ops {

inline constexpr int64_t kFilled = -1;  // A position that takes a Pad's value, or a zero.

// The position that a Gather's index means along an axis of this size. Throws if there is none.
int64_t resolve_index(int64_t index, int64_t axis, int64_t size);

// For each axis of a Pad, a Slice or an InsertZeros, the input position of each output position.
// An empty output needs none.
std::vector<Sizes> sources_of(const graph::Graph& graph, const graph::Node& node);

// The same along one axis of a Pad or a Slice, a position at a time; or a Resize's samples. The
// output is not empty.
graph::Sampling sampling_of(const graph::Graph& graph, const graph::Node& node, size_t axis);

}  // namespace inlay::ops
