// The rule behind fold_constants, which specialize applies as well.

#pragma once

#include <optional>

#include "graph/graph.h"
#include "graph/passes/passes.h"

namespace inlay::graph {

// Adds the node's result to `graph` as a constant, if it can be known.
std::optional<ValueId> fold_constant(Graph& graph, const Node& node, const Evaluator& evaluate);

}  // namespace inlay::graph
