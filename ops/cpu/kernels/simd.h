// Vectors of floats for the instruction set that this translation unit is compiled for.
//
// The target comes from Highway's pragmas, not from -march. So only the code between
// HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE uses it, and the linker can never pick an AVX-512
// copy of some shared inline function.

#pragma once

#include <hwy/highway.h>

#include <cstdint>

#include "ops/cpu/kernels/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

inline constexpr int64_t kLanes = hn::MaxLanes(Floats());
inline constexpr bool kHas32Registers = HWY_REGISTERS >= 32;

// With 16 registers, 6 pixels by 2 vectors need the fewest weights for each multiply, and 4 by 3
// serves an odd count of vectors. With 32 there is room for 6 by 4.
inline constexpr int kPanelVectors = kHas32Registers ? 4 : 2;
inline constexpr int kMaxPanelVectors = kHas32Registers ? 4 : 3;

void gemm(const GemmTask& task);
void depthwise(const DepthwiseTask& task);
void gather(const GatherTask& task);
void sum(const SumTask& task);

HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vector v, float* to) { hn::StoreU(v, Floats(), to); }

// Touches only the first `count` floats.
HWY_INLINE Vector load_first(const float* from, int64_t count) {
  return hn::LoadN(Floats(), from, count);
}

// Writes only the first `count` floats, which are fewer than a vector. Halving beats AVX2's masked
// store, which takes over 40 operations on AMD's cores.
template <class Tag = Floats>
HWY_INLINE void store_first(hn::Vec<Tag> v, float* to, int64_t count) {
  if constexpr (HWY_TARGET <= HWY_AVX3) {
    hn::StoreN(v, Tag(), to, count);
  } else if constexpr (hn::MaxLanes(Tag()) > 1) {
    using Half = hn::Half<Tag>;
    constexpr int64_t kHalf = hn::MaxLanes(Half());
    if (count < kHalf) return store_first<Half>(hn::LowerHalf(Half(), v), to, count);
    hn::StoreU(hn::LowerHalf(Half(), v), Half(), to);
    if (count > kHalf) store_first<Half>(hn::UpperHalf(Half(), v), to + kHalf, count - kHalf);
  }
}

// Passes a NaN on. x86's minimum and maximum return their second operand for one; Arm's drop it.
HWY_INLINE Vector clamp(Vector v, Vector low, Vector high) {
  const Vector clamped = hn::Min(high, hn::Max(low, v));
  return HWY_ARCH_X86 ? clamped : hn::IfThenElse(hn::IsNaN(v), v, clamped);
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
