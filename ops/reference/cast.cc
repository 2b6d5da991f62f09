// Cast. An element is widened to a double or an int64_t, which loses nothing, and narrowed again.

#include <hwy/base.h>

#include <cmath>
#include <concepts>
#include <limits>

#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

// As stored: a file may hold any byte, which a C++ bool may not.
enum class Boolean : uint8_t {};

int64_t widen(std::integral auto x) { return x; }
int64_t widen(Boolean x) { return x != Boolean{} ? 1 : 0; }
double widen(std::floating_point auto x) { return x; }
double widen(hwy::float16_t x) { return hwy::F32FromF16(x); }
double widen(hwy::bfloat16_t x) { return hwy::F32FromBF16(x); }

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

using Convert = void (*)(const std::byte* from, std::byte* to);

Convert converter(DType source, DType target) {
  return with_type(source, [&]<class From>(From) {
    return with_type(target, []<class To>(To) -> Convert {
      return [](const std::byte* from, std::byte* to) {
        store(to, narrow<To>(widen(load<From>(from))));
      };
    });
  });
}

}  // namespace

Function kernel_for(const graph::Cast& cast, const Site& site) {
  const DType source = site.graph.value(site.node.input(0)).type.dtype;
  return [convert = converter(source, cast.to)](Inputs inputs, const View& output) {
    for_each_element(convert, Strided(inputs[0]), Strided(output));
  };
}

}  // namespace inlay::ops::reference
