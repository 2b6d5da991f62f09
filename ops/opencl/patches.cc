#include "ops/opencl/patches.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <string>
#include <utility>

namespace inlay::ops::opencl {
namespace {

using Effort = Target::Effort;

// A side of the picture is divided evenly into tiles of at most these sides.
constexpr std::array<int64_t, 12> kSides = {1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 256};

// A tile this many times wider than it is high would mostly be overlap.
constexpr int64_t kMostAspect = 4;

constexpr std::array<int64_t, 3> kThreads = {128, 256, 512};

// A warp's fragments, down and across. These keep its sums within 32 registers.
constexpr std::array<std::pair<int64_t, int64_t>, 6> kJobs = {
    {{1, 1}, {2, 1}, {4, 1}, {1, 2}, {2, 2}, {1, 4}}};

// The fragments of weights that a thread holds, at four registers each.
constexpr int64_t kRingFragments = 10;

// Beyond this, a strip's reads would not stay in registers.
constexpr int64_t kMostStripTaps = 64;

// From an H100's rates. Measuring every block of the benchmark finds tiles up to 10% faster.
constexpr double kCopyCycles = 0.4;  // For each chunk of the input.
constexpr double kGatherCycles = 1.2;
constexpr double kWeightCycles = 0.02;  // For each byte of weights.
constexpr double kReadCycles = 3.5;     // For a fragment's bite of rows or of weights.
constexpr double kMmaCycles = 2;        // For a fragment's bite of products.
constexpr double kFmaCycles = 60;
constexpr double kResultCycles = 25;  // For each fragment.
constexpr double kJobCycles = 15;
constexpr double kTapCycles = 2;  // For a warp's tap of a window.
constexpr double kPartWaitCycles = 500;
constexpr double kRingWaitCycles = 250;
constexpr double kWarpSlowness = 4;  // A warp by itself, against a busy compute unit.

double real(int64_t count) { return static_cast<double>(count); }

std::set<int64_t> sides_for(int64_t size) {
  std::set<int64_t> sides;
  for (const int64_t most : kSides) sides.insert(ceil_div(size, ceil_div(size, most)));
  return sides;
}

Patch::Extent read_by(const Patch::Extent& result, const graph::Axis& axis) {
  return {(result.size - 1) * axis.stride + axis.extent(), result.step * axis.stride,
          result.begin * axis.stride + axis.begin};
}

// Patches take turns at the two ends of local memory.
void lay_out(const BlockShape& shape, int64_t height, int64_t width, BlockTiling& tiling) {
  std::vector<Patch>& patches = tiling.patches;
  patches.assign(shape.layers.size() + 1, {.y = {height, height}, .x = {width, width}});
  int64_t chunks = 0;
  int64_t next_chunks = 0;
  for (size_t i = patches.size(); i-- > 0;) {
    Patch& patch = patches[i];
    patch.chunks = ceil_div(i == 0 ? shape.channels : shape.layers[i - 1].columns, kChunkDepth);
    if (i == shape.layers.size()) continue;
    patch.y = read_by(patches[i + 1].y, shape.layers[i].window.y);
    patch.x = read_by(patches[i + 1].x, shape.layers[i].window.x);
    patch.pitch = patch.chunks | 1;
    chunks = std::max(chunks, patch.pixels() * patch.pitch + next_chunks);
    next_chunks = patch.pixels() * patch.pitch;
  }
  for (size_t i = 1; i < shape.layers.size(); i += 2) {
    patches[i].start = chunks - patches[i].pixels() * patches[i].pitch;
  }
  tiling.grid.local_bytes = chunks * kChunkBytes;
}

// `jobs` for a warp each, that keep the compute unit busy for `cycles` and wait for `wait`.
Effort effort_of(int64_t jobs, int64_t warps, double cycles, double wait) {
  return {real(jobs) * cycles, real(ceil_div(jobs, warps)) * (cycles * kWarpSlowness + wait)};
}

Effort product_effort(const Patch& patch, int64_t warps, Unit unit) {
  const int64_t jobs = ceil_div(patch.pixels(), kFragment * patch.down) *
                       ceil_div(patch.chunks * kChunkDepth, kFragment * patch.across);
  const int64_t fragments = patch.down * patch.across;
  const bool held = patch.ring == patch.bites;
  const double bite = real(patch.down + (held ? 0 : patch.across)) * kReadCycles +
                      real(fragments) * (unit == Unit::fma ? kFmaCycles : kMmaCycles);
  return effort_of(jobs, warps,
                   real(patch.bites) * bite + real(fragments) * kResultCycles + kJobCycles,
                   real(patch.bites - patch.ring) / real(patch.ring) * kRingWaitCycles);
}

Effort window_effort(const Patch& patch, const graph::Geometry& window, int64_t warps) {
  const int64_t threads = 2 * patch.chunks * patch.x.size * ceil_div(patch.y.size, patch.strip);
  const int64_t reads =
      ((patch.strip - 1) * window.y.stride + 2 * window.y.kernel) * window.x.kernel;
  const int64_t taps = patch.strip * window.y.kernel * window.x.kernel;
  return effort_of(
      ceil_div(threads, kWarp), warps,
      real(reads + taps / 2) * kTapCycles + real(patch.strip) * kResultCycles / 2 + kJobCycles, 0);
}

// Sets how a layer shares out its work, to the way that costs least.
Effort share_out(const BlockShape& shape, size_t index, int64_t warps,
                 std::vector<Patch>& patches) {
  const BlockShape::Layer& layer = shape.layers[index];
  Effort least = {std::numeric_limits<double>::infinity()};
  const auto consider = [&](const Patch& patch, const Effort& effort) {
    if (effort.work + effort.wait >= least.work + least.wait) return;
    least = effort;
    patches[index + 1] = patch;
  };

  Patch patch = patches[index + 1];
  const int64_t taps = layer.window.y.kernel * shape.taps_across(index);
  if (!layer.is_product) {
    for (; patch.strip <= std::clamp<int64_t>(kMostStripTaps / taps, 1, patch.y.size);
         ++patch.strip) {
      consider(patch, window_effort(patch, layer.window, warps));
    }
    return least;
  }
  const int64_t chunks = taps * patches[index].chunks;
  patch.bites = ceil_div(chunks, bite_of(shape.unit));
  for (const auto& [down, across] : kJobs) {
    patch.down = down;
    patch.across = across;
    patch.ring = shape.unit == Unit::fma ? 1 : std::min(patch.bites, kRingFragments / across);
    consider(patch, product_effort(patch, warps, shape.unit));
  }
  least.work += real(chunks * kChunkBytes * layer.columns) * kWeightCycles;
  return least;
}

double estimate(const Target& target, const BlockShape& shape, BlockTiling& tiling) {
  const Patch& input = tiling.patches.front();
  Effort total = {
      real(input.pixels() * input.chunks) * (shape.gathers ? kGatherCycles : kCopyCycles),
      kPartWaitCycles};
  for (size_t i = 0; i < shape.layers.size(); ++i) {
    const Effort effort = share_out(shape, i, tiling.grid.threads / kWarp, tiling.patches);
    total.work += effort.work;
    total.wait += effort.wait + kPartWaitCycles;
  }
  return target.cycles_of(tiling.grid, total) + target.memory_cycles(shape.memory_bytes);
}

std::string problem_of(const BlockShape& shape) {
  const graph::Geometry& first = shape.layers.front().window;
  std::string problem =
      fmt::format("block {}x{}x{}x{}{}", shape.images, first.y.input, first.x.input, shape.channels,
                  shape.gathers ? " gathered" : "");
  for (const auto& [window, columns, is_product] : shape.layers) {
    problem += fmt::format(", {} {}x{}/{} {}", is_product ? "product" : "window", window.y.extent(),
                           window.x.extent(), window.x.stride, columns);
  }
  return problem + fmt::format(", {} bytes", shape.memory_bytes);
}

}  // namespace

int64_t BlockShape::taps_across(size_t layer) const {
  return ceil_div(layers[layer].window.x.kernel, layer == 0 ? fold : 1);
}

std::optional<BlockTiling> choose_tiling(const Target& target, const BlockShape& shape) {
  const graph::Geometry& last = shape.layers.back().window;
  std::vector<BlockTiling> tilings;
  std::vector<Variant> variants;
  for (const int64_t height : sides_for(last.y.output)) {
    for (const int64_t width : sides_for(last.x.output)) {
      if (height > width && width < last.x.output) continue;
      if (width > kMostAspect * height && height < last.y.output) continue;
      BlockTiling tiling = {.tiles_down = ceil_div(last.y.output, height),
                            .tiles_across = ceil_div(last.x.output, width)};
      tiling.grid.groups = shape.images * tiling.tiles_down * tiling.tiles_across;
      lay_out(shape, height, width, tiling);
      for (const int64_t threads : kThreads) {
        tiling.grid.threads = threads;
        if (target.groups_together(tiling.grid) == 0) continue;
        variants.push_back({fmt::format("{}x{} pixels, {} warps, {}", height, width,
                                        threads / kWarp, name_of(shape.unit)),
                            estimate(target, shape, tiling)});
        tilings.push_back(tiling);
      }
    }
  }
  if (tilings.empty()) return std::nullopt;
  Verdict verdict = decide(target, problem_of(shape), variants);
  BlockTiling& best = tilings[verdict.index];
  best.verdict = std::move(verdict);
  return std::move(best);
}

}  // namespace inlay::ops::opencl
