#include "ops/activation.h"

#include <algorithm>
#include <cmath>

namespace inlay::ops {
namespace {

using graph::Unary;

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
  }
  __builtin_unreachable();
}

double activate(const graph::Clamp& clamp, double x) { return clamped(x, clamp.low, clamp.high); }

}  // namespace inlay::ops
