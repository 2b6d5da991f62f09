#include "runtime/planner/blocks.h"

#include <algorithm>
#include <cstddef>

namespace inlay::runtime {
namespace {

// Each layer widens the overlap between tiles, so a longer block would not pay.
constexpr size_t kMostLayers = 8;

// The best way to cover the chains up to some point: its cost, and its last step.
struct Cover {
  double cycles = 0;
  size_t first = 0;
  graph::Chain last;
};

}  // namespace

bool is_block(std::span<const graph::Node* const> chain) {
  return !std::ranges::all_of(chain.subspan(1), graph::is_elementwise, &graph::Node::op);
}

std::vector<graph::Chain> join_blocks(const graph::Graph& graph,
                                      const std::vector<graph::Chain>& chains,
                                      const Estimate& estimate) {
  const std::vector<int> uses = graph.count_uses();
  const auto feeds_next = [&](size_t index) {
    const graph::ValueId result = chains[index].back()->output;
    if (index + 1 == chains.size() || uses[result] != 1) return false;
    const graph::Node& next = *chains[index + 1].front();
    return !graph::is_elementwise(next.op) && next.input(0) == result;
  };

  std::vector<Cover> covers = {{}};
  for (size_t last = 0; last < chains.size(); ++last) {
    graph::Chain block = chains[last];
    const bool has_neighbour = feeds_next(last) || (last > 0 && feeds_next(last - 1));
    const std::optional<double> alone = has_neighbour ? estimate(block) : std::nullopt;
    Cover best = {covers[last].cycles + alone.value_or(0), last, block};

    for (size_t layers = 2; alone && layers <= std::min(kMostLayers, last + 1); ++layers) {
      const size_t first = last + 1 - layers;
      if (!feeds_next(first)) break;
      block.insert(block.begin(), chains[first].begin(), chains[first].end());
      const std::optional<double> cycles = estimate(block);
      if (!cycles) break;
      if (covers[first].cycles + *cycles < best.cycles) {
        best = {covers[first].cycles + *cycles, first, block};
      }
    }
    covers.push_back(std::move(best));
  }

  std::vector<graph::Chain> joined;
  for (size_t end = chains.size(); end > 0; end = covers[end].first) {
    joined.push_back(covers[end].last);
  }
  std::ranges::reverse(joined);
  return joined;
}

}  // namespace inlay::runtime
