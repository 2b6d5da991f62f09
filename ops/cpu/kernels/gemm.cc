// The GEMM core: a tile of pixels by one panel of weights. For each word of depth it loads a row of
// the panel, broadcasts one word from each pixel, and accumulates their outer product. Floats and
// integers differ in that one instruction.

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

template <class T>
HWY_INLINE auto as_lanes_of(Vector words) {
  return hn::BitCast(hn::Repartition<T, Floats>(), words);
}

template <Core Kind>
HWY_INLINE Vector multiply_add(Vector inputs, Vector weights, Vector sums) {
  if constexpr (Kind == Core::floats) {
    return hn::MulAdd(inputs, weights, sums);
  } else if constexpr (Kind == Core::pairs) {
    const auto products = hn::WidenMulPairwiseAdd(Ints(), as_lanes_of<int16_t>(inputs),
                                                  as_lanes_of<int16_t>(weights));
    return from_sums(hn::Add(as_sums(sums), products));
  } else {
    return from_sums(hn::SumOfMulQuadAccumulate(Ints(), as_lanes_of<QuadInput>(inputs),
                                                as_lanes_of<int8_t>(weights), as_sums(sums)));
  }
}

template <Core Kind, int Height, int Width>
HWY_INLINE void accumulate(Tile<Height, Width>& tile, const GemmTask& task, int64_t first) {
  const float* weights = task.weights;
  Pixels table = task.inputs + first;
  for (int64_t segment = 0; segment < task.segments; ++segment, table += task.pixels) {
    std::array<const std::byte*, Height> inputs;
    unroll<Height>([&](auto p) HWY_ATTR { inputs[p] = table[p]; });

    for (int64_t k = task.depth.begin; k < task.depth.end; ++k, weights += Width * kLanes) {
      std::array<Vector, Width> row;
      unroll<Width>([&](auto v) HWY_ATTR { row[v] = load(weights + v * kLanes); });
      unroll<Height>([&](auto p) HWY_ATTR {
        float word = 0;
        hwy::CopyBytes<kWordBytes>(inputs[p] + k * kWordBytes, &word);
        unroll<Width>([&](auto v) HWY_ATTR {
          tile.at(p, v) = multiply_add<Kind>(splat(word), row[v], tile.at(p, v));
        });
      });
    }
  }
}

template <Core Kind, int Height, int Width>
HWY_INLINE void multiply_tile(const GemmTask& task, Place place) {
  Tile<Height, Width> tile;
  if (task.bias != nullptr) {
    tile.fill([&](int /*pixel*/, int v) HWY_ATTR { return load(task.bias + v * kLanes); });
  } else {
    tile.fill([&](int p, int v) HWY_ATTR {
      return WordFormat::read(task.partial[place.pixel + p], task.partial_channel + v * kLanes,
                              Whole());
    });
  }
  accumulate<Kind>(tile, task, place.pixel);
  Height + 1 >= tile_pixels(Width) ? tile.finish(task.store, place)
                                   : tile.finish_rarely(task.store, place);
}

template <Core Kind, int Width>
HWY_FLATTEN HWY_NOINLINE void multiply_panel(const GemmTask& task) {
  const int64_t last_lanes = task.channels.size() - (Width - 1) * kLanes;

  // Each tile fetches its share of the upcoming weights, which hides the trip to memory.
  const auto upcoming = static_cast<int64_t>(task.upcoming.size());
  const int64_t share = ceil_div(upcoming, task.pixels);
  int64_t fetched = 0;

  for_each_pixel_tile<tile_pixels(Width)>(task.pixels, [&](auto height, int64_t first) HWY_ATTR {
    for (; fetched < std::min((first + height) * share, upcoming); fetched += kLineFloats) {
      __builtin_prefetch(&task.upcoming[fetched], 0, 2);
    }
    multiply_tile<Kind, height, Width>(task, {first, task.channels.begin, last_lanes});
  });
}

template <Core Kind>
HWY_INLINE void multiply(const GemmTask& task) {
  const int64_t vectors = ceil_div(task.channels.size(), kLanes);
  unroll<kMaxPanelVectors>([&](auto v) HWY_ATTR {
    if (vectors == v + 1) multiply_panel<Kind, v + 1>(task);
  });
}

}  // namespace

// A target with a dot product is compiled for that alone.
void gemm(const GemmTask& task) {
  if constexpr (kHasQuads) {
    multiply<Core::quads>(task);
  } else {
    task.core == Core::floats ? multiply<Core::floats>(task) : multiply<Core::pairs>(task);
  }
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
