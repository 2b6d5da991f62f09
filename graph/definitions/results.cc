#include "graph/definitions/results.h"

#include <utility>

#include "base/fail.h"
#include "graph/encoding.h"

namespace inlay::graph {
namespace {

void check_quantized_layer(const Linear& layer) {
  const auto& [x, weights, bias, scale, channel_axis] = layer;
  const std::optional<Quantization>& quantization = weights.type().quantization;
  if (!quantization || size_of(weights.dtype()) != 1) {
    fail(ErrorCode::invalid, "{} needs weights in quantised u8 or i8, not {}", x.describe(),
         weights.describe());
  }
  if (quantization->scales.size() > 1 && std::cmp_not_equal(quantization->axis, channel_axis)) {
    unsupported("{} has scales along axis {}, but its output channels are along axis {}",
                weights.describe(), quantization->axis, channel_axis);
  }
  if (bias) {
    require(bias.dtype() == DType::i32, "{} needs an i32 bias, not {}", x.describe(),
            bias.describe());
  }
  require(!scale, "a quantised layer takes no scale: multiply it into the weights' scales");
}

void check_float_layer(const Linear& layer) {
  layer.weights.check_same_type(layer.x);
  layer.bias.check_parameter_of(layer.x);
  layer.scale.check_parameter_of(layer.x);
}

}  // namespace

TensorType computed_type(const Operands& in, const Operand& x, Shape shape) {
  x.check_arithmetic();
  const std::optional<Encoding>& encoding = in.encoding();
  if (!encoding) return moved_type(x, std::move(shape));
  require(x.quantized(), "{} is not quantised, so the result cannot be {}; add a quantize node",
          x.describe(), describe(*encoding));
  if (size_of(encoding->dtype) != 1) {
    unsupported("the result cannot be {}: only quantize and requantize give more than 8 bits",
                describe(*encoding));
  }
  return encoded_type(*encoding, std::move(shape));
}

TensorType chosen_type(const Operands& in, const Operand& x, Shape shape) {
  TensorType type = computed_type(in, x, std::move(shape));
  require(encoding_of(type) == encoding_of(x.type()),
          "the result keeps the encoding of {}; for another, add a quantize node", x.describe());
  return type;
}

TensorType moved_type(const Operand& x, Shape shape, const AxisMap& new_axis) {
  std::optional<Quantization> quantization = x.type().quantization;
  if (quantization && quantization->scales.size() > 1) {
    const std::optional<int64_t> axis = new_axis ? new_axis(quantization->axis) : std::nullopt;
    if (!axis) {
      unsupported("{} has scales along axis {}, which does not stay whole; dequantize it first",
                  x.describe(), quantization->axis);
    }
    quantization->axis = *axis;
  }
  return {x.dtype(), std::move(shape), std::move(quantization)};
}

TensorType linear_type(const Operands& in, const Linear& layer, Shape shape) {
  TensorType type = computed_type(in, layer.x, std::move(shape));
  if (!layer.x.quantized()) {
    check_float_layer(layer);
    return type;
  }
  check_quantized_layer(layer);
  return in.encoding() ? type : TensorType{DType::i32, type.shape};
}

}  // namespace inlay::graph
