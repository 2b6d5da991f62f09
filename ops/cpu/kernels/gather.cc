// The kernels without weights of their own. Memory sets their pace, so small tiles are enough.

#include <algorithm>

#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

template <int Height, int Width, class Format>
HWY_INLINE void read_taps(Tile<Height, Width>& tile, const GatherTask& task, const Format& format,
                          Place place) {
  const auto merge_from = [&](int64_t first, int64_t last, const auto& combine) HWY_ATTR {
    for (int64_t tap = first; tap < last; ++tap) {
      tile.merge(format, task.inputs + tap * task.pixels, place,
                 [&](Vector a, Vector b, int p) HWY_ATTR { return combine(a, b, tap, p); });
    }
  };
  const auto weight = [&](int64_t tap, int p) HWY_ATTR {
    return splat(task.weights[tap * task.pixels + place.pixel + p]);
  };

  tile.fill([](int, int) HWY_ATTR { return splat(0); });
  if (task.kind == GatherTask::Kind::maximum) {
    merge_from(0, 1, [](Vector, Vector input, int64_t, int) HWY_ATTR { return input; });
    merge_from(1, task.taps, [](Vector best, Vector input, int64_t, int) HWY_ATTR {
      return maximum(best, input);
    });
  } else if (task.kind == GatherTask::Kind::sum) {
    merge_from(0, task.taps,
               [](Vector sum, Vector input, int64_t, int) HWY_ATTR { return hn::Add(sum, input); });
    tile.fill([&](int p, int v) HWY_ATTR { return hn::Mul(tile.at(p, v), weight(0, p)); });
  } else if (task.kind == GatherTask::Kind::standardize) {
    merge_from(0, 1, [&](Vector, Vector input, int64_t, int p) HWY_ATTR {
      return hn::Mul(hn::Sub(input, splat(task.centres[place.pixel + p])), weight(0, p));
    });
  } else {
    merge_from(0, task.taps, [&](Vector sum, Vector input, int64_t tap, int p) HWY_ATTR {
      return hn::MulAdd(input, weight(tap, p), sum);
    });
  }
}

template <int Height, int Width>
HWY_INLINE void gather_tile(const GatherTask& task, Place place) {
  Tile<Height, Width> tile;
  with_format(task.input,
              [&](const auto& format) HWY_ATTR { read_taps(tile, task, format, place); });
  tile.finish(task.store, place);
}

// All channels of a few pixels: wide tiles, then single vectors.
template <int Height, int Width>
HWY_FLATTEN HWY_NOINLINE void gather_pixels(const GatherTask& task, Range pixels) {
  const int64_t end = task.channels.end;
  for (int64_t first = pixels.begin; first < pixels.end; first += Height) {
    int64_t channel = task.channels.begin;
    for (; channel + Width * kLanes <= end; channel += Width * kLanes) {
      gather_tile<Height, Width>(task, {first, channel, kLanes});
    }
    for (; channel < end; channel += kLanes) {
      gather_tile<Height, 1>(task, {first, channel, std::min(end - channel, kLanes)});
    }
  }
}

}  // namespace

void gather(const GatherTask& task) {
  constexpr int kHeight = 4;
  const int64_t tiled = task.pixels - task.pixels % kHeight;
  gather_pixels<kHeight, 2>(task, {0, tiled});
  gather_pixels<1, 4>(task, {tiled, task.pixels});
}

HWY_FLATTEN void sum(const SumTask& task) {
  // Short runs are summed apart, which bounds both the rounding error and the lines in use.
  constexpr int64_t kRunPixels = 16;
  const auto add_run = [&](const auto& format, Range run, int64_t channel, auto lanes) HWY_ATTR {
    Vector total = splat(0);
    for (int64_t p = run.begin; p < run.end; ++p) {
      total = hn::Add(total, format.read(task.row + p * task.pixel_stride, channel, lanes));
    }
    store(run.begin == 0 ? total : hn::Add(total, load(task.sums + channel)), task.sums + channel);
  };
  with_format(task.input, [&](const auto& format) HWY_ATTR {
    const int64_t rest = task.channels % kLanes;
    for (int64_t first = 0; first < task.pixels; first += kRunPixels) {
      const Range run = {first, std::min(first + kRunPixels, task.pixels)};
      for (int64_t c = 0; c < task.channels - rest; c += kLanes) add_run(format, run, c, Whole());
      if (rest > 0) add_run(format, run, task.channels - rest, rest);
    }
  });
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
