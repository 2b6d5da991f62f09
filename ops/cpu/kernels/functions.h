// The transcendental functions of the stages. Each is right for infinities, and passes a NaN on.

#pragma once

#include <hwy/contrib/math/math-inl.h>

#include <limits>
#include <numbers>

#include "ops/cpu/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {

// With e = exp(-|v|), which cannot overflow, it is 1 / (1 + e) above zero and e / (1 + e) below.
HWY_INLINE Vector logistic(Vector v) {
  const Vector e = bounded_exp(hn::Neg(hn::Abs(v)));
  return hn::Div(hn::IfNegativeThenElse(v, e, splat(1)), hn::Add(e, splat(1)));
}

HWY_INLINE Vector hyperbolic_tangent(Vector v) {
  return hn::IfThenElse(hn::IsNaN(v), v, hn::Tanh(Floats(), v));
}

// Squaring the exponential of a half overflows and underflows where the true result does.
HWY_INLINE Vector exponential(Vector v) {
  const Vector root = bounded_exp(minimum(hn::Mul(v, splat(0.5F)), splat(64)));
  return hn::Mul(root, root);
}

HWY_INLINE Vector logarithm(Vector v) {
  using Limits = std::numeric_limits<float>;
  const Vector at_zero =
      hn::IfThenElse(hn::Eq(v, splat(0)), splat(-Limits::infinity()), splat(Limits::quiet_NaN()));
  const Vector above_zero = hn::IfThenElse(hn::IsInf(v), v, hn::Log(Floats(), v));
  return hn::IfThenElse(hn::Gt(v, splat(0)), above_zero, at_zero);
}

HWY_INLINE Vector softplus(Vector v) {
  return hn::Add(maximum(v, splat(0)), hn::Log1p(Floats(), bounded_exp(hn::Neg(hn::Abs(v)))));
}

// For v <= 0. Below -20 it is -1 in f32.
HWY_INLINE Vector exp_minus_one(Vector v) { return hn::Expm1(Floats(), hn::Max(v, splat(-20))); }

HWY_INLINE Vector elu(Vector v, Vector slope) {
  return hn::IfThenElse(hn::Lt(v, splat(0)), hn::Mul(slope, exp_minus_one(v)), v);
}

// A standard normal variable is further than this from zero with a chance too small for an f32.
inline constexpr float kNormalReach = 14;

// The logarithm of the chance that it is further than t >= 0. That is nearly a parabola, so one
// polynomial serves for every t, and no division is needed. It is a minimax fit, weighted so that
// the chance is right to 3e-8, and it falls all the way to kNormalReach.
HWY_INLINE Vector log_normal_tails(Vector t) {
  Vector sum = splat(-1.6172385e-6F);
  HWY_UNROLL(7)
  for (const float coefficient : {2.3371829e-5F, -1.1174233e-4F, -1.3300451e-4F, 4.940111e-3F,
                                  // NOLINTNEXTLINE(modernize-use-std-numbers): fitted, not 1 / pi.
                                  -3.6413611e-2F, -0.31829197F, -0.79788591F}) {
    sum = hn::MulAdd(sum, t, splat(coefficient));
  }
  return hn::Mul(sum, t);
}

// A ReLU, less |v| times the chance of one tail.
HWY_INLINE Vector gelu(Vector v) {
  const Vector t = hn::Min(hn::Abs(v), splat(kNormalReach));
  const Vector tails = bounded_exp(log_normal_tails(t));
  return hn::NegMulAdd(hn::Mul(t, splat(0.5F)), tails, hn::IfThenZeroElse(hn::Lt(v, splat(0)), v));
}

// (1 + tanh(u)) / 2 is the logistic function of 2u.
HWY_INLINE Vector gelu_by_tanh(Vector v) {
  constexpr float kSlope = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  const Vector factor = hn::MulAdd(hn::Mul(v, v), splat(kSlope * 0.044715F), splat(kSlope));
  return hn::Mul(v, logistic(hn::Mul(v, factor)));
}

HWY_INLINE Vector error_function(Vector v) {
  const Vector t = hn::Mul(hn::Abs(v), splat(std::numbers::sqrt2_v<float>));
  const Vector size = exp_minus_one(log_normal_tails(hn::Min(t, splat(kNormalReach))));
  return hn::IfThenElse(hn::IsNaN(v), v, hn::CopySign(size, v));
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
