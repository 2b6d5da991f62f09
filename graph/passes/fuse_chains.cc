// A chain runs where its last node stood. By then every operand of its nodes is ready, and nothing
// else can have wanted its earlier results, since each has only one user.

#include <algorithm>
#include <utility>
#include <vector>

#include "graph/passes/passes.h"

namespace inlay::graph {
namespace {

// The planner can often make these views of their operands, which leaves no store to fuse into.
bool only_places_elements(const Op& op) {
  return is_reshaping(op) || is_any_of<Transpose, Concat, Slice>(op);
}

// The index of the node that `node` follows, or -1. Of two, the later, so that no node has to wait.
int32_t predecessor_of(const Graph& graph, const Node& node, const std::vector<int>& uses) {
  int32_t latest = -1;
  if (!is_elementwise(node.op)) return latest;
  for (const ValueId id : node.inputs) {
    const Node* producer = graph.producer(id);
    if (producer != nullptr && !only_places_elements(producer->op) && uses[id] == 1 &&
        graph.value(id).type.shape == graph.value(node.output).type.shape) {
      latest = std::max(latest, graph.value(id).producer);
    }
  }
  return latest;
}

}  // namespace

std::vector<Chain> fuse_chains(const Graph& graph) {
  const std::vector<int> uses = graph.count_uses();
  std::vector<Chain> ending_at(graph.nodes().size());
  for (size_t i = 0; i < ending_at.size(); ++i) {
    const Node& node = graph.nodes()[i];
    if (const int32_t before = predecessor_of(graph, node, uses); before >= 0) {
      std::swap(ending_at[i], ending_at[before]);
    }
    ending_at[i].push_back(&node);
  }
  std::erase(ending_at, Chain{});
  return ending_at;
}

}  // namespace inlay::graph
