#include "graph/passes/quantized_forms.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "graph/encoding.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

// A batch of images. Bytes are interpolated along two axes at most.
constexpr size_t kMaxResizeRank = 4;

bool picks_from_first_operand(const Op& op) {
  if (const auto* pool = std::get_if<Pool>(&op)) return pool->kind == Pool::Kind::max;
  if (const auto* reduce = std::get_if<Reduce>(&op)) return reduce->kind == Reduce::Kind::max;
  if (const auto* resize = std::get_if<Resize>(&op)) {
    return resize->mode == Resize::Mode::nearest && resize->has_two_taps();
  }
  return is_reshaping(op) || is_any_of<Transpose, Slice, Gather, Expand, Pad, InsertZeros>(op);
}

bool has_quantized_form(const Node& node) {
  if (const auto* binary = op_if<Binary>(&node)) return binary->has_quantized_form();
  if (const auto* reduce = op_if<Reduce>(&node)) return reduce->kind <= Reduce::Kind::max;
  if (const auto* resize = op_if<Resize>(&node)) return resize->has_two_taps();
  return is_any_of<Conv, Deconv, MatMul, Pool, Unary, Clamp, Softmax>(node.op) ||
         !picked_operands(node.op, node.inputs).empty();
}

// The encoding in which `node` will store its operand at `position`.
std::optional<Encoding> wanted_by(const Node& node, size_t position,
                                  const std::optional<Encoding>& wanted_of_result) {
  if (is_any_of<Quantize>(node.op)) return node.encoding;
  const std::vector<size_t> picked = picked_operands(node.op, node.inputs);
  const bool commutes = as_clamp(node.op) || std::ranges::binary_search(picked, position);
  return commutes ? wanted_of_result : std::nullopt;
}

bool has_integer_weights(const Graph& graph, const Node& layer) {
  const ValueId weights = bytes_behind(graph, layer.inputs[kWeights]);
  if (weights == kAbsent) return false;
  const TensorType& type = graph.value(weights).type;
  return encoding_of(type) || is_quantized_by_group(graph, layer) ||
         type.quantization.value().axis == output_channel_axis(graph, layer);
}

// Whether the node's first operand is the plain sums of an integer layer, cast to floating point.
bool scales_sums(const Graph& graph, const Node& node) {
  const Node* cast = graph.producer(node.inputs[0]);
  const Node* layer = op_if<Cast>(cast) != nullptr ? graph.producer(cast->inputs[0]) : nullptr;
  return layer != nullptr && is_any_of<Conv, Deconv, MatMul>(layer->op) &&
         graph.value(layer->output).type.dtype == DType::i32;
}

}  // namespace

bool has_quantized_parts(const Graph& graph) {
  return std::ranges::any_of(
      graph.values(), [](const Value& value) { return value.type.quantization.has_value(); });
}

