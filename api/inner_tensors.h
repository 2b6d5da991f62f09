// The tensors inside a model, by the names that its file gave them.

#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace inlay {

// What the nodes compute, in their order. Where several have one name, the last has it.
std::vector<TensorInfo> inner_tensors(const graph::Graph& graph);

// Each name is an output's, a tensor's or a node's. One that is not throws, with the nearest names.
std::vector<graph::Output> find_tensors(const graph::Graph& graph,
                                        const std::vector<std::string>& names);

}  // namespace inlay
