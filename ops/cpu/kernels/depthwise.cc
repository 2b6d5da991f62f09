// Depthwise convolution: a tile is a run of pixels by one vector of channels.

#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

// Enough independent sums for two multipliers with a latency of four.
constexpr int kTilePixels = 8;

// A row of a window of any shape: a load for each multiply.
struct AnyWindow {
  template <int Pixels>
  HWY_INLINE static void add_row(Tile<Pixels, 1>& tile, const DepthwiseTask& task,
                                 const float* const* inputs, const float* weights, Place place) {
    for (int64_t kx = 0; kx < task.kernel_width; ++kx, inputs += task.dilation) {
      const Vector weight = load(weights + kx * kLanes);
      tile.fill([&](int p, int v) HWY_ATTR {
        const Vector input = load_first(inputs[p * task.stride] + place.channel, place.last_lanes);
        return hn::MulAdd(input, weight, tile.at(p, v));
      });
    }
  }
};

// A row of a window whose shape is known: each input is loaded once, for all pixels that see it.
template <int Width, int Stride>
struct FixedWindow {
  template <int Pixels>
  HWY_INLINE static void add_row(Tile<Pixels, 1>& tile, const DepthwiseTask& /*task*/,
                                 const float* const* inputs, const float* weights, Place place) {
    std::array<Vector, Width> row;
    unroll<Width>([&](auto kx) HWY_ATTR { row[kx] = load(weights + kx * kLanes); });
    unroll<(Pixels - 1) * Stride + Width>([&](auto x) HWY_ATTR {
      const Vector input = load(inputs[x] + place.channel);
      unroll<Pixels>([&](auto p) HWY_ATTR {
        constexpr int kTap = decltype(x)::value - p * Stride;
        if constexpr (kTap >= 0 && kTap < Width) {
          tile.at(p, 0) = hn::MulAdd(input, row[kTap], tile.at(p, 0));
        }
      });
    });
  }
};

// Computes `channels`, whose vectors each have `lanes` in use.
template <class Window>
HWY_FLATTEN HWY_NOINLINE void slide(const DepthwiseTask& task, Range channels, int64_t lanes) {
  const int64_t taps = task.kernel_height * task.kernel_width;
  for_each_pixel_tile<kTilePixels>(task.pixels, [&](auto pixels, int64_t first) HWY_ATTR {
    for (int64_t channel = channels.begin; channel < channels.end; channel += kLanes) {
      const Place place = {first, channel, std::is_same_v<Window, AnyWindow> ? lanes : kLanes};
      const float* const* inputs = task.inputs + first * task.stride;
      const float* weights = task.weights + channel * taps;

      Tile<pixels, 1> tile;
      tile.fill([&](int /*pixel*/, int /*vector*/) HWY_ATTR { return load(task.bias + channel); });
      for (int64_t ky = 0; ky < task.kernel_height; ++ky) {
        Window::add_row(tile, task, inputs, weights, place);
        inputs += task.span;
        weights += task.kernel_width * kLanes;
      }
      tile.finish(task.store, place);
    }
  });
}

using Slide = void (*)(const DepthwiseTask&, Range, int64_t);

Slide slide_for(const DepthwiseTask& task) {
  const auto is = [&](int width, int stride) HWY_ATTR {
    return task.kernel_width == width && task.stride == stride && task.dilation == 1;
  };
  if (is(3, 1)) return slide<FixedWindow<3, 1>>;
  if (is(3, 2)) return slide<FixedWindow<3, 2>>;
  if (is(5, 1)) return slide<FixedWindow<5, 1>>;
  if (is(5, 2)) return slide<FixedWindow<5, 2>>;
  return slide<AnyWindow>;
}

}  // namespace

void depthwise(const DepthwiseTask& task) {
  const int64_t left_over = task.channels.size() % kLanes;
  const int64_t whole_end = task.channels.end - left_over;
  slide_for(task)(task, {task.channels.begin, whole_end}, kLanes);
  if (left_over > 0) slide<AnyWindow>(task, {whole_end, task.channels.end}, left_over);
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
