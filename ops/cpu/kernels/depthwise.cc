// Depthwise convolution: a tile is a run of pixels by one vector of channels. Bytes are widened to
// f32 as they are loaded, since a multiply-add there is one instruction, and exact.

#include <algorithm>

#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

// Enough independent sums for two multipliers with a latency of four.
constexpr int kTilePixels = 8;

// Where a tile's windows start.
struct Window {
  Pixels inputs;
  const float* weights;
  int64_t channel;
};

// A window of any shape: a load for each multiply.
template <int Height, class Format>
HWY_INLINE void add_any(Tile<Height, 1>& tile, const DepthwiseTask& task, const Format& format,
                        Window at, auto lanes) {
  for (int64_t ky = 0; ky < task.kernel_height; ++ky, at.inputs += task.span) {
    for (int64_t kx = 0; kx < task.kernel_width; ++kx, at.weights += kLanes) {
      const Pixels inputs = at.inputs + kx * task.dilation;
      const Vector weight = load(at.weights);
      tile.fill([&](int p, int v) HWY_ATTR {
        const Vector input = format.read(inputs[p * task.stride], at.channel, lanes);
        return hn::MulAdd(input, weight, tile.at(p, v));
      });
    }
  }
}

// A window whose shape is known: each input is loaded once, for all the pixels that see it.
// Returns whether the task's has this shape.
template <int Width, int Stride, int Height, class Format>
HWY_INLINE bool add_fixed(Tile<Height, 1>& tile, const DepthwiseTask& task, const Format& format,
                          Window at) {
  if (task.kernel_width != Width || task.stride != Stride) return false;
  for (int64_t ky = 0; ky < task.kernel_height; ++ky) {
    std::array<Vector, Width> row;
    unroll<Width>([&](auto kx) HWY_ATTR { row[kx] = load(at.weights + kx * kLanes); });
    unroll<(Height - 1) * Stride + Width>([&](auto x) HWY_ATTR {
      const Vector input = format.read(at.inputs[x], at.channel, Whole());
      unroll<Width>([&](auto kx) HWY_ATTR {
        constexpr int kStart = decltype(x)::value - kx;
        if constexpr (kStart >= 0 && kStart % Stride == 0 && kStart / Stride < Height) {
          Vector& sum = tile.at(kStart / Stride, 0);
          sum = hn::MulAdd(input, row[kx], sum);
        }
      });
    });
    at.inputs += task.span;
    at.weights += Width * kLanes;
  }
  return true;
}

template <int Height, class Format>
HWY_INLINE void add_windows(Tile<Height, 1>& tile, const DepthwiseTask& task, const Format& format,
                            Window at, int64_t lanes) {
  if (HWY_UNLIKELY(lanes < kLanes)) return add_any(tile, task, format, at, lanes);
  if constexpr (Height > 1) {
    if (task.dilation == 1 &&
        (add_fixed<3, 1>(tile, task, format, at) || add_fixed<3, 2>(tile, task, format, at) ||
         add_fixed<5, 1>(tile, task, format, at) || add_fixed<5, 2>(tile, task, format, at))) {
      return;
    }
  }
  add_any(tile, task, format, at, Whole());
}

template <class Format, bool Integers>
HWY_FLATTEN HWY_NOINLINE void slide(const DepthwiseTask& task) {
  const Format format;
  const int64_t rows = 1 + task.kernel_height * task.kernel_width;
  for_each_pixel_tile<kTilePixels>(task.pixels, [&](auto height, int64_t first) HWY_ATTR {
    for (int64_t channel = task.channels.begin; channel < task.channels.end; channel += kLanes) {
      const Place place = {first, channel, std::min(task.channels.end - channel, kLanes)};
      const float* bias = task.weights + channel * rows;

      Tile<height, 1> tile;
      tile.fill([&](int, int) HWY_ATTR { return Integers ? splat(0) : load(bias); });
      add_windows(tile, task, format, {task.inputs + first * task.stride, bias + kLanes, channel},
                  place.last_lanes);
      if constexpr (Integers) {
        tile.fill([&](int p, int v) HWY_ATTR {
          return from_sums(
              hn::Add(hn::ConvertInRangeTo(Ints(), tile.at(p, v)), as_sums(load(bias))));
        });
      }
      height > 1 ? tile.finish(task.store, place) : tile.finish_rarely(task.store, place);
    }
  });
}

}  // namespace

void depthwise(const DepthwiseTask& task) {
  if (task.input == DType::f32) slide<WordFormat, false>(task);
  if (task.input == DType::f16) slide<HalfFormat, false>(task);
  if (task.input == DType::u8) slide<StoredFormat<uint8_t>, true>(task);
  if (task.input == DType::i8) slide<StoredFormat<int8_t>, true>(task);
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
