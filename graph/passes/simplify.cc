#include <utility>

#include "graph/passes/passes.h"

namespace inlay::graph {

// A scale after a MatMul waits, since it may prove to be part of attention.
Graph simplify_early(Graph graph) {
  return fold_scales_into_windows(recognize_idioms(std::move(graph)));
}

Graph simplify(Graph graph) {
  // Idioms go first: folding the `+ 3` of a hard sigmoid into a bias would hide it.
  graph = recognize_idioms(std::move(graph));
  graph = recognize_global_pools(std::move(graph));
  graph = factor_shortcuts(std::move(graph));
  graph = fold_padding(std::move(graph));
  return enlarge_late(fold_scales(std::move(graph)));
}

}  // namespace inlay::graph
