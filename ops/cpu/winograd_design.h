// The shape and the cost of a Winograd convolution, for one size of tile.

#pragma once

#include <cstdint>

#include "ops/cpu/convolution.h"
#include "ops/cpu/kernels/winograd.h"

namespace inlay::ops::cpu {

// Chunks are multiples of the height of the GEMM's register tile, where they can be.
inline constexpr int64_t kTileGranule = 6;

struct WinogradDesign {
  // When the filter is taken to the points. Early, it has a matrix for each point instead of each
  // tap: 4 times the bytes for 3x3 at 6x6 points. Late, each chunk of tiles does it again, a block
  // at a time. That is faster where a few tiles would otherwise wait for memory.
  enum class Timing : uint8_t { early, late };

  // The cheapest, at the request's price for a byte.
  static WinogradDesign best(const Kernels& kernels, const Layer& layer, const Request& request);

  WinogradDesign(const Kernels& kernels, const Layer& layer, int points_along, Timing timing,
                 bool in_bands);

  Matrix::Format format(const Kernels& kernels) const;

  // Whether the weights stay in a core's own cache from one chunk to the next.
  bool resident() const;

  // The floats from one point to the next, where each has `floats`. It is an odd number of cache
  // lines, so that a tile's points fall into different sets.
  static int64_t spaced(int64_t floats);

  Timing timing;
  TileAxis y;
  TileAxis x;
  int64_t points;
  int64_t depth;
  int64_t outputs;  // Channels, in whole vectors.
  int64_t panel;    // The width of all but the last.
  int64_t chunk;    // The most tiles that are multiplied together.
  int64_t block;    // How much of the depth that takes at a time, in whole vectors.
  int64_t weights;  // Floats, as packed, without the biases.
  double cycles;
};

}  // namespace inlay::ops::cpu
