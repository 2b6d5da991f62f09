// A block of results held in registers, and the epilogue that every kernel ends in.

#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "ops/cpu/kernels/formats.h"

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

// A rescale, but for its rounding.
HWY_INLINE Vector scale_within(Vector v, Vector scale, const Stage& stage) {
  return hn::Min(hn::Max(hn::Mul(v, scale), splat(stage.low)), splat(stage.high));
}

HWY_INLINE Vector weighted_add(Vector v, Vector operand, const Stage& stage) {
  return hn::MulAdd(v, splat(stage.slope[0]), hn::Mul(operand, splat(stage.offset[0])));
}

// A tile that has been written to memory, for work too long or too rare to inline into every tile.
struct Spilled {
  float* values;  // [pixel][vector][lane]
  int pixels;
  int vectors;
  Place place;
};

void apply_spilled(const LaneStage& stage, const Store& to, const Spilled& tile);
void write_spilled(const Store& to, const Spilled& tile);
void finish_spilled(const Store& to, const Spilled& tile);

template <int Height, int Width>
class Tile {
 public:
  HWY_INLINE Vector& at(int pixel, int vector) { return values_[pixel][vector]; }

  // Sets each element to `make(pixel, vector)`.
  template <class Make>
  HWY_INLINE void fill(const Make& make) {
    unroll<Width>(
        [&](auto v) HWY_ATTR { unroll<Height>([&](auto p) HWY_ATTR { at(p, v) = make(p, v); }); });
  }

  // Sets each element to `combine(element, other, pixel)`, with `other` read from `pixels`.
  template <class Format, class Combine>
  HWY_INLINE void merge(const Format& format, Pixels pixels, Place place, const Combine& combine) {
    visit(pixels, place, [&](Vector& v, int p, auto pixel, int64_t channel, auto count) HWY_ATTR {
      v = combine(v, format.read(pixel, channel, count), p);
    });
  }

  template <class Format>
  HWY_INLINE void write(const Format& format, std::byte* const* pixels, Place place) {
    visit(pixels, place,
          [&](Vector& v, int /*p*/, auto pixel, int64_t channel, auto count)
              HWY_ATTR { format.write(v, pixel, channel, count); });
  }

  // The epilogue.
  HWY_INLINE void finish(const Store& to, Place place) {
    for (const LaneStage& stage : to.stages) apply(stage, to, place);
    if (to.element.dtype == DType::f32 || to.element.dtype == DType::i32) {
      write(WordFormat(), to.pixels, place);
    } else if (to.element.is_byte() && place.last_lanes == kLanes) {
      write_bytes(ByteFormat(to.element), to.pixels, place);
    } else {
      spill(place, [&](const Spilled& tile) HWY_ATTR { write_spilled(to, tile); });
    }
  }

  // The same out of line, for the short tiles that end a row.
  HWY_INLINE void finish_rarely(const Store& to, Place place) {
    spill(place, [&](const Spilled& tile) HWY_ATTR { finish_spilled(to, tile); });
  }

 private:
  // Calls `body(element, pixel index, pixel, channel, lanes)` for each element.
  template <class Pixel, class Body>
  HWY_INLINE void visit(const Pixel* pixels, Place place, const Body& body) {
    const auto visit_all = [&](auto last_lanes) HWY_ATTR {
      unroll<Height>([&](auto p) HWY_ATTR {
        const Pixel pixel = pixels[place.pixel + p];
        unroll<Width - 1>([&](auto v) HWY_ATTR {
          body(at(p, v), p, pixel, place.channel + v * kLanes, Whole());
        });
        body(at(p, Width - 1), p, pixel, place.channel + (Width - 1) * kLanes, last_lanes);
      });
    };
    HWY_LIKELY(place.last_lanes == kLanes) ? visit_all(Whole()) : visit_all(place.last_lanes);
  }

