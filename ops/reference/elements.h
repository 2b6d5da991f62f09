// Reading and writing one element of any type. It is widened to a double or an int64_t, which loses
// nothing, and narrowed as a Cast does it.

#pragma once

#include <hwy/base.h>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "inlay/types.h"

namespace inlay::ops::reference {

// Elements may have any alignment, as constants in a mapped file do.
template <class T>
T load(const std::byte* from) {
  T element;
  std::memcpy(&element, from, sizeof(T));
  return element;
}

template <class T>
void store(std::byte* to, T element) {
  std::memcpy(to, &element, sizeof(T));
}

// As stored: a file may hold any byte, which a C++ bool may not.
enum class Boolean : uint8_t {};

int64_t widen(std::integral auto x) { return x; }
inline int64_t widen(Boolean x) { return x != Boolean{} ? 1 : 0; }
double widen(std::floating_point auto x) { return x; }
inline double widen(hwy::float16_t x) { return hwy::F32FromF16(x); }
inline double widen(hwy::bfloat16_t x) { return hwy::F32FromBF16(x); }

template <std::integral To>
To saturate(double x) {
  using Limits = std::numeric_limits<To>;
  if (x <= static_cast<double>(Limits::min())) return Limits::min();
  if (x >= static_cast<double>(Limits::max())) return Limits::max();
  return std::isnan(x) ? 0 : static_cast<To>(x);
}

template <class To, class Wide>
To narrow(Wide x) {
  if constexpr (std::same_as<To, Boolean>) {
    return static_cast<Boolean>(x != 0);
  } else if constexpr (std::same_as<To, hwy::float16_t>) {
    return hwy::F16FromF64(static_cast<double>(x));
  } else if constexpr (std::same_as<To, hwy::bfloat16_t>) {
    return hwy::BF16FromF64(static_cast<double>(x));
  } else if constexpr (std::integral<To> && std::floating_point<Wide>) {
    return saturate<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

// Calls `use` with a value of the type that stores `dtype`.
template <class Use>
auto with_type(DType dtype, const Use& use) {
  switch (dtype) {
    case DType::f32:
      return use(float{});
    case DType::f16:
      return use(hwy::float16_t{});
    case DType::bf16:
      return use(hwy::bfloat16_t{});
    case DType::f64:
      return use(double{});
    case DType::i8:
      return use(int8_t{});
    case DType::u8:
      return use(uint8_t{});
    case DType::i16:
      return use(int16_t{});
    case DType::i32:
      return use(int32_t{});
    case DType::i64:
      return use(int64_t{});
    case DType::boolean:
      return use(Boolean{});
  }
  __builtin_unreachable();
}

template <class Wide = double>
Wide read(DType dtype, const std::byte* from) {
  return with_type(dtype, [&]<class T>(T) { return narrow<Wide>(widen(load<T>(from))); });
}

// An f16 result is the f32 one, rounded.
inline void write(DType dtype, std::byte* to, double value) {
  if (dtype == DType::f16) value = static_cast<float>(value);
  with_type(dtype, [&]<class T>(T) { store(to, narrow<T>(value)); });
}

// Calls `use` with a value of the wide type that holds every element of `dtype` exactly.
template <class Use>
auto with_wide_type(DType dtype, const Use& use) {
  return dtype == DType::i32 || dtype == DType::i64 ? use(int64_t{}) : use(double{});
}

template <class Wide>
void write_wide(DType dtype, std::byte* to, Wide value) {
  if constexpr (std::integral<Wide>) {
    with_type(dtype, [&]<class T>(T) { store(to, narrow<T>(value)); });
  } else {
    write(dtype, to, value);
  }
}

}  // namespace inlay::ops::reference
