// What a graph computes from its constants and shapes alone.

#pragma once

#include <map>
#include <string>

#include "graph/graph.h"
#include "graph/passes/passes.h"
#include "ops/reference/reference.h"

namespace inlay::testing {

inline graph::Constant evaluate(const graph::Graph& graph, size_t output = 0,
                                const std::map<std::string, Sizes>& shapes = {}) {
  const graph::Graph folded = graph::specialize(graph, shapes, ops::reference::evaluate);
  return folded.value(folded.outputs().at(output).value).constant.value();
}

}  // namespace inlay::testing
