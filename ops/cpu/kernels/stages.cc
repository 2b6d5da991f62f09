// The epilogue stages that are too long or too rare to be inlined into every tile.

#include <hwy/contrib/math/math-inl.h>

#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

// With e = exp(-|v|), which cannot overflow, it is 1 / (1 + e) above zero and e / (1 + e) below.
HWY_INLINE Vector logistic(Vector v) {
  const Vector e = hn::Exp(Floats(), hn::Neg(hn::Abs(v)));
  const Vector result = hn::Div(hn::IfNegativeThenElse(v, e, splat(1)), hn::Add(e, splat(1)));
  return hn::IfThenElse(hn::IsNaN(v), v, result);
}

HWY_INLINE Vector hyperbolic_tangent(Vector v) {
  return hn::IfThenElse(hn::IsNaN(v), v, hn::Tanh(Floats(), v));
}

}  // namespace

void apply_in_memory(const Stage& stage, const Store& to, const Place& place, int pixels,
                     int vectors, float* values) {
  const auto unary = [&](const auto& function) HWY_ATTR {
    for (float* v = values; v < values + kLanes * pixels * vectors; v += kLanes) {
      store(function(load(v)), v);
    }
  };
  const auto binary = [&](const auto& function) HWY_ATTR {
    for (int p = 0; p < pixels; ++p) {
      const float* pixel = to.operands[stage.operand][place.pixel + p];
      for (int v = 0; v < vectors; ++v, values += kLanes) {
        const Vector operand = stage.spread
                                   ? splat(*pixel)
                                   : load_first(pixel + place.channel + v * kLanes,
                                                v + 1 < vectors ? kLanes : place.last_lanes);
        store(function(load(values), operand), values);
      }
    }
  };

  switch (stage.kind) {
    using enum Stage::Kind;
    case sigmoid:
      return unary([](Vector v) HWY_ATTR { return logistic(v); });
    case silu:
      return unary([](Vector v) HWY_ATTR { return hn::Mul(v, logistic(v)); });
    case tanh:
      return unary([](Vector v) HWY_ATTR { return hyperbolic_tangent(v); });
    case sqrt:
      return unary([](Vector v) HWY_ATTR { return hn::Sqrt(v); });
    case floor:
      return unary([](Vector v) HWY_ATTR { return hn::Floor(v); });
    case add:
      return binary([](Vector v, Vector operand) HWY_ATTR { return hn::Add(v, operand); });
    case multiply:
      return binary([](Vector v, Vector operand) HWY_ATTR { return hn::Mul(v, operand); });
    case subtract:
      return binary([](Vector v, Vector operand) HWY_ATTR { return hn::Sub(v, operand); });
    case subtract_from:
      return binary([](Vector v, Vector operand) HWY_ATTR { return hn::Sub(operand, v); });
    case divide:
      return binary([](Vector v, Vector operand) HWY_ATTR { return hn::Div(v, operand); });
    case divide_into:
      return binary([](Vector v, Vector operand) HWY_ATTR { return hn::Div(operand, v); });
    case clamp:
    case prelu:
    case affine:
    case hard_swish:
      return;  // Tile::apply has these.
  }
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
