// The kernels without weights of their own. Memory sets their pace, so small tiles are enough.

#include <algorithm>

#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

// Passes on a NaN in either operand.
HWY_INLINE Vector maximum(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Gt(b, a), hn::IsNaN(b)), b, a);
}

template <int Pixels, int Vectors>
HWY_INLINE void gather_tile(const GatherTask& task, Place place) {
  Tile<Pixels, Vectors> tile;
  tile.fill([](int /*pixel*/, int /*vector*/) HWY_ATTR { return splat(0); });
  const int64_t end = task.taps * task.pixels;
  if (task.weights != nullptr) {
    for (int64_t tap = 0; tap < end; tap += task.pixels) {
      tile.merge(task.inputs + tap, place, [&](Vector sum, Vector input, int p) HWY_ATTR {
        return hn::MulAdd(input, splat(task.weights[tap + place.pixel + p]), sum);
      });
    }
  } else {
    tile.merge(task.inputs, place,
               [](Vector /*zero*/, Vector input, int /*pixel*/) HWY_ATTR { return input; });
    for (int64_t tap = task.pixels; tap < end; tap += task.pixels) {
      tile.merge(task.inputs + tap, place, [](Vector best, Vector input, int /*pixel*/) HWY_ATTR {
        return maximum(best, input);
      });
    }
  }
  tile.finish(task.store, place);
}

// All channels of a few pixels: wide tiles, then single vectors.
template <int Pixels, int Vectors>
HWY_FLATTEN HWY_NOINLINE void gather_pixels(const GatherTask& task, Range pixels) {
  const int64_t end = task.channels.end;
  for (int64_t first = pixels.begin; first < pixels.end; first += Pixels) {
    int64_t channel = task.channels.begin;
    for (; channel + Vectors * kLanes <= end; channel += Vectors * kLanes) {
      gather_tile<Pixels, Vectors>(task, {first, channel, kLanes});
    }
    for (; channel < end; channel += kLanes) {
      gather_tile<Pixels, 1>(task, {first, channel, std::min(end - channel, kLanes)});
    }
  }
}

}  // namespace

void gather(const GatherTask& task) {
  constexpr int kPixels = 4;
  const int64_t tiled = task.pixels - task.pixels % kPixels;
  gather_pixels<kPixels, 2>(task, {0, tiled});
  gather_pixels<1, 4>(task, {tiled, task.pixels});
}

HWY_FLATTEN void sum(const SumTask& task) {
  // Short runs are summed apart, which bounds both the rounding error and the lines in use.
  constexpr int64_t kRunPixels = 16;
  for (int64_t first = 0; first < task.pixels; first += kRunPixels) {
    const int64_t pixels = std::min(task.pixels - first, kRunPixels);
    for (int64_t channel = 0; channel < task.channels; channel += kLanes) {
      const float* from = task.row + first * task.pixel_stride + channel;
      const int64_t lanes = std::min(task.channels - channel, kLanes);
      Vector total = splat(0);
      for (int64_t p = 0; p < pixels; ++p, from += task.pixel_stride) {
        total = hn::Add(total, load_first(from, lanes));
      }
      store(hn::MulAdd(total, splat(task.scale), load(task.sums + channel)), task.sums + channel);
    }
  }
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
