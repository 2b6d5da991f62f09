// Dequantize nodes drift towards the outputs. A float node whose operands are dequantised computes
// on their bytes, in the encoding that its users want, and its result is dequantised instead. One
// that meets a Quantize vanishes with it. So each rule looks only at a node and its operands.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "graph/encoding.h"
#include "graph/passes/fold_constants.h"
#include "graph/passes/integer_layers.h"
#include "graph/passes/passes.h"
#include "graph/passes/quantized_forms.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

using Wanted = std::optional<Encoding>;

// Folding would turn quantised weights into floats.
std::optional<ValueId> fold_all_but_bytes(Graph& graph, const Node& node,
                                          const Evaluator& evaluate) {
  if (bytes_behind(graph, node.output) != kAbsent) return std::nullopt;
  return fold_constant(graph, node, evaluate);
}

// Turns x * transpose(w) into a product with w, which leaves the weights where they lie.
std::optional<ValueId> absorb_transpose(Rewriter& rewriter, const Node& node) {
  const auto* product = op_if<MatMul>(&node);
  const Node* before = rewriter.graph().producer(node.input(kWeights));
  const auto* transpose = op_if<Transpose>(before);
  if (product == nullptr || transpose == nullptr || transpose->axes != Sizes{1, 0}) {
    return std::nullopt;
  }
  std::vector<ValueId> inputs = node.inputs;
  inputs[kWeights] = before->inputs[0];
  return rewriter.add_in_place_of(node, MatMul{.transpose_b = !product->transpose_b}, inputs);
}

// Whether every number of the encoding, once clamped, rounds to itself again.
bool changes_nothing(const Clamp& clamp, const Encoding& encoding) {
  const auto stored = [&](double real) {
    return std::nearbyint(real / encoding.scale) + encoding.zero_point;
  };
  const StoredRange range = stored_range(encoding.dtype);
  return stored(clamp.low) <= range.low && stored(clamp.high) >= range.high;
}

bool is_zero(const Constant* constant) {
  return constant != nullptr && std::ranges::all_of(constant->bytes().span(),
                                                    [](std::byte b) { return b == std::byte{0}; });
}

// `real` in this encoding, from the bytes behind it if there are any.
ValueId as_bytes(Graph& graph, ValueId real, const Encoding& encoding, const std::string& name) {
  const ValueId source = encoding_behind(graph, real) ? bytes_behind(graph, real) : real;
  return in_encoding(graph, source, encoding, name);
}

// Operands that share an encoding keep it. Others can be joined only in the wanted one.
std::optional<ValueId> pick_bytes(Graph& graph, const Node& node, const Wanted& wanted) {
  Node integer = node;
  if (is_any_of<Pad>(node.op) && is_zero(graph.constant(node.input(2)))) integer.inputs.pop_back();
  const std::vector<size_t> picked = picked_operands(integer.op, integer.inputs);
  const Wanted first = encoding_behind(graph, node.inputs[0]);
  const bool shared = std::ranges::all_of(
      picked, [&](size_t i) { return encoding_behind(graph, node.inputs[i]) == first; });
  const Wanted encoding = shared ? first : wanted;
  if (!encoding) return std::nullopt;
  for (const size_t i : picked) {
    integer.inputs[i] = as_bytes(graph, node.inputs[i], *encoding, node.name + "/quantize");
  }
  return add_dequantized(graph, node, integer);
}

std::optional<ValueId> compute_on_bytes(Graph& graph, const Node& node, Wanted wanted) {
  const std::optional<Clamp> clamp = as_clamp(node.op);
  const Wanted given = encoding_behind(graph, node.inputs[0]);
  // A relu is exact in its operand's encoding, since each has a zero.
  if (!wanted && clamp && is_any_of<Unary>(node.op)) wanted = given;
  if (obstacle_to_integers(graph, node, wanted)) return std::nullopt;
  if (is_any_of<Conv, Deconv, MatMul>(node.op)) return add_integer_layer(graph, node, wanted);
  if (clamp && given && given == wanted && changes_nothing(*clamp, *given)) return node.inputs[0];

  Node integer = node;
  integer.encoding = wanted;
  integer.inputs[0] = bytes_behind(graph, node.inputs[0]);
  if (is_any_of<Binary>(node.op)) integer.inputs[1] = bytes_behind(graph, node.inputs[1]);
  return add_dequantized(graph, node, integer);
}

std::optional<ValueId> rewrite(Graph& graph, const Node& node, const Wanted& wanted) {
  if (!picked_operands(node.op, node.inputs).empty()) return pick_bytes(graph, node, wanted);
  const ValueId x = node.inputs[0];
  if (is_any_of<Quantize>(node.op)) return as_bytes(graph, x, node.encoding.value(), node.name);
  if (is_any_of<ShapeOf>(node.op) && bytes_behind(graph, x) != kAbsent) {
    return graph.add_node(node.name, node.op, {bytes_behind(graph, x)});
  }
  if (is_any_of<Cast, ShapeOf>(node.op)) return std::nullopt;
  return compute_on_bytes(graph, node, wanted);
}

}  // namespace

Graph make_integer(const Graph& graph, const Evaluator& evaluate) {
  if (!has_quantized_parts(graph)) return graph;

  // First each layer gathers the constants that follow it, which gives a Gemm its bias.
  Graph gathered = Rewriter::apply(graph, [&](Rewriter& rewriter, const Node& node) {
    const std::optional<ValueId> folded = fold_all_but_bytes(rewriter.graph(), node, evaluate);
    return folded ? folded : absorb_transpose(rewriter, node);
  });
  gathered = fold_scales(recognize_idioms(gathered));

  const std::vector<Wanted> wanted = wanted_encodings(gathered);
  return Rewriter::apply(gathered, [&](Rewriter& rewriter, const Node& node) {
    return rewrite(rewriter.graph(), node, wanted[rewriter.original_output()]);
  });
}

}  // namespace inlay::graph
