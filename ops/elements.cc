#include "ops/elements.h"

#include <algorithm>
#include <limits>
#include <span>

namespace inlay::ops {
namespace {

template <class T>
std::vector<std::byte> repeat(T element, int64_t count) {
  const std::vector<T> elements(count, element);
  const std::span bytes = std::as_bytes(std::span(elements));
  return {bytes.begin(), bytes.end()};
}

template <class T>
T saturate(float value) {
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(std::clamp<float>(value, Limits::min(), Limits::max()));
}

}  // namespace

bool is_stage_type(const TensorType& type) {
  if (type.quantization && type.quantization->scales.size() > 1) return false;
  return type.dtype == DType::f32 || type.dtype == DType::f16 || element_of(type).is_byte();
}

Element element_of(const TensorType& type) {
  return {type.dtype, type.quantization ? type.quantization->zero_points.front() : 0};
}

std::vector<std::byte> filled_with(float value, Element element, int64_t count) {
  const float stored = value + static_cast<float>(element.zero_point);
  switch (element.dtype) {
    case DType::f16:
      return repeat(hwy::F16FromF32(value), count);
    case DType::u8:
      return repeat(saturate<uint8_t>(stored), count);
    case DType::i8:
      return repeat(saturate<int8_t>(stored), count);
    default:
      return repeat(value, count);
  }
}

std::vector<float> floats_of(const graph::Constant& constant) {
  std::vector<float> values(constant.count());
  with_reader(constant, [&](const auto& read) {
    for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = read(i);
  });
  return values;
}

}  // namespace inlay::ops
