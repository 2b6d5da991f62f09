#include <optional>
#include <utility>

#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

using enum Binary::Kind;

bool has_fewer_floats(const TensorType& a, const TensorType& b) {
  return a.dtype == DType::f32 && is_known(a.shape) && is_known(b.shape) &&
         byte_count(a) < byte_count(b);
}

// The gate, if `product` is `x * gate` and factoring it out saves work.
std::optional<ValueId> gate_of(const Rewriter& rewriter, ValueId product, ValueId x) {
  const Graph& graph = rewriter.graph();
  const Node* node = graph.producer(product);
  if (!is_binary(node, multiply) || rewriter.is_shared(product)) return std::nullopt;
  return in_either_order(*node, [&](ValueId factor, ValueId gate) -> std::optional<ValueId> {
    if (factor == x && has_fewer_floats(graph.value(gate).type, graph.value(x).type)) return gate;
    return std::nullopt;
  });
}

std::optional<ValueId> factor(Rewriter& rewriter, const Node& node) {
  if (!is_binary(&node, add)) return std::nullopt;
  return in_either_order(node, [&](ValueId x, ValueId product) -> std::optional<ValueId> {
    const std::optional<ValueId> gate = gate_of(rewriter, product, x);
    if (!gate) return std::nullopt;
    Graph& graph = rewriter.graph();
    const ValueId one = graph.add_constant(node.name + "/one", Constant::of<float>({}, {1}));
    const ValueId gain = graph.add_node(node.name + "/gain", Binary{add}, {*gate, one});
    return rewriter.add_in_place_of(node, Binary{multiply}, {x, gain});
  });
}

}  // namespace

Graph factor_shortcuts(Graph graph) { return Rewriter::apply(std::move(graph), factor); }

}  // namespace inlay::graph