std::vector<size_t> picked_operands(const Op& op, const std::vector<ValueId>& operands) {
  constexpr size_t kPadValue = 2;
  if (is_any_of<Pad>(op) && operands.size() > kPadValue && operands[kPadValue] != kAbsent) {
    return {0, kPadValue};
  }
  const size_t count = is_any_of<Concat>(op)          ? operands.size()
                       : picks_from_first_operand(op) ? 1
                                                      : 0;
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

std::optional<Clamp> as_clamp(const Op& op) {
  if (const auto* clamp = std::get_if<Clamp>(&op)) return *clamp;
  const auto* unary = std::get_if<Unary>(&op);
  if (unary != nullptr && unary->kind == Unary::Kind::relu) return Clamp{.low = 0};
  return std::nullopt;
}

ValueId bytes_behind(const Graph& graph, ValueId real) {
  const Node* node = graph.producer(real);
  if (op_if<Dequantize>(node) == nullptr) return kAbsent;
  return size_of(graph.value(node->inputs[0]).type.dtype) == 1 ? node->inputs[0] : kAbsent;
}

std::optional<Encoding> encoding_behind(const Graph& graph, ValueId real) {
  const ValueId bytes = bytes_behind(graph, real);
  return bytes != kAbsent ? encoding_of(graph.value(bytes).type) : std::nullopt;
}

ValueId add_dequantized(Graph& graph, const Node& node, Node integer) {
  const Dequantize op{graph.value(node.output).type.dtype};
  const ValueId bytes = graph.add_node(std::move(integer), graph.value(node.output).name);
  return graph.add_node(node.name + "/dequantize", op, {bytes});
}

int64_t output_channel_axis(const Graph& graph, const Node& layer) {
  if (const auto* product = op_if<MatMul>(&layer)) {
    const int64_t rank = std::ssize(graph.value(layer.inputs[kWeights]).type.shape);
    return product->transpose_b ? rank - 2 : rank - 1;
  }
  return is_any_of<Deconv>(layer.op) ? 1 : 0;
}

bool is_quantized_by_group(const Graph& graph, const Node& layer) {
  const auto* deconv = op_if<Deconv>(&layer);
  const TensorType& weights = graph.value(bytes_behind(graph, layer.inputs[kWeights])).type;
  return deconv != nullptr && weights.shape[0] == deconv->groups && !encoding_of(weights) &&
         weights.quantization.value().axis == 0;
}

std::vector<std::optional<Encoding>> wanted_encodings(const Graph& graph) {
  std::vector<std::optional<Encoding>> wanted(graph.values().size());
  std::vector<bool> has_user(wanted.size());
  for (const Output& output : graph.outputs()) has_user[output.value] = true;
  for (const Node& node : std::views::reverse(graph.nodes())) {
    if (is_any_of<ShapeOf>(node.op)) continue;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id == kAbsent) continue;
      const std::optional<Encoding> wish = wanted_by(node, i, wanted[node.output]);
      wanted[id] = !has_user[id] || wanted[id] == wish ? wish : std::nullopt;
      has_user[id] = true;
    }
  }
  return wanted;
}

std::optional<std::string> obstacle_to_integers(const Graph& graph, const Node& node,
                                                const std::optional<Encoding>& wanted) {
  const auto type_of = [&](ValueId id) { return to_string(graph.value(id).type.dtype); };
  if (!has_quantized_form(node)) {
    return fmt::format("{} has no quantised form", name_of(node.op));
  }
  if (is_any_of<Resize>(node.op) && graph.value(node.output).type.shape.size() > kMaxResizeRank) {
    return "resize has no quantised form for more than two spatial axes";
  }
  const auto is_quantized = [&](ValueId id) { return encoding_behind(graph, id).has_value(); };
  const bool binary = is_any_of<Binary>(node.op);
  if (!is_quantized(node.inputs[0]) && !(binary && is_quantized(node.inputs[1]))) {
    return fmt::format("its input is {}", type_of(node.inputs[0]));
  }
  // These can give their plain sums, so their result may be wanted in any form.
  if (is_any_of<Conv, Deconv, MatMul>(node.op)) {
    if (has_integer_weights(graph, node)) return std::nullopt;
    return "its weights are not quantised to 8 bits, per tensor or per output channel";
  }
  if (!wanted) return "its result is used in float";
  if (binary && !std::ranges::all_of(node.inputs, is_quantized)) {
    return fmt::format("one of its operands is {}", type_of(node.output));
  }
  return std::nullopt;
}

std::vector<std::string> float_reasons(const Graph& graph) {
  std::vector<std::string> reasons(graph.values().size());
  if (!has_quantized_parts(graph)) return reasons;

  const std::vector<std::optional<Encoding>> wanted = wanted_encodings(graph);
  for (const Node& node : graph.nodes()) {
    if (!is_float(graph.value(node.output).type.dtype) || is_any_of<Dequantize, Cast>(node.op)) {
      continue;
    }
    reasons[node.output] = scales_sums(graph, node)
                               ? "it ends an integer layer whose result is used in float, or whose "
                                 "bias or scale has no integer form"
                               : obstacle_to_integers(graph, node, wanted[node.output])
                                     .value_or("the model dequantises its operands");
  }
  return reasons;
}

}  // namespace inlay::graph
