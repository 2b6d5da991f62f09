// A block of results held in registers, and the epilogue that every kernel ends in.

#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "ops/cpu/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {

template <int N>
using Int = std::integral_constant<int, N>;

// Calls `body(0)` to `body(Count - 1)` with no loop, so that arrays can live in registers.
template <int Count, class Body>
HWY_INLINE void unroll(const Body& body) {
  [&]<int... I>(std::integer_sequence<int, I...>)
      HWY_ATTR { (body(Int<I>()), ...); }(std::make_integer_sequence<int, Count>());
}

// Covers `count` pixels by calls of `body(Int<size>, first)`. It mixes tiles of Most and Most - 1,
// since a short tile has too few independent sums to keep the multipliers busy: 49 pixels become
// four tiles of 6 and five of 5.
template <int Most, class Body>
HWY_INLINE void for_each_pixel_tile(int64_t count, const Body& body) {
  constexpr int kShort = Most / 2;
  const int64_t shorter = round_up(count, Most) - count;
  int64_t first = 0;
  for (; count - first >= Most && count - first != shorter * (Most - 1); first += Most) {
    body(Int<Most>(), first);
  }
  for (; count - first >= Most - 1; first += Most - 1) body(Int<Most - 1>(), first);
  for (; count - first >= kShort; first += kShort) body(Int<kShort>(), first);
  for (; first < count; ++first) body(Int<1>(), first);
}

// Where a tile lies in its task. Only the last vector of each pixel may be partly filled.
struct Place {
  int64_t pixel;
  int64_t channel;
  int64_t last_lanes;
};

// Applies a stage to a tile that has been written to `values`.
void apply_in_memory(const Stage& stage, const Store& store, const Place& place, int pixels,
                     int vectors, float* values);

template <int Pixels, int Vectors>
class Tile {
 public:
  HWY_INLINE Vector& at(int pixel, int vector) { return values_[pixel][vector]; }

  // Sets each element to `make(pixel, vector)`.
  template <class Make>
  HWY_INLINE void fill(const Make& make) {
    unroll<Vectors>(
        [&](auto v) HWY_ATTR { unroll<Pixels>([&](auto p) HWY_ATTR { at(p, v) = make(p, v); }); });
  }

  // Sets each element to `combine(element, other)`, where `other` comes from a table of pixels.
  template <class Combine>
  HWY_INLINE void merge(const float* const* pixels, Place place, const Combine& combine) {
    const auto merge_by = [&](const auto& load_last) HWY_ATTR {
      unroll<Pixels>([&](auto p) HWY_ATTR {
        const float* from = pixels[place.pixel + p] + place.channel;
        unroll<Vectors>([&](auto v) HWY_ATTR {
          const float* address = from + v * kLanes;
          at(p, v) = combine(at(p, v), v + 1 < Vectors ? load(address) : load_last(address), p);
        });
      });
    };
    if (HWY_LIKELY(place.last_lanes == kLanes)) {
      merge_by([](const float* from) HWY_ATTR { return load(from); });
    } else {
      merge_by([&](const float* from) HWY_ATTR { return load_first(from, place.last_lanes); });
    }
  }

  // The epilogue.
  HWY_INLINE void finish(const Store& to, Place place) {
    for (const Stage& stage : to.stages) apply(stage, to, place);

    float* const* pixels = to.pixels + place.pixel;
    const auto write_by = [&](const auto& store_last) HWY_ATTR {
      unroll<Pixels>([&](auto p) HWY_ATTR {
        float* pixel = pixels[p] + place.channel;
        unroll<Vectors - 1>([&](auto v) HWY_ATTR { store(at(p, v), pixel + v * kLanes); });
        store_last(at(p, Vectors - 1), pixel + (Vectors - 1) * kLanes);
      });
    };
    if (HWY_LIKELY(place.last_lanes == kLanes)) {
      write_by([](Vector v, float* address) HWY_ATTR { store(v, address); });
    } else {
      write_by([&](Vector v, float* address)
                   HWY_ATTR { store_first(v, address, place.last_lanes); });
    }
  }

 private:
  HWY_INLINE void apply(const Stage& stage, const Store& to, Place place) {
    const auto parameter = [&](const std::vector<float>& values, int v) HWY_ATTR {
      return load(values.data() + place.channel * stage.step + v * kLanes);
    };
    using enum Stage::Kind;
    if (stage.kind == clamp) {
      const Vector low = splat(stage.low);
      const Vector high = splat(stage.high);
      fill([&](int p, int v) HWY_ATTR { return HWY_NAMESPACE::clamp(at(p, v), low, high); });
    } else if (stage.kind == add && !stage.spread) {
      merge(to.operands[stage.operand], place,
            [](Vector a, Vector b, int /*pixel*/) HWY_ATTR { return hn::Add(a, b); });
    } else if (stage.kind == prelu) {
      fill([&](int p, int v) HWY_ATTR {
        return hn::IfNegativeThenElse(at(p, v), hn::Mul(at(p, v), parameter(stage.slope, v)),
                                      at(p, v));
      });
    } else if (stage.kind == affine) {
      fill([&](int p, int v) HWY_ATTR {
        return hn::MulAdd(at(p, v), parameter(stage.slope, v), parameter(stage.offset, v));
      });
    } else if (stage.kind == hard_swish) {
      fill([&](int p, int v) HWY_ATTR {
        const Vector gate = hn::MulAdd(at(p, v), splat(1.0F / 6), splat(0.5F));
        return hn::Mul(at(p, v), hn::Min(hn::Max(gate, splat(0)), splat(1)));
      });
    } else if (stage.kind == multiply && !stage.spread) {
      merge(to.operands[stage.operand], place,
            [](Vector a, Vector b, int /*pixel*/) HWY_ATTR { return hn::Mul(a, b); });
    } else {
      std::array<float, kLanes * Pixels * Vectors> values;
      const auto slot = [&](int p, int v) HWY_ATTR { return &values[(p * Vectors + v) * kLanes]; };
      unroll<Pixels>([&](auto p) HWY_ATTR {
        unroll<Vectors>([&](auto v) HWY_ATTR { store(at(p, v), slot(p, v)); });
      });
      // A copy, or taking its address would keep `place` in memory on the common paths too.
      apply_in_memory(stage, to, {place.pixel, place.channel, place.last_lanes}, Pixels, Vectors,
                      values.data());
      fill([&](int p, int v) HWY_ATTR { return load(slot(p, v)); });
    }
  }

  std::array<std::array<Vector, Vectors>, Pixels> values_;
};

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
