#include <optional>
#include <utility>

#include "graph/geometry.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

bool covers_input_once(const Axis& axis) {
  return axis.output == 1 && axis.begin == 0 && axis.kernel == axis.input &&
         axis.extent() == axis.input;
}

std::optional<ValueId> recognize(Rewriter& rewriter, const Node& node) {
  const Pool* pool = op_if<Pool>(&node);
  if (pool == nullptr || pool->kind != Pool::Kind::average) return std::nullopt;
  const auto [y, x] = geometry_of(rewriter.graph(), node);
  if (!covers_input_once(y) || !covers_input_once(x)) return std::nullopt;
  const auto first = static_cast<int64_t>(pool->window.first_spatial_axis());
  const Sizes axes = pool->kernel.size() == 1 ? Sizes{first} : Sizes{first, first + 1};
  return rewriter.add_in_place_of(node, Reduce{Reduce::Kind::mean, axes}, node.inputs);
}

}  // namespace

Graph recognize_global_pools(Graph graph) { return Rewriter::apply(std::move(graph), recognize); }

}  // namespace inlay::graph
