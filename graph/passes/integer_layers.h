// The part of make_integer that deals with Conv, Deconv and MatMul.

#pragma once

#include <optional>

#include "graph/graph.h"

namespace inlay::graph {

// Adds the integer form of a float layer whose input and weights are dequantised bytes, and returns
// its result as real numbers. These are rounded to `wanted` if the output stage can do it all.
ValueId add_integer_layer(Graph& graph, const Node& layer, const std::optional<Encoding>& wanted);

}  // namespace inlay::graph
