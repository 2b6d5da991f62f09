// The GEMM core: a tile of pixels by one panel of weights. For each input channel it loads a row of
// the panel, broadcasts one number from each pixel, and accumulates their outer product.

#include <algorithm>

#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kLineFloats = 16;

// As many pixels as fit beside a row of weights and a broadcast. Past 8, their pointers would not
// fit in the general registers.
constexpr int tile_pixels(int vectors) {
  return std::min((kHas32Registers ? 24 : 12) / vectors, 8);
}

template <int Pixels, int Vectors>
HWY_INLINE void multiply_tile(const GemmTask& task, Place place) {
  Tile<Pixels, Vectors> tile;
  if (task.bias != nullptr) {
    tile.fill([&](int /*pixel*/, int v) HWY_ATTR { return load(task.bias + v * kLanes); });
  } else {
    tile.fill([&](int p, int v) HWY_ATTR {
      return load(task.partial[place.pixel + p] + task.partial_offset + v * kLanes);
    });
  }

  const float* weights = task.weights;
  const float* const* table = task.inputs + place.pixel;
  for (int64_t segment = 0; segment < task.segments; ++segment, table += task.pixels) {
    std::array<const float*, Pixels> inputs;
    unroll<Pixels>([&](auto p) HWY_ATTR { inputs[p] = table[p]; });

    const auto accumulate = [&](int64_t k) HWY_ATTR {
      std::array<Vector, Vectors> row;
      unroll<Vectors>([&](auto v) HWY_ATTR { row[v] = load(weights + v * kLanes); });
      weights += Vectors * kLanes;
      unroll<Pixels>([&](auto p) HWY_ATTR {
        const Vector input = splat(inputs[p][k]);
        unroll<Vectors>([&](auto v)
                            HWY_ATTR { tile.at(p, v) = hn::MulAdd(input, row[v], tile.at(p, v)); });
      });
    };
    for (int64_t k = task.depth.begin; k < task.depth.end; ++k) accumulate(k);
  }
  tile.finish(task.store, place);
}

template <int Vectors>
HWY_FLATTEN HWY_NOINLINE void multiply_panel(const GemmTask& task) {
  const int64_t last_lanes = task.channels.size() - (Vectors - 1) * kLanes;

  // Each tile fetches its share of the upcoming weights, which hides the trip to memory.
  const auto upcoming = static_cast<int64_t>(task.upcoming.size());
  const int64_t share = ceil_div(upcoming, task.pixels);
  int64_t fetched = 0;

  for_each_pixel_tile<tile_pixels(Vectors)>(task.pixels, [&](auto pixels, int64_t first) HWY_ATTR {
    for (; fetched < std::min((first + pixels) * share, upcoming); fetched += kLineFloats) {
      __builtin_prefetch(&task.upcoming[fetched], 0, 2);
    }
    multiply_tile<pixels, Vectors>(task, {first, task.channels.begin, last_lanes});
  });
}

}  // namespace

void gemm(const GemmTask& task) {
  const int64_t vectors = ceil_div(task.channels.size(), kLanes);
  unroll<kMaxPanelVectors>([&](auto v) HWY_ATTR {
    if (vectors == v + 1) multiply_panel<v + 1>(task);
  });
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
