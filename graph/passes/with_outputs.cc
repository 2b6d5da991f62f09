#include <utility>

#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {

Graph with_outputs(Graph graph, const std::vector<Output>& outputs) {
  return Rewriter::with_outputs(std::move(graph), outputs);
}

}  // namespace inlay::graph
