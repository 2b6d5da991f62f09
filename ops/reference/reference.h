// The oracle: each operator as plain loops, with sums in double. Every other method is tested
// against it, and it is tested against outside results. Nothing here is tuned.

#pragma once

#include <functional>
#include <span>

#include "graph/graph.h"
#include "ops/view.h"

namespace inlay::ops::reference {

// Computes a whole output from a view of each of the node's operands, absent ones included.
// The views may have any strides, and do not overlap the output. It allocates nothing, and keeps no
// reference to the graph.
using Function = std::function<void(std::span<const View> inputs, const View& output)>;

// The node's shapes must be known.
Function function_for(const graph::Graph& graph, const graph::Node& node);

// A graph::Evaluator.
graph::Constant evaluate(const graph::Graph& graph, const graph::Node& node);

// Copies between two views of one type and shape. `from` may have any alignment.
void copy(const View& from, const View& to);

}  // namespace inlay::ops::reference
