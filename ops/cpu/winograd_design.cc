#include "ops/cpu/winograd_design.h"

#include <algorithm>
#include <cmath>

#include "ops/cpu/kernels/toom_cook.h"
#include "ops/cpu/tiling.h"

namespace inlay::ops::cpu {
namespace {

using Timing = WinogradDesign::Timing;

// A chunk's points, before and after the GEMM, should stay in a small second-level cache.
constexpr int64_t kChunkFloats = 48 << 10;

// But weights that do not stay there too are read again for each chunk, so it must be long enough
// to repay that.
constexpr int64_t kResidentFloats = 64 << 10;
constexpr int64_t kSharedCacheFloats = 2 << 20;
constexpr int64_t kMinTiles = 12;
constexpr int64_t kCachedWeightTiles = 24;
constexpr int64_t kMaxTiles = 36;

// A late filter's block shares that cache with the inputs' points.
constexpr int64_t kBlockFloats = 112 << 10;

// The GEMM core takes at least this many tiles in a pass, but for a remainder.
constexpr double kShortTiles = 3;

// The cost model, in cycles.
constexpr double kFmaCycles = 0.52;    // For each vector of multiply-adds.
constexpr double kMinRowCycles = 0.6;  // With one vector a panel, loads set the pace instead.
constexpr double kFmaLatency = 4;      // What a row takes at least, however few the tiles.
constexpr double kProductCycles = 2;   // To begin and store a vector of products.
constexpr double kTaskCycles = 50;     // For each call of the GEMM core.
constexpr double kPointCycles = 0.45;  // To transform a vector, for each point along an axis.
constexpr double kFilterCycles = 0.3;  // The same for a late filter's.
constexpr double kPassCycles = 4;      // For a vector's trip through scratch.
constexpr double kCachedCycles = 0.1;  // To fetch a weight from the shared cache,
constexpr double kMemoryCycles = 0.9;  // and from memory.

// Packing a weight and faulting it in takes about 4 cycles, which ten runs should repay.
constexpr double kHoldingCycles = 0.4;

double real(int64_t value) { return static_cast<double>(value); }

TileAxis axis_of(const graph::Axis& axis, int points) {
  if (axis.kernel == 1) return {};
  return {points, points + 1 - static_cast<int>(axis.kernel)};
}

double tile_cycles(const WinogradDesign& design, const Kernels& kernels, int64_t tiles) {
  const double each = real(tiles) / real(ceil_div(tiles, design.chunk));
  const double points = real(design.points);
  const double vectors = real(design.outputs / kernels.lanes);
  const double panels = real(ceil_div(design.outputs, design.panel));
  const double blocks = real(ceil_div(design.depth, design.block));
  const double passes = each < kTileGranule ? std::ceil(each / kShortTiles) : 1;
  const double row =
      std::max({vectors * kFmaCycles, kMinRowCycles, panels * passes * kFmaLatency / each});
  double gemm = points * real(design.depth) * row +
                points * blocks * (vectors * kProductCycles + panels * kTaskCycles / each);
  if (design.timing == Timing::late) {
    gemm += points * real(design.depth) * vectors * kFilterCycles * design.x.points / each;
  }

  const bool cached = design.weights <= kSharedCacheFloats && tiles > 4 * design.chunk;
  const double fetch = design.resident() && tiles > design.chunk ? 0
                       : cached                                  ? kCachedCycles
                                                                 : kMemoryCycles;
  const double weights = real(design.weights) * fetch / each;
  const double transforms = (real(ceil_div(design.depth, kernels.lanes)) + vectors) * points *
                            kPointCycles * (design.y.points + design.x.points) / 2;

  // Fetching ahead hides most of the shorter of the two.
  return std::max(gemm, weights) + std::min(gemm, weights) / 4 + transforms +
         vectors * design.y.outputs * design.x.outputs * kPassCycles;
}

}  // namespace

WinogradDesign::WinogradDesign(const Kernels& kernels, const Layer& layer, int points_along,
                               Timing timing, bool in_bands)
    : timing(timing),
      y(axis_of(layer.geometry.y, points_along)),
      x(axis_of(layer.geometry.x, points_along)),
      points(int64_t{y.points} * x.points),
      depth(layer.filter.depth),
      outputs(round_up(std::ssize(layer.filter.columns), kernels.lanes)),
      panel(outputs <= kernels.max_panel_vectors * kernels.lanes
                ? outputs
                : kernels.panel_vectors * kernels.lanes),
      block(round_up(depth, kernels.lanes)),
      weights((timing == Timing::early ? points * depth : layer.filter.rows()) * outputs) {
  const int64_t across = ceil_div(layer.geometry.x.output, x.outputs);
  const int64_t tiles = layer.images * ceil_div(layer.geometry.y.output, y.outputs) * across;
  const int64_t least = timing == Timing::late || weights > kSharedCacheFloats ? kMaxTiles
                        : resident()                                           ? kMinTiles
                                                                               : kCachedWeightTiles;
  const int64_t fitting = kChunkFloats / (points * (block + outputs));
  chunk = std::min(std::clamp(fitting / kTileGranule * kTileGranule, least, kMaxTiles), tiles);
  // Under a budget, a band is usually one row of tiles.
  if (in_bands) chunk = std::min(chunk, std::max(round_up(across, kTileGranule), kMinTiles));
  if (timing == Timing::late) {
    const int64_t blocks = ceil_div(depth * points * (chunk + panel), kBlockFloats);
    block = std::min(block, round_up(ceil_div(depth, blocks), kLineFloats));
  }
  cycles = real(tiles) * tile_cycles(*this, kernels, tiles) + real(weights) * kHoldingCycles;
}

WinogradDesign WinogradDesign::best(const Kernels& kernels, const Layer& layer,
                                    const Request& request) {
  const auto price = [&](const WinogradDesign& design) {
    const int64_t scratch = design.points * design.chunk * (design.block + design.outputs);
    return design.cycles + request.byte_price * real(kWordBytes * (design.weights + scratch));
  };
  WinogradDesign best(kernels, layer, kMaxPoints, Timing::early, request.in_bands);
  for (const int points : kPointCounts) {
    if (points <= std::max(layer.geometry.y.kernel, layer.geometry.x.kernel)) continue;
    for (const Timing timing : {Timing::early, Timing::late}) {
      const WinogradDesign design(kernels, layer, points, timing, request.in_bands);
      if (price(design) < price(best)) best = design;
    }
  }
  return best;
}

Matrix::Format WinogradDesign::format(const Kernels& kernels) const {
  return {Core::floats, kernels.lanes, panel / kernels.lanes, panel / kernels.lanes};
}

bool WinogradDesign::resident() const { return weights <= kResidentFloats; }

int64_t WinogradDesign::spaced(int64_t floats) {
  return round_up(floats, kLineFloats) | kLineFloats;
}

}  // namespace inlay::ops::cpu
