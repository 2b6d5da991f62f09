#include "tools/cli/files/tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

// Calls `visit` with a zero of the C++ type that `dtype` stands for.
template <class Visit>
auto with_element_type(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::f16:
      return visit(_Float16{});
    case DType::f32:
      return visit(float{});
    case DType::f64:
      return visit(double{});
    case DType::i8:
      return visit(int8_t{});
    case DType::u8:
    case DType::boolean:
      return visit(uint8_t{});
    case DType::i16:
      return visit(int16_t{});
    case DType::i32:
      return visit(int32_t{});
    case DType::i64:
      return visit(int64_t{});
    default:
      refuse("elements of {} cannot be converted", to_string(dtype));
  }
}

}  // namespace

bool is_floating(DType dtype) {
  return dtype == DType::f16 || dtype == DType::f32 || dtype == DType::f64;
}

Tensor::Tensor(TensorType type, Sizes sizes) : type_(std::move(type)), sizes_(std::move(sizes)) {
  type_.shape = to_shape(sizes_);
  byte_count_ = byte_count(type_);
  data_ = std::make_unique_for_overwrite<std::byte[]>(byte_count_);
  if (!type_.quantization) return;
  for (int64_t axis = type_.quantization->axis + 1; axis < std::ssize(sizes_); ++axis) {
    channel_stride_ *= sizes_[axis];
  }
}

Encoding Tensor::encoding_at(int64_t index) const {
  if (!type_.quantization) return {.dtype = dtype()};
  const Quantization& quantization = *type_.quantization;
  const size_t channel = index / channel_stride_ % quantization.scales.size();
  return {dtype(), quantization.scales[channel], quantization.zero_points[channel]};
}

double Tensor::value(int64_t index) const {
  const Encoding encoding = encoding_at(index);
  const double stored = with_element_type(
      dtype(), [&]<class T>(T) { return static_cast<double>(elements<T>()[index]); });
  return encoding.scale * (stored - encoding.zero_point);
}

void Tensor::set_value(int64_t index, double value) {
  with_element_type(dtype(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      // In f32 and with ties to even, as ONNX's QuantizeLinear has it.
      const Encoding encoding = encoding_at(index);
      const double steps = std::nearbyint(static_cast<float>(value) / encoding.scale);
      value = std::clamp<double>((std::isnan(steps) ? 0 : steps) + encoding.zero_point,
                                 static_cast<double>(std::numeric_limits<T>::min()),
                                 static_cast<double>(std::numeric_limits<T>::max()));
    }
    elements<T>()[index] = static_cast<T>(value);
  });
}

}  // namespace inlay::cli
