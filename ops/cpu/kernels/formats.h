// How each element type becomes a vector of f32, and back. A `count` is of lanes, and memory beyond
// it is not touched; Whole stands for all of them.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ops/cpu/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {

using Whole = std::integral_constant<int64_t, kLanes>;

template <class T>
using Lanes = hn::Rebind<T, Floats>;

template <class T, class Count>
HWY_INLINE hn::Vec<Lanes<T>> load_lanes(const std::byte* pixel, int64_t channel, Count count) {
  const T* from = reinterpret_cast<const T*>(pixel) + channel;
  if constexpr (std::is_same_v<Count, Whole>) return hn::LoadU(Lanes<T>(), from);
  return hn::LoadN(Lanes<T>(), from, count);
}

// Halving beats AVX2's masked store, which takes over 40 operations on AMD's cores.
template <class Tag>
HWY_INLINE void store_fewer(hn::Vec<Tag> v, hn::TFromD<Tag>* to, int64_t count) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) {
    hn::StoreN(v, Tag(), to, count);
  } else if constexpr (hn::MaxLanes(Tag()) > 1) {
    using Half = hn::Half<Tag>;
    constexpr int64_t kHalf = hn::MaxLanes(Half());
    if (count < kHalf) return store_fewer<Half>(hn::LowerHalf(Half(), v), to, count);
    hn::StoreU(hn::LowerHalf(Half(), v), Half(), to);
    if (count > kHalf) store_fewer<Half>(hn::UpperHalf(Half(), v), to + kHalf, count - kHalf);
  }
}

template <class T>
HWY_INLINE void store_lanes(hn::Vec<Lanes<T>> v, std::byte* pixel, int64_t channel, int64_t count) {
  T* to = reinterpret_cast<T*>(pixel) + channel;
  count == kLanes ? hn::StoreU(v, Lanes<T>(), to) : store_fewer<Lanes<T>>(v, to, count);
}

// f32, and int32 sums too: the bits go as they are.
struct WordFormat {
  HWY_INLINE static Vector read(const std::byte* pixel, int64_t channel, auto count) {
    return load_lanes<float>(pixel, channel, count);
  }
  HWY_INLINE static void write(Vector v, std::byte* pixel, int64_t channel, int64_t count) {
    store_lanes<float>(v, pixel, channel, count);
  }
};

// Highway's emulation of f16, for x86 without F16C, mishandles infinities. Its scalar one is right.
template <class ToTag, class From>
HWY_INLINE hn::Vec<ToTag> convert_halves(ToTag tag, From from) {
  using To = hn::TFromD<ToTag>;
  if constexpr (HWY_TARGET == HWY_SSE2) {
    std::array<hn::TFromV<From>, hn::MaxLanes(tag)> given;
    std::array<To, hn::MaxLanes(tag)> converted;
    hn::StoreU(from, hn::DFromV<From>(), given.data());
    for (size_t i = 0; i < given.size(); ++i) converted[i] = hwy::ConvertScalarTo<To>(given[i]);
    return hn::LoadU(tag, converted.data());
  } else if constexpr (std::is_same_v<To, float>) {
    return hn::PromoteTo(tag, from);
  } else {
    return hn::DemoteTo(tag, from);
  }
}

struct HalfFormat {
  HWY_INLINE static Vector read(const std::byte* pixel, int64_t channel, auto count) {
    const auto bits = load_lanes<uint16_t>(pixel, channel, count);
    return convert_halves(Floats(), hn::BitCast(Lanes<hwy::float16_t>(), bits));
  }
  HWY_INLINE static void write(Vector v, std::byte* pixel, int64_t channel, int64_t count) {
    const auto halves = convert_halves(Lanes<hwy::float16_t>(), v);
    store_lanes<uint16_t>(hn::BitCast(Lanes<uint16_t>(), halves), pixel, channel, count);
  }
};

// Quantised u8, i8 or i16, whatever its sign and zero point. Writing rounds to nearest, ties to
// even.
template <class Unsigned>
class IntegerFormat {
 public:
  HWY_INLINE explicit IntegerFormat(Element element)
      : sign_(element.dtype == DType::u8 ? 0 : 1 << (8 * sizeof(Unsigned) - 1)),
        zero_point_(element.zero_point) {}

  // From 2^23 to 2^24 a float's low bits are an integer. So an exclusive or and a subtraction
  // convert one, and take care of its sign and its zero point on the way.
  HWY_INLINE Vector read(const std::byte* pixel, int64_t channel, auto count) const {
    const auto biased = [](int32_t integer)
                            HWY_ATTR { return from_sums(hn::Set(Ints(), 0x4B400000 + integer)); };
    const auto bits = hn::PromoteTo(Ints(), load_lanes<Unsigned>(pixel, channel, count));
    return hn::Sub(hn::Xor(from_sums(bits), biased(sign_)), biased(sign_ + zero_point_));
  }

  HWY_INLINE void write(Vector v, std::byte* pixel, int64_t channel, int64_t count) const {
    const auto stored = hn::Add(nearest(v), hn::Set(Ints(), zero_point_));
    store_lanes<Unsigned>(hn::TruncateTo(Lanes<Unsigned>(), hn::BitCast(Lanes<uint32_t>(), stored)),
                          pixel, channel, count);
  }

  // Narrowing two whole vectors of bytes together takes half the shuffles.
  HWY_INLINE void write_two(Vector a, std::byte* to_a, Vector b, std::byte* to_b) const {
    const hn::Repartition<int16_t, Floats> both;
    const auto centred = hn::OrderedDemote2To(both, nearest(a), nearest(b));
    const auto stored = hn::Add(centred, hn::Set(both, zero_point_));
    const auto bytes = hn::TruncateTo(hn::Twice<Lanes<uint8_t>>(),
                                      hn::BitCast(hn::RebindToUnsigned<decltype(both)>(), stored));
    store_lanes<uint8_t>(hn::LowerHalf(Lanes<uint8_t>(), bytes), to_a, 0, kLanes);
    store_lanes<uint8_t>(hn::UpperHalf(Lanes<uint8_t>(), bytes), to_b, 0, kLanes);
  }

 private:
  int32_t sign_;
  int32_t zero_point_;
};

using ByteFormat = IntegerFormat<uint8_t>;

// Bytes as they are stored, not centred, which saves an operation on each load.
template <class Byte>
struct StoredFormat {
  HWY_INLINE static Vector read(const std::byte* pixel, int64_t channel, auto count) {
    return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), load_lanes<Byte>(pixel, channel, count)));
  }
};

// Calls `visit(format)`, for any type that kernels read.
template <class Visit>
HWY_INLINE void with_format(Element element, const Visit& visit) {
  if (element.is_byte()) return visit(ByteFormat(element));
  element.dtype == DType::f16 ? visit(HalfFormat()) : visit(WordFormat());
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
