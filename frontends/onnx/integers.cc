#include "frontends/onnx/integers.h"

#include <algorithm>
#include <optional>

#include "graph/passes/quantized_forms.h"

namespace inlay::onnx {
namespace {

using graph::Constant;

// The tensor whose numbers `x` holds, before any were picked from it or labelled anew.
ValueId origin_of(const graph::Graph& graph, ValueId x) {
  while (const graph::Node* node = graph.producer(x)) {
    if (graph::is_any_of<graph::Requantize>(node->op)) {
      node = graph.producer(node->inputs[0]);
    } else if (graph::picked_operands(node->op, node->inputs).empty()) {
      break;
    }
    x = node->inputs[0];
  }
  return x;
}

// An integer output stage that multiplies by 1 changes the label and nothing else.
ValueId copy_with_label(Node& node, ValueId x, const Encoding& encoding) {
  const graph::Requantize same{.kind = graph::Requantize::Kind::integer, .axis = 0};
  const ValueId one = node.add(Constant::of<int32_t>({1}, {1}));
  return node.add(same, {node.add(graph::Cast{DType::i32}, {x}), graph::kAbsent, one}, encoding);
}

}  // namespace

ValueId labelled(Node& node, ValueId x, const Quantization& quantization) {
  const TensorType type = node.type(x);
  if (type.quantization == quantization) return x;
  Scope& scope = node.scope();
  if (const std::optional<Constant> constant = scope.evaluate(x)) {
    return scope.graph().add_constant(scope.graph().value(x).name,
                                      {type.dtype, constant->sizes(), constant->bytes()},
                                      quantization);
  }
  const std::optional<Encoding> encoding = graph::encoding_of({type.dtype, {}, quantization});
  if (!encoding) unsupported("quantisation per axis of a tensor that is not a constant");
  if (!is_byte(type.dtype)) {
    unsupported("quantised {} that is not a constant; use 8-bit activations",
                to_string(type.dtype));
  }
  scope.suggest_label(origin_of(scope.graph(), x), *encoding);
  return copy_with_label(node, x, *encoding);
}

std::vector<ValueId> as_stored_numbers(Node& node, const graph::Op& op,
                                       std::vector<ValueId> operands) {
  const auto has_label = [&](ValueId id) {
    return id != graph::kAbsent && node.type(id).quantization.has_value();
  };
  const std::vector<size_t> picked = graph::picked_operands(op, operands);
  const bool resamples = graph::is_any_of<graph::Pool, graph::Reduce, graph::Resize>(op);
  if (picked.empty() && !graph::is_any_of<graph::Resize>(op)) {
    if (!graph::is_any_of<graph::Cast>(op) && std::ranges::any_of(operands, has_label)) {
      unsupported("arithmetic on 8-bit integers; put a DequantizeLinear before it");
    }
    return operands;
  }

  // The graph resamples bytes only if they have a label, and any label gives the same bytes.
  if (resamples && is_byte(node.type(operands[0]).dtype) && !has_label(operands[0])) {
    operands[0] = labelled(node, operands[0], {.scales = {1}, .zero_points = {0}});
  }
  // It joins tensors only if they have the same one.
  const auto first = std::ranges::find_if(picked, [&](size_t i) { return has_label(operands[i]); });
  if (first != picked.end()) {
    const Quantization label = node.type(operands[*first]).quantization.value();
    for (const size_t i : picked) operands[i] = labelled(node, operands[i], label);
  }
  return operands;
}

}  // namespace inlay::onnx
