#include "graph/passes/fold_constants.h"

#include <utility>

#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

// Without a limit, a few bytes of a file could ask for any amount of memory as it loads. A result
// may be 8 times its operands, as when u8 is cast to f64, and this much more.
constexpr int64_t kMaxGrowthFactor = 8;
constexpr int64_t kMaxExtraBytes = int64_t{16} << 20;

std::optional<Constant> result_of(const Graph& graph, const Node& node, const Evaluator& evaluate) {
  const TensorType& first = graph.value(node.inputs[0]).type;
  if (is_any_of<ShapeOf>(node.op) && is_known(first.shape)) {
    return Constant::of({std::ssize(first.shape)}, to_sizes(first.shape));
  }

  int64_t operand_bytes = 0;
  for (const ValueId id : node.inputs) {
    if (id == kAbsent) continue;
    if (graph.constant(id) == nullptr) return std::nullopt;
    operand_bytes += byte_count(graph.value(id).type);
  }
  const TensorType& type = graph.value(node.output).type;
  if (is_reshaping(node.op)) {
    return Constant(type.dtype, to_sizes(type.shape), graph.constant(node.inputs[0])->bytes());
  }
  if (byte_count(type) > kMaxGrowthFactor * operand_bytes + kMaxExtraBytes) return std::nullopt;
  return evaluate(graph, node);
}

}  // namespace

std::optional<ValueId> fold_constant(Graph& graph, const Node& node, const Evaluator& evaluate) {
  std::optional<Constant> result = result_of(graph, node, evaluate);
  if (!result) return std::nullopt;
  const Value& output = graph.value(node.output);
  return graph.add_constant(output.name, std::move(*result), output.type.quantization);
}

Graph fold_constants(const Graph& graph, const Evaluator& evaluate) {
  return Rewriter::apply(graph, [&](Rewriter& rewriter, const Node& node) {
    return fold_constant(rewriter.graph(), node, evaluate);
  });
}

}  // namespace inlay::graph
