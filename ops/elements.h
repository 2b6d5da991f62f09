// The element types that tuned kernels work on, and reading them from constants.

#pragma once

#include <hwy/base.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/constant.h"
#include "ops/stage.h"

namespace inlay::ops {

// Whether it is f32, f16, or bytes with at most one scale.
bool is_stage_type(const TensorType& type);

Element element_of(const TensorType& type);

// The stored number halfway up a byte's range. Taking it away leaves an int8.
constexpr int32_t middle_of(DType dtype) { return dtype == DType::u8 ? 128 : 0; }

// The bytes of `count` elements that all hold `value`, which is centred if they are quantised.
// Bytes saturate.
std::vector<std::byte> filled_with(float value, Element element, int64_t count);

// Calls `visit(read)`, where `read(index)` gives an element's stored number as an f32. The
// constant's type must be one of those above.
template <class Visit>
void with_reader(const graph::Constant& constant, const Visit& visit) {
  const auto as = [&]<class T>(T /*type*/) {
    visit([&](int64_t index) { return hwy::ConvertScalarTo<float>(constant.at<T>(index)); });
  };
  if (constant.dtype() == DType::f32) as(float());
  if (constant.dtype() == DType::f16) as(hwy::float16_t());
  if (constant.dtype() == DType::u8) as(uint8_t());
  if (constant.dtype() == DType::i8) as(int8_t());
}

std::vector<float> floats_of(const graph::Constant& constant);

}  // namespace inlay::ops
