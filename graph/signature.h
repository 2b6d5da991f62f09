// A graph's inputs and outputs, as users see them.

#pragma once

#include <vector>

#include "graph/graph.h"

namespace inlay::graph {

inline std::vector<TensorInfo> inputs_of(const Graph& graph) {
  std::vector<TensorInfo> tensors;
  for (const ValueId id : graph.inputs()) {
    tensors.push_back({graph.value(id).name, graph.value(id).type});
  }
  return tensors;
}

inline std::vector<TensorInfo> outputs_of(const Graph& graph) {
  std::vector<TensorInfo> tensors;
  for (const auto& [name, id] : graph.outputs()) tensors.push_back({name, graph.value(id).type});
  return tensors;
}

}  // namespace inlay::graph