  HWY_INLINE void write_bytes(const ByteFormat& format, std::byte* const* pixels, Place place) {
    const auto value = [&](int i) HWY_ATTR { return at(i / Width, i % Width); };
    const auto address = [&](int i) {
      return pixels[place.pixel + i / Width] + place.channel + i % Width * kLanes;
    };
    constexpr int kCount = Height * Width;
    unroll<kCount / 2>([&](auto pair) HWY_ATTR {
      format.write_two(value(2 * pair), address(2 * pair), value(2 * pair + 1),
                       address(2 * pair + 1));
    });
    if constexpr (kCount % 2 == 1) format.write(value(kCount - 1), address(kCount - 1), 0, kLanes);
  }

  template <class Work>
  HWY_INLINE void spill(Place place, const Work& work) {
    std::array<float, kLanes * Height * Width> values;
    const auto slot = [&](int p, int v) HWY_ATTR { return &values[(p * Width + v) * kLanes]; };
    unroll<Height>([&](auto p) HWY_ATTR {
      unroll<Width>([&](auto v) HWY_ATTR { store(at(p, v), slot(p, v)); });
    });
    work({values.data(), Height, Width, {place.pixel, place.channel, place.last_lanes}});
    fill([&](int p, int v) HWY_ATTR { return load(slot(p, v)); });
  }

  // The cheap and common stages are here, most common first.
  HWY_INLINE void apply(const LaneStage& stage, const Store& to, Place place) {
    const auto lanes = [&](const std::vector<float>& list, int v) HWY_ATTR {
      return load(list.data() + place.channel * stage.step + v * kLanes);
    };
    const auto update = [&](const auto& function) HWY_ATTR {
      fill([&](int p, int v) HWY_ATTR { return function(at(p, v), v); });
    };
    const auto combine = [&](const auto& format, const auto& function) HWY_ATTR {
      merge(format, to.operands[stage.operand], place,
            [&](Vector a, Vector b, int /*pixel*/) HWY_ATTR { return function(a, b); });
    };
    const auto reads_f32 = [&] { return !stage.spread && stage.element.dtype == DType::f32; };

    using Kind = Stage::Kind;
    if (stage.kind == Kind::clamp) {
      update([&](Vector x, int) HWY_ATTR { return clamp(x, splat(stage.low), splat(stage.high)); });
    } else if (stage.kind == Kind::sums_to_float) {
      update([](Vector x, int) HWY_ATTR { return hn::ConvertTo(Floats(), as_sums(x)); });
    } else if (stage.kind == Kind::rescale) {
      update([&](Vector x, int v)
                 HWY_ATTR { return scale_within(x, lanes(stage.slope, v), stage); });
      if (&stage != &to.stages.back()) {  // Otherwise the store rounds.
        update([](Vector x, int) HWY_ATTR { return hn::Round(x); });
      }
    } else if (stage.kind == Kind::add && reads_f32()) {
      combine(WordFormat(), [](Vector a, Vector b) HWY_ATTR { return hn::Add(a, b); });
    } else if (stage.kind == Kind::affine) {
      update([&](Vector x, int v) HWY_ATTR {
        return hn::Add(hn::Mul(x, lanes(stage.slope, v)), lanes(stage.offset, v));
      });
    } else if (stage.kind == Kind::prelu) {
      update([&](Vector x, int v) HWY_ATTR {
        return hn::IfNegativeThenElse(x, hn::Mul(x, lanes(stage.slope, v)), x);
      });
    } else if (stage.kind == Kind::hard_swish) {
      update([](Vector x, int) HWY_ATTR {
        const Vector gate = hn::MulAdd(x, splat(1.0F / 6), splat(0.5F));
        return hn::Mul(x, hn::Min(hn::Max(gate, splat(0)), splat(1)));
      });
    } else if (stage.kind == Kind::weighted_add && !stage.spread && place.last_lanes == kLanes) {
      combine(ByteFormat(stage.element),
              [&](Vector a, Vector b) HWY_ATTR { return weighted_add(a, b, stage); });
    } else if (stage.kind == Kind::multiply && reads_f32()) {
      combine(WordFormat(), [](Vector a, Vector b) HWY_ATTR { return hn::Mul(a, b); });
    } else {
      spill(place, [&](const Spilled& tile) HWY_ATTR { apply_spilled(stage, to, tile); });
    }
  }

  std::array<std::array<Vector, Width>, Height> values_;
};

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
