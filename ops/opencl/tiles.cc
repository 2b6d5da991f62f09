#include "ops/opencl/tiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace inlay::ops::opencl {
namespace {

// From many outputs with little depth to few with much. Where wgmma can be used it is, which takes
// a multiple of four warps down.
constexpr auto kTiles = std::to_array<Tile>({
    // rows, columns, warps down and across, slices, chunks
    {256, 128, 16, 1, 1, 8}, {128, 256, 8, 2, 1, 8}, {256, 64, 8, 1, 1, 8},  {128, 128, 8, 1, 1, 8},
    {128, 128, 8, 2, 1, 8},  {128, 128, 2, 4, 1, 8}, {128, 64, 8, 1, 1, 8},  {128, 64, 8, 1, 2, 16},
    {128, 64, 4, 1, 1, 8},   {64, 128, 4, 2, 1, 8},  {64, 128, 4, 2, 2, 16}, {128, 32, 8, 1, 1, 8},
    {128, 32, 4, 1, 1, 4},   {128, 16, 4, 1, 1, 8},  {64, 64, 4, 1, 1, 8},   {64, 64, 4, 2, 1, 8},
    {64, 64, 4, 2, 2, 16},   {64, 64, 2, 2, 1, 8},   {64, 64, 2, 2, 2, 16},  {64, 32, 4, 2, 1, 8},
    {64, 32, 4, 1, 4, 16},   {64, 16, 4, 1, 4, 32},  {32, 64, 2, 4, 1, 16},  {32, 64, 1, 4, 4, 32},
    {32, 32, 2, 2, 1, 8},    {32, 32, 2, 2, 2, 16},  {32, 32, 2, 2, 4, 32},  {32, 32, 1, 1, 16, 32},
    {32, 16, 1, 1, 16, 64},  {16, 32, 1, 2, 4, 32},  {16, 32, 1, 1, 16, 64}, {16, 16, 1, 1, 8, 32},
    {16, 16, 1, 1, 16, 64},  {16, 16, 1, 1, 1, 8},  // For the smallest devices.
});

// In a single step the compiler knows each element's tap, which makes gathering it much cheaper.
constexpr int64_t kMostGatheredChunks = 24;

// More steps under way than this gain nothing, and make the code longer.
constexpr int64_t kMostBuffers = 10;

// With fewer, a step's copies have only the one before them in which to arrive.
constexpr int64_t kAmpleBuffers = 3;

// Split products keep two sets of sums, and more than this many would not stay in registers.
constexpr int64_t kMostSplitSums = 32;

// The factors and then the sums use the same memory. A row of sums has two chunks to spare.
void set_buffers(Tile& tile, int64_t buffers) {
  tile.buffers = buffers;
  tile.grid.local_bytes = std::max(buffers * bytes_of_lines(tile.rows + tile.columns, tile.chunks),
                                   tile.slices * tile.rows * (tile.columns * 4 + 2 * kChunkBytes));
}

// As many as leave room for the other work-groups that a compute unit could hold.
void choose_buffers(Tile& tile, const Target& target) {
  const int64_t wanted = std::min(ceil_div(tile.grid.groups, target.device.compute_units),
                                  kUnitThreads / tile.grid.threads);
  set_buffers(tile, std::min(tile.steps, kMostBuffers));
  while (tile.buffers > 2 &&
         target.groups_together(tile.grid) < (tile.buffers > kAmpleBuffers ? wanted : 1)) {
    set_buffers(tile, tile.buffers - 1);
  }
  const bool lags = tile.unit == Unit::wgmma && tile.buffers > kAmpleBuffers;
  tile.ahead = tile.buffers == tile.steps ? tile.buffers : tile.buffers - (lags ? 2 : 1);
}

// Fits the tile to a depth, which may be less than it was made for.
Tile fitted(Tile tile, Unit unit, const ProductShape& shape, const Target& target) {
  // A deconvolution's phase may have no taps. It then multiplies one step of padding.
  const int64_t chunks =
      std::max<int64_t>(ceil_div(shape.depth * size_of(shape.factors), kChunkBytes), 1);
  if (target.nvidia) {
    const auto enough = static_cast<int64_t>(std::bit_ceil<uint64_t>(chunks));
    tile.chunks = std::clamp(enough, 2 * tile.slices, tile.chunks);
  }
  if (target.nvidia && shape.gathers && chunks <= kMostGatheredChunks) {
    tile.chunks = round_up(chunks, 2 * tile.slices);
  }
  tile.steps = ceil_div(chunks, tile.chunks);
  tile.grid = {
      ceil_div(shape.rows, tile.rows) * ceil_div(shape.columns, tile.columns) * shape.groups,
      kWarp * tile.warps_down * tile.warps_across * tile.slices};

  // wgmma would cut an f32 short, where mma.sync is given it rounded.
  const bool by_warp_groups = target.warp_groups && shape.factors != DType::f32 &&
                              !shape.row_sums && tile.warps_down % 4 == 0 && tile.chunks % 8 == 0 &&
                              std::has_single_bit<uint64_t>(tile.chunks);
  tile.unit = by_warp_groups ? Unit::wgmma : unit;

  // Only asynchronous copies gain from being further ahead.
  set_buffers(tile, 2);
  tile.ahead = 1;
  if (target.nvidia) choose_buffers(tile, target);
  return tile;
}

bool is_possible(const Tile& tile, const Target& target) {
  const int64_t sums = tile.rows * tile.columns * tile.slices / tile.grid.threads;
  return target.groups_together(tile.grid) > 0 &&
         (tile.unit != Unit::split || sums <= kMostSplitSums);
}

// From an H100's rates. Measuring every layer of the benchmark finds tiles up to 10% faster.
constexpr double kCopyCycles = 0.021;  // For each byte of a row.
constexpr double kGatherCycles = 0.1;
constexpr double kWeightCycles = 0.015;  // For each byte of a column.
constexpr double kSumCycles = 0.1;       // For each slice of each result.
constexpr double kTileCycles = 50;
constexpr double kStepWaitCycles = 150;
constexpr double kTileWaitCycles = 1200;

// By Unit: for each result and byte of depth, and for each byte that it reads from local memory.
constexpr std::array kProductCycles = {0.0025, 0.0003, 0.0012, 0.0002};
constexpr std::array kOperandCycles = {0.015, 0.005, 0.005, 0.0015};

// Portable kernels have a least-squares fit of their own, since their copies are not asynchronous.
constexpr double kPortableProductCycles = 0.0155;
constexpr double kPortableWarpCycles = 0.048;  // That a warp takes over each of its products.
constexpr double kPortableStepWaitCycles = 1500;

double estimate(const Tile& tile, const ProductShape& shape, const Target& target) {
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const double bytes = real(tile.steps * tile.chunks * kChunkBytes);
  const double results = real(tile.rows * tile.columns);
  const double fetch =
      real(std::min(tile.rows, shape.rows)) * (shape.gathers ? kGatherCycles : kCopyCycles) +
      real(std::min(tile.columns, shape.columns)) * (shape.batched ? kGatherCycles : kWeightCycles);
  const int64_t readers_down = tile.unit == Unit::wgmma ? tile.warps_down / 4 : tile.warps_down;
  const double operands = real(tile.rows * tile.warps_across + tile.columns * readers_down);
  const auto unit = static_cast<size_t>(tile.unit);
  Target::Effort effort = {bytes * fetch + results * real(tile.slices) * kSumCycles + kTileCycles,
                           kTileWaitCycles};
  if (target.nvidia) {
    effort.work += bytes * (results * kProductCycles[unit] + operands * kOperandCycles[unit]);
    effort.wait += real(tile.steps) * kStepWaitCycles;
  } else {
    const double products = bytes * results / real(size_of(shape.factors));
    effort.work += products * kPortableProductCycles;
    effort.wait += real(tile.steps) * kPortableStepWaitCycles +
                   products / real(tile.grid.threads / kWarp) * kPortableWarpCycles;
  }
  return target.cycles_of(tile.grid, effort) + target.memory_cycles(shape.memory_bytes);
}

std::string name_of(const Tile& tile) {
  return fmt::format("{}x{} tiles, {}x{}x{} warps, {}", tile.rows, tile.columns, tile.warps_down,
                     tile.warps_across, tile.slices, name_of(tile.unit));
}

std::string problem_of(const ProductShape& shape, Unit unit) {
  return fmt::format("gemm {}x{}x{}x{} {}, {} taps, {} bytes, {}{}{}{}", shape.groups, shape.rows,
                     shape.columns, shape.depth, to_string(shape.factors), shape.taps,
                     shape.memory_bytes, name_of(unit), shape.gathers ? ", gathered" : "",
                     shape.batched ? ", batched" : "", shape.row_sums ? ", row sums" : "");
}

}  // namespace

std::optional<TileChoice> choose_tile(const Target& target, const ProductShape& shape) {
  std::vector<Unit> units = {usual_unit(target, shape.factors)};
  if (units.front() == Unit::split) units.push_back(Unit::fma);

  std::vector<Tile> tiles;
  std::vector<Variant> variants;
  for (const Unit unit : units) {
    for (const Tile& listed : kTiles) {
      const Tile tile = fitted(listed, unit, shape, target);
      if (!is_possible(tile, target)) continue;
      tiles.push_back(tile);
      variants.push_back({name_of(tile), estimate(tile, shape, target)});
    }
  }
  if (tiles.empty()) return std::nullopt;
  Verdict verdict = decide(target, problem_of(shape, units.front()), variants);
  return TileChoice{tiles[verdict.index], std::move(verdict)};
}

}  // namespace inlay::ops::opencl
