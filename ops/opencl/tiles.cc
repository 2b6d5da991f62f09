#include "ops/opencl/tiles.h"

#include <algorithm>
#include <array>
#include <bit>

namespace inlay::ops::opencl {
namespace {

// From many outputs with little depth to few with much.
constexpr auto kTiles = std::to_array<Tile>({
    // rows, columns, warps down and across, slices, chunks, buffers
    {128, 128, 2, 4, 1, 8, 3},
    {128, 64, 4, 1, 1, 8, 3},
    {128, 32, 4, 1, 1, 4, 3},
    {128, 16, 4, 1, 1, 8, 3},
    {64, 64, 2, 2, 1, 8, 4},
    {64, 64, 2, 2, 2, 16, 3},
    {32, 64, 1, 4, 2, 16, 3},
    {32, 32, 2, 2, 1, 8, 6},
    {32, 32, 2, 2, 2, 16, 5},
    {32, 32, 1, 1, 8, 32, 3},
    {16, 32, 1, 2, 4, 32, 3},
    {16, 16, 1, 1, 8, 32, 5},
    {16, 16, 1, 1, 1, 8, 2},  // For the smallest devices.
});

// NVIDIA reports 48 KiB, but an array of fixed size may be larger. Every GPU from Ampere on has
// this.
constexpr int64_t kNvidiaLocalBytes = 99 << 10;

// In a single step the compiler knows each element's tap, which makes gathering it much cheaper.
constexpr int64_t kMostGatheredChunks = 24;

// Fits the tile to a depth, which may be less than it was made for.
Tile fitted(Tile tile, const ProductShape& shape, const Target& target) {
  // A deconvolution's phase may have no taps. It then multiplies one step of padding.
  const int64_t chunks = std::max<int64_t>(ceil_div(shape.depth_bytes, kChunkBytes), 1);
  if (target.nvidia) {
    const auto enough = static_cast<int64_t>(std::bit_ceil<uint64_t>(chunks));
    tile.chunks = std::clamp(enough, 2 * tile.slices, tile.chunks);
  }
  if (target.nvidia && shape.gathers && chunks <= kMostGatheredChunks) {
    tile.chunks = round_up(chunks, 2 * tile.slices);
  }
  tile.steps = ceil_div(chunks, tile.chunks);

  // Only asynchronous copies gain from being further ahead.
  tile.buffers = target.nvidia ? std::min(tile.steps, tile.buffers) : 2;
  while (tile.buffers > 2 && tile.local_chunks() * kChunkBytes > kNvidiaLocalBytes) --tile.buffers;
  return tile;
}

// A least-squares fit to the benchmark's layers on an H100, which it predicts to about 11%. A
// compute unit's work adds up over its tiles. Waiting is shared by those that it holds together.
constexpr double kCopyCycles = 0.021;  // For each byte of a row.
constexpr double kGatherCycles = 0.1;
constexpr double kWeightCycles = 0.015;   // For each byte of a column.
constexpr double kMmaCycles = 0.0004;     // For each result and byte of depth.
constexpr double kFmaCycles = 0.0078;     // For each product without tensor cores,
constexpr double kOperandCycles = 0.066;  // and for each factor that a warp reads for them.
constexpr double kSumCycles = 0.12;       // For each slice of each result.
constexpr double kTileCycles = 50;
constexpr double kStepWaitCycles = 200;
constexpr double kTileWaitCycles = 360;
constexpr int64_t kUnitLocalBytes = 228 << 10;
constexpr int64_t kUnitThreads = 2048;

double estimate(const Tile& tile, const ProductShape& shape, const Target& target) {
  const auto real = [](int64_t count) { return static_cast<double>(count); };
  const double bytes = real(tile.steps * tile.chunks * kChunkBytes);
  const double results = real(tile.rows * tile.columns);
  const double operands = real(tile.rows * tile.warps_across + tile.columns * tile.warps_down);
  const double fetch = real(tile.rows) * (shape.gathers ? kGatherCycles : kCopyCycles) +
                       real(tile.columns) * kWeightCycles;
  const double multiply = shape.tensor_cores ? results * kMmaCycles
                                             : (results * kFmaCycles + operands * kOperandCycles) /
                                                   real(shape.factor_bytes);
  const double work =
      bytes * (fetch + multiply) + results * real(tile.slices) * kSumCycles + kTileCycles;
  const double wait = real(tile.steps) * kStepWaitCycles + kTileWaitCycles;

  const int64_t tiles = ceil_div(tile.count(shape), target.device.compute_units);
  const int64_t together = std::min(kUnitLocalBytes / (tile.local_chunks() * kChunkBytes),
                                    kUnitThreads / tile.threads());
  return real(tiles) * work + real(ceil_div(tiles, together)) * wait;
}

}  // namespace

int64_t Tile::count(const ProductShape& shape) const {
  return ceil_div(shape.rows, rows) * ceil_div(shape.columns, columns) * shape.groups;
}

// The factors and then the sums use the same memory. A row of either has a chunk to spare.
int64_t Tile::local_chunks() const {
  return std::max(buffers * (rows + columns) * (chunks + 1), slices * rows * (columns / 4 + 1));
}

std::optional<Tile> choose_tile(const Target& target, const ProductShape& shape) {
  const int64_t local_bytes = target.nvidia ? kNvidiaLocalBytes : target.device.local_bytes;
  std::optional<Tile> best;
  for (const Tile& listed : kTiles) {
    Tile tile = fitted(listed, shape, target);
    if (tile.threads() > target.device.group_threads) continue;
    if (tile.local_chunks() * kChunkBytes > local_bytes) continue;
    tile.cycles = estimate(tile, shape, target);
    if (!best || tile.cycles < best->cycles) best = tile;
  }
  return best;
}

}  // namespace inlay::ops::opencl
