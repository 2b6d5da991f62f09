// Vectors of floats for the instruction set that this translation unit is compiled for.
//
// The target comes from Highway's pragmas, not from -march. So only the code between
// HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE uses it, and the linker can never pick an AVX-512
// copy of some shared inline function. The one exception is Arm's dot product, which needs -march.
// The compiler emits it only where gemm.cc asks for it.

#pragma once

#include <hwy/highway.h>

#include <cstdint>
#include <numbers>

#include "ops/cpu/kernels/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
using Ints = hn::RebindToSigned<Floats>;

inline constexpr int64_t kLanes = hn::MaxLanes(Floats());
inline constexpr bool kHas32Registers = HWY_REGISTERS >= 32;

// With 16 registers, 6 pixels by 2 vectors need the fewest weights for each multiply, and 4 by 3
// serves an odd count of vectors. With 32 there is room for 6 by 4.
inline constexpr int kPanelVectors = kHas32Registers ? 4 : 2;
inline constexpr int kMaxPanelVectors = kHas32Registers ? 4 : 3;

// x86 multiplies unsigned bytes by signed ones. Arm wants both alike.
#if HWY_ARCH_X86
inline constexpr bool kHasQuads = HWY_TARGET <= HWY_AVX3_DL;
using QuadInput = uint8_t;
#else
inline constexpr bool kHasQuads = HWY_TARGET != HWY_NEON_WITHOUT_AES;
using QuadInput = int8_t;
#endif

void gemm(const GemmTask& task);
void widen(const WidenTask& task);
void depthwise(const DepthwiseTask& task);
void filter_to_points(const FilterTask& task);
void to_points(const ToPointsTask& task);
void from_points(const FromPointsTask& task);
void gather(const GatherTask& task);
void sum(const SumTask& task);
void fold(const FoldTask& task);

HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vector v, float* to) { hn::StoreU(v, Floats(), to); }

// Sums of integers travel in the same registers as floats.
HWY_INLINE hn::Vec<Ints> as_sums(Vector v) { return hn::BitCast(Ints(), v); }
HWY_INLINE Vector from_sums(hn::Vec<Ints> sums) { return hn::BitCast(Floats(), sums); }

// Ties go to even. On x86, knowing that the result fits an int32 saves two operations.
HWY_INLINE hn::Vec<Ints> nearest(Vector v) {
#if HWY_ARCH_X86
  return hn::NearestIntInRange(Ints(), v);
#else
  return hn::NearestInt(v);
#endif
}

// exp(v) for v <= 88, to within 3e-7 of its size, in half the operations of Highway's.
// With v = n ln 2 + r and |r| <= ln 2 / 2, it is 2^n times the Taylor series of exp(r). Results
// too small for a normal float are 0, and a NaN stays one.
HWY_INLINE Vector bounded_exp(Vector v) {
  constexpr float kShifter = 0x1.8p23F + 127;  // Adding it leaves n's exponent in the low bits.
  const Vector shifted = hn::MulAdd(v, splat(std::numbers::log2e_v<float>), splat(kShifter));
  const Vector n = hn::Sub(shifted, splat(kShifter));
  // ln 2 in two parts. The first is short, so that its product with n is exact.
  constexpr float kHigh = 355.0F / 512;
  constexpr auto kLow = static_cast<float>(std::numbers::ln2 - kHigh);
  const Vector r = hn::NegMulAdd(n, splat(kLow), hn::NegMulAdd(n, splat(kHigh), v));
  Vector series = splat(1.0F / 720);
  HWY_UNROLL(6)
  for (const float coefficient : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, r, splat(coefficient));
  }
  const Vector power = from_sums(hn::ShiftLeft<23>(as_sums(shifted)));
  return hn::IfThenZeroElse(hn::Lt(v, splat(-87)), hn::Mul(series, power));
}

// These two pass on a NaN in either operand.
HWY_INLINE Vector maximum(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Gt(b, a), hn::IsNaN(b)), b, a);
}
HWY_INLINE Vector minimum(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(b)), b, a);
}

// Passes a NaN on. x86's minimum and maximum return their second operand for one; Arm's drop it.
HWY_INLINE Vector clamp(Vector v, Vector low, Vector high) {
  const Vector clamped = hn::Min(high, hn::Max(low, v));
  return HWY_ARCH_X86 ? clamped : hn::IfThenElse(hn::IsNaN(v), v, clamped);
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
