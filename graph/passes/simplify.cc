#include "graph/passes/passes.h"

namespace inlay::graph {

Graph simplify(const Graph& graph) {
  // Activations go first: folding the `+ 3` of a hard sigmoid into a bias would hide it.
  Graph result = recognize_activations(graph);
  result = recognize_global_pools(result);
  result = factor_shortcuts(result);
  result = fold_padding(result);
  return fold_scales(result);
}

}  // namespace inlay::graph
