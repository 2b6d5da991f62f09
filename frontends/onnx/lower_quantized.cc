// Quantised operators. QuantizeLinear and DequantizeLinear map onto the graph's own. A QLinear
// operator is spelled as its float twin between them, so both of ONNX's formats reach the pass that
// makes layers integer in one form.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "frontends/onnx/integers.h"
#include "frontends/onnx/lowerings.h"
#include "frontends/onnx/tensors.h"

namespace inlay::onnx {
namespace {

using graph::Constant;
using graph::kAbsent;

// Parameters.

// A scale or a zero point for the tensor, or a list of them. `neutral` if it is left out.
std::vector<float> read_parameter(Node& node, ValueId value, std::string_view role, float neutral) {
  if (value == kAbsent) return {neutral};
  const Constant numbers = node.reals(value, role);
  if (numbers.sizes().size() > 1 && numbers.count() > 1) {
    unsupported("a {} that varies along several axes", role);
  }
  return numbers.floats();
}

Quantization read_quantization(Node& node, ValueId scale, ValueId zero_point, int64_t axis) {
  std::vector<float> scales = read_parameter(node, scale, "scale", 1);
  std::vector<float> zeros = read_parameter(node, zero_point, "zero point", 0);
  if (scales.size() == 1) scales.resize(zeros.size(), float{scales[0]});
  if (zeros.size() == 1) zeros.resize(scales.size(), float{zeros[0]});
  require(!scales.empty() && scales.size() == zeros.size(), "it has {} scales and {} zero points",
          scales.size(), zeros.size());

  Quantization quantization{.scales = scales, .axis = scales.size() > 1 ? axis : 0};
  for (const float zero : zeros) {
    require(std::abs(zero) <= std::numeric_limits<uint16_t>::max(), "a zero point is {}", zero);
    quantization.zero_points.push_back(static_cast<int32_t>(zero));
  }
  for (const float each : scales) {
    require(std::isfinite(each) && each > 0, "a scale is {}, but must be positive and finite",
            each);
  }
  return quantization;
}

// `x` as these parameters describe it. If they are lists, they run along `axis`.
ValueId read_operand(Node& node, ValueId x, ValueId scale, ValueId zero_point, int64_t axis) {
  const DType dtype = node.type(x).dtype;
  if (zero_point != kAbsent) {
    require(node.type(zero_point).dtype == dtype, "a tensor of {} has a zero point of {}",
            to_string(dtype), to_string(node.type(zero_point).dtype));
  }
  return labelled(node, x, read_quantization(node, scale, zero_point, axis));
}

// The input at `position`, whose scale and zero point are the two after it.
ValueId read_operand(Node& node, size_t position, int64_t axis = 0) {
  return read_operand(node, node.input(position), node.input(position + 1),
                      node.optional_input(position + 2), axis);
}

// The type of a result whose zero point, if it has one, is the input at `position`.
DType read_result_type(Node& node, size_t position, DType fallback) {
  const DType dtype = node.has_input(position) ? node.type(node.input(position)).dtype : fallback;
  if (!is_byte(dtype)) unsupported("quantisation to {}; use 8 bits", to_string(dtype));
  return dtype;
}

// From the scale at `position`, and the zero point after it.
Encoding read_encoding(Node& node, size_t position, DType fallback) {
  const std::optional<Encoding> encoding = graph::encoding_of(
      {read_result_type(node, position + 1, fallback),
       {},
       read_quantization(node, node.input(position), node.optional_input(position + 1), 0)});
  if (!encoding) unsupported("quantisation per axis of a tensor that is not a constant");
  return *encoding;
}

// QuantizeLinear and DequantizeLinear.

int64_t read_axis(Node& node) {
  if (node.integer("block_size", 0) != 0) {
    unsupported("quantisation in blocks; quantise per tensor or per channel");
  }
  return node.integer("axis", 1);
}

std::optional<DType> read_type(Node& node, std::string_view name) {
  const int64_t element_type = node.integer(name, 0);
  return element_type != 0 ? std::optional(to_dtype(element_type)) : std::nullopt;
}

// The graph quantises only per tensor, but training leaves float weights to be done per channel.
template <class Stored>
Constant quantize_constant(const Constant& reals, const Quantization& quantization) {
  const auto& [scales, zero_points, axis] = quantization;
  const Sizes& sizes = reals.sizes();
  int64_t run = 1;  // Of neighbouring elements with the same parameters.
  if (scales.size() > 1) {
    const int64_t along = graph::resolve_axis(axis, sizes.size());
    require(sizes[along] == std::ssize(scales), "there are {} scales for axis {} of {}",
            scales.size(), along, to_string(sizes));
    run = element_count({sizes.begin() + along + 1, sizes.end()});
  }
  using Limits = std::numeric_limits<Stored>;
  std::vector<Stored> stored(reals.count());
  for (int64_t i = 0; i < std::ssize(stored); ++i) {
    const int64_t channel = i / run % std::ssize(scales);
    const float steps = std::nearbyint(reals.at<float>(i) / scales[channel]);
    const float number = (std::isnan(steps) ? 0 : steps) + static_cast<float>(zero_points[channel]);
    stored[i] = static_cast<Stored>(std::clamp<float>(number, Limits::min(), Limits::max()));
  }
  return Constant::of(sizes, stored);
}

void quantize_linear(Node& node) {
  const int64_t axis = read_axis(node);
  node.ignore({"saturate"});  // It concerns only 8-bit floats.
  if (read_type(node, "precision").value_or(DType::f32) != DType::f32) {
    node.refuse("a precision other than float");
  }
  const DType dtype =
      read_result_type(node, 2, read_type(node, "output_dtype").value_or(DType::u8));
  const ValueId x = node.input(0);
  require(!is_byte(node.type(x).dtype), "its input is {}, but must be floating point",
          to_string(node.type(x).dtype));
  if (!node.scope().is_constant(x)) {
    node.produce_as_is(graph::Quantize{}, {x}, read_encoding(node, 1, dtype));
    return;
  }
  const auto quantize = dtype == DType::u8 ? quantize_constant<uint8_t> : quantize_constant<int8_t>;
  node.produce(quantize(node.reals(x, "x"),
                        read_quantization(node, node.input(1), node.optional_input(2), axis)));
}

void dequantize_linear(Node& node) {
  const int64_t axis = read_axis(node);
  const std::optional<DType> to = read_type(node, "output_dtype");
  node.produce_as_is(graph::Dequantize{to.value_or(node.type(node.input(1)).dtype)},
                     {read_operand(node, 0, axis)});
}

// QLinear operators.

ValueId dequantized(Node& node, ValueId x) { return node.add(graph::Dequantize{}, {x}); }

// Lowers the node as `twin` of the operands' real numbers, with its result quantised by the
// parameters at `result`.
void lower_as_twin(Node& node, std::string_view twin, std::vector<ValueId> operands, size_t result,
                   int64_t opset = kLastOpset) {
  const Encoding encoding = read_encoding(node, result, node.type(operands.at(0)).dtype);
  for (ValueId& id : operands) {
    if (id != kAbsent && node.type(id).quantization) id = dequantized(node, id);
  }
  node.lower_as(find_lowering("", twin), {opset, std::move(operands), encoding});
}

// The real numbers of an i32 bias, whose unit is `factor` times the scales of `x` and the weights.
ValueId read_bias(Node& node, size_t position, ValueId x, ValueId weights, float factor = 1) {
  if (!node.has_input(position)) return kAbsent;
  const ValueId bias = node.input(position);
  require(node.type(bias).dtype == DType::i32, "the bias is {}, but must be i32",
          to_string(node.type(bias).dtype));
  const std::optional<Encoding> input = graph::encoding_of(node.type(x));
  if (!input) unsupported("a bias, with an input that is quantised per axis");
  std::vector<float> units = node.type(weights).quantization.value().scales;
  for (float& unit : units) unit *= input->scale * factor;
  return node.add(graph::Binary{graph::Binary::Kind::multiply},
                  {node.add(graph::Cast{DType::f32}, {bias}),
                   node.add(Constant::of({std::ssize(units)}, units))});
}

void qlinear_conv(Node& node) {
  const ValueId x = read_operand(node, 0, 1);
  const ValueId weights = read_operand(node, 3, 0);
  lower_as_twin(node, "Conv", {x, weights, read_bias(node, 8, x, weights)}, 6);
}

void qlinear_matmul(Node& node) {
  lower_as_twin(node, "MatMul", {read_operand(node, 0, -2), read_operand(node, 3, -1)}, 6);
}

// Without parameters for its result, it gives floats.
void qgemm(Node& node) {
  const ValueId a = read_operand(node, 0);
  const ValueId b = read_operand(node, 3, node.flag("transB") ? 0 : 1);
  const ValueId c = read_bias(node, 6, a, b, node.real("alpha", 1));
  if (node.has_input(7)) {
    lower_as_twin(node, "Gemm", {a, b, c}, 7);
  } else {
    node.lower_as(find_lowering("", "Gemm"),
                  {kLastOpset, {dequantized(node, a), dequantized(node, b), c}});
  }
}

void qlinear_unary(Node& node, std::string_view twin, int64_t opset = kLastOpset) {
  lower_as_twin(node, twin, {read_operand(node, 0)}, 3, opset);
}

void qlinear_pool(Node& node, std::string_view twin) {
  node.refuse_if_set("channels_last");
  qlinear_unary(node, twin);
}

void qlinear_binary(Node& node, std::string_view twin) {
  lower_as_twin(node, twin, {read_operand(node, 0), read_operand(node, 3)}, 6);
}

void qlinear_softmax(Node& node) {
  qlinear_unary(node, "Softmax", node.required<int64_t>("opset"));
}

void qlinear_concat(Node& node) {
  std::vector<ValueId> parts = {read_operand(node, 2)};
  for (size_t i = 5; i < node.input_count(); i += 3) parts.push_back(read_operand(node, i));
  lower_as_twin(node, "Concat", parts, 0);
}

// ConvInteger and MatMulInteger, which give the plain sums.

// Sums do not depend on scales, so one that the operand has already spares it a new label.
ValueId centred(Node& node, ValueId x, ValueId zero_point, int64_t axis) {
  const std::optional<Encoding> label = graph::encoding_of(node.type(x));
  const ValueId scale = label ? node.add_scalar(label->scale, DType::f32) : kAbsent;
  return read_operand(node, x, scale, zero_point, axis);
}

// An input's zero point that is known only at run time cannot be a label. But the layer is linear,
// so what it makes of the zero point can be taken off afterwards. `spread` shapes that as an input.
void lower_as_sums(Node& node, std::string_view twin, int64_t input_axis, int64_t weights_axis,
                   Term (*spread)(const Term& zero_point, const Term& x)) {
  const Lowering layer = find_lowering("", twin);
  const ValueId weights = centred(node, node.input(1), node.optional_input(3), weights_axis);
  const std::optional<Term> zero_point = node.optional_term(2);
  if (!zero_point || node.scope().is_constant(zero_point->id())) {
    node.lower_as(
        layer,
        {kLastOpset, {centred(node, node.input(0), node.optional_input(2), input_axis), weights}});
    return;
  }
  if (zero_point->shape() != Shape(zero_point->rank(), 1)) node.constant_input(2, "zero point");
  const auto sums_of = [&](const Term& x) {
    return Term(node,
                node.add_as(layer, {kLastOpset, {centred(node, x.id(), kAbsent, 0), weights}}));
  };
  const Term x = node.term(0);
  const Term sums = sums_of(x);
  node.produce(sums - sums_of(spread(zero_point->reshaped({}), x)));
}

void conv_integer(Node& node) {
  lower_as_sums(node, "Conv", 1, 0, [](const Term& zero_point, const Term& x) {
    return zero_point.expanded({1, x.sizes(axis_range(1, x.rank()))});
  });
}

void matmul_integer(Node& node) {
  lower_as_sums(node, "MatMul", -2, -1, [](const Term& zero_point, const Term& x) {
    return zero_point.expanded({x.size(-1)}).unsqueezed(x.rank() > 1 ? Sizes{0} : Sizes{});
  });
}

// The bytes span the input's range, and 0. Their label is the neutral one.
void dynamic_quantize_linear(Node& node) {
  using enum graph::Binary::Kind;
  using graph::Unary;
  constexpr Encoding kStored = {.dtype = DType::u8};
  constexpr double kSteps = std::numeric_limits<uint8_t>::max();
  const Term x = node.term(0);
  const Sizes all = axis_range(0, x.rank());
  const Term low = x.reduce(graph::Reduce::Kind::min, all, false).apply(minimum, x.like(0));
  const Term high = x.reduce(graph::Reduce::Kind::max, all, false).apply(maximum, x.like(0));
  const Term span = high - low;
  const Term scale =
      span.apply(graph::Compare::Kind::equal, x.like(0)).select(x.like(1), span / kSteps);
  const Term zero_point = (low * -1 / scale).apply(Unary::Kind::round);
  node.produce_as_is(graph::Quantize{}, {((x / scale).apply(Unary::Kind::round) + zero_point).id()},
                     kStored);
  node.produce(scale);
  node.produce_as_is(graph::Quantize{}, {zero_point.id()}, kStored);
}

}  // namespace

Lowerings quantized_lowerings() {
  return {
      {"ConvInteger", conv_integer},
      {"DequantizeLinear", dequantize_linear},
      {"DynamicQuantizeLinear", dynamic_quantize_linear},
      {"MatMulInteger", matmul_integer},
      {"QLinearConv", qlinear_conv},
      {"QLinearMatMul", qlinear_matmul},
      {"QuantizeLinear", quantize_linear},
  };
}

Lowerings microsoft_lowerings() {
  return {
      {"DequantizeLinear", dequantize_linear},
      {"QGemm", qgemm},
      {"QLinearAdd", [](Node& node) { qlinear_binary(node, "Add"); }},
      {"QLinearAveragePool", [](Node& node) { qlinear_pool(node, "AveragePool"); }},
      {"QLinearConcat", qlinear_concat},
      {"QLinearGlobalAveragePool", [](Node& node) { qlinear_pool(node, "GlobalAveragePool"); }},
      {"QLinearLeakyRelu", [](Node& node) { qlinear_unary(node, "LeakyRelu"); }},
      {"QLinearMul", [](Node& node) { qlinear_binary(node, "Mul"); }},
      {"QLinearSigmoid", [](Node& node) { qlinear_unary(node, "Sigmoid"); }},
      {"QLinearSoftmax", qlinear_softmax},
      {"QuantizeLinear", quantize_linear},
  };
}

}  // namespace inlay::onnx
