// Unary, Clamp, Binary and BatchNorm.

#include <algorithm>
#include <cmath>
#include <concepts>

#include "base/fail.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Binary;
using graph::Unary;

// A NaN passes through, since std::max and std::min return their first argument when in doubt.
double clamped(double x, double low, double high) { return std::min(std::max(x, low), high); }

double sigmoid_of(double x) { return 1 / (1 + std::exp(-x)); }

double apply(const Unary& unary, double x) {
  switch (unary.kind) {
    case Unary::Kind::relu:
      return std::max(x, 0.0);
    case Unary::Kind::leaky_relu:
      return x < 0 ? unary.alpha * x : x;
    case Unary::Kind::hard_sigmoid:
      return clamped(unary.alpha * x + unary.beta, 0, 1);
    case Unary::Kind::hard_swish:
      return x * clamped(x / 6 + 0.5, 0, 1);
    case Unary::Kind::sigmoid:
      return sigmoid_of(x);
    case Unary::Kind::silu:
      return x * sigmoid_of(x);
    case Unary::Kind::tanh:
      return std::tanh(x);
    case Unary::Kind::sqrt:
      return std::sqrt(x);
    case Unary::Kind::floor:
      return std::floor(x);
  }
  __builtin_unreachable();
}

float apply(Binary binary, float a, float b) {
  switch (binary.kind) {
    case Binary::Kind::add:
      return a + b;
    case Binary::Kind::subtract:
      return a - b;
    case Binary::Kind::multiply:
      return a * b;
    case Binary::Kind::divide:
      return a / b;
    case Binary::Kind::prelu:
      return a < 0 ? a * b : a;
  }
  __builtin_unreachable();
}

// Integers are sizes and indices, where a result that wrapped around would only do harm later.
template <std::integral T>
T apply(Binary binary, T a, T b) {
  using enum Binary::Kind;
  T result = 0;
  bool overflow = false;
  if (binary.kind == add) {
    overflow = __builtin_add_overflow(a, b, &result);
  } else if (binary.kind == subtract) {
    overflow = __builtin_sub_overflow(a, b, &result);
  } else if (binary.kind == multiply || b == -1) {  // The one divisor that can overflow.
    overflow = __builtin_mul_overflow(a, b, &result);
  } else {
    require(b != 0, "cannot divide {} by 0", a);
    result = a / b;
  }
  require(!overflow, "the result for {} and {} does not fit in {} bits", a, b, 8 * sizeof(T));
  return result;
}

template <class Map>
Function map_floats(Map map) {
  return [map](Inputs inputs, const View& output) {
    const auto visit = [&](const std::byte* x, std::byte* y) {
      store(y, static_cast<float>(map(load<float>(x))));
    };
    for_each_element(visit, Strided(inputs[0]), Strided(output));
  };
}

template <class T>
Function combine(Binary binary) {
  return [binary](Inputs inputs, const View& output) {
    const Strided result(output);
    const auto visit = [&](const std::byte* a, const std::byte* b, std::byte* y) {
      store<T>(y, apply(binary, load<T>(a), load<T>(b)));
    };
    for_each_element(visit, Strided(inputs[0]).broadcast_to(result),
                     Strided(inputs[1]).broadcast_to(result), result);
  };
}

}  // namespace

Function kernel_for(const Unary& unary, const Site& /*site*/) {
  return map_floats([unary](double x) { return apply(unary, x); });
}

Function kernel_for(const graph::Clamp& clamp, const Site& /*site*/) {
  return map_floats([clamp](double x) { return clamped(x, clamp.low, clamp.high); });
}

Function kernel_for(const Binary& binary, const Site& site) {
  const DType dtype = site.graph.value(site.node.output).type.dtype;
  if (dtype == DType::f32) return combine<float>(binary);
  return dtype == DType::i32 ? combine<int32_t>(binary) : combine<int64_t>(binary);
}

Function kernel_for(const graph::BatchNorm& norm, const Site& /*site*/) {
  return [norm](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for (int64_t channel = 0; channel < y.sizes[1] && !y.empty(); ++channel) {
      const auto statistic = [&](size_t operand) -> double {
        return load<float>(Strided(inputs[operand]).at({channel}));
      };
      const double scale = statistic(1) / std::sqrt(statistic(4) + norm.epsilon);
      const double bias = statistic(2);
      const double mean = statistic(3);
      const auto visit = [&](const std::byte* from, std::byte* to) {
        store(to, static_cast<float>((load<float>(from) - mean) * scale + bias));
      };
      const graph::Range plane{.start = channel, .count = 1};
      for_each_element(visit, x.narrowed(1, plane), y.narrowed(1, plane));
    }
  };
}

}  // namespace inlay::ops::reference
