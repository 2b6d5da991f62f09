#include "ops/activation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace inlay::ops {
namespace {

using graph::Unary;

constexpr double kGeluCubic = 0.044715;  // Part of the definition of gelu_tanh.

// A NaN passes through, since std::max and std::min return their first argument when in doubt.
double clamped(double x, double low, double high) { return std::min(std::max(x, low), high); }

double sigmoid_of(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

double activate(const Unary& unary, double x) {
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
    case Unary::Kind::gelu:
      return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case Unary::Kind::gelu_tanh:  // (1 + tanh(y)) / 2 is sigmoid(2 * y).
      return x * sigmoid_of(std::sqrt(8 / std::numbers::pi) * (x + kGeluCubic * x * x * x));
    case Unary::Kind::softplus:
      return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case Unary::Kind::elu:
      return x < 0 ? unary.alpha * std::expm1(x) : x;
    case Unary::Kind::sign:
      return std::abs(x) > 0 ? std::copysign(1, x) : x;
    case Unary::Kind::round:
      return std::nearbyint(x);
    case Unary::Kind::erf:
      return std::erf(x);
    case Unary::Kind::exp:
      return std::exp(x);
    case Unary::Kind::log:
      return std::log(x);
    case Unary::Kind::abs:
      return std::abs(x);
    case Unary::Kind::ceil:
      return std::ceil(x);
    case Unary::Kind::sin:
      return std::sin(x);
    case Unary::Kind::cos:
      return std::cos(x);
    case Unary::Kind::tan:
      return std::tan(x);
    case Unary::Kind::asin:
      return std::asin(x);
    case Unary::Kind::acos:
      return std::acos(x);
    case Unary::Kind::atan:
      return std::atan(x);
    case Unary::Kind::sinh:
      return std::sinh(x);
    case Unary::Kind::cosh:
      return std::cosh(x);
    case Unary::Kind::asinh:
      return std::asinh(x);
    case Unary::Kind::acosh:
      return std::acosh(x);
    case Unary::Kind::atanh:
      return std::atanh(x);
  }
  __builtin_unreachable();
}

double activate(const graph::Clamp& clamp, double x) { return clamped(x, clamp.low, clamp.high); }

}  // namespace inlay::ops
