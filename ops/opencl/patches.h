// How a block is cut into tiles, where its patches lie in local memory, and the estimate by which
// that is chosen. kernels/block.cl has the terms.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/geometry.h"
#include "ops/opencl/fragments.h"
#include "ops/opencl/target.h"

namespace inlay::ops::opencl {

inline constexpr int64_t kChunkDepth = 8;  // A block's factors all have two bytes.

struct BlockShape {
  struct Layer {
    graph::Geometry window;
    int64_t columns = 1;  // Output channels, times a deconvolution's phases.
    bool is_product = true;
  };

  int64_t images = 1;
  int64_t channels = 1;  // Of the input.
  int64_t fold = 1;
  bool gathers = false;  // Whether the input is expected to come an element at a time.
  std::vector<Layer> layers;
  Unit unit = Unit::fma;
  int64_t memory_bytes = 0;  // Of all that it reads and writes.

  // The taps along a row of a layer's window, once they are folded.
  int64_t taps_across(size_t layer) const;
};

// The input, or a layer's result.
struct Patch {
  // Along one axis, tile t has the `size` positions from `t * step - begin` on.
  struct Extent {
    int64_t size = 1;
    int64_t step = 1;
    int64_t begin = 0;
  };

  Extent y;
  Extent x;
  int64_t chunks = 1;  // Of a pixel's channels.
  int64_t pitch = 1;
  int64_t start = 0;  // In chunks.

  // How the layer that makes it shares out its work. The names are the kernels'.
  int64_t down = 1;
  int64_t across = 1;
  int64_t bites = 0;
  int64_t ring = 1;
  int64_t strip = 1;

  int64_t pixels() const { return y.size * x.size; }
};

struct BlockTiling {
  std::vector<Patch> patches;  // The last goes to the output.
  int64_t tiles_down = 1;
  int64_t tiles_across = 1;
  Grid grid;
  Verdict verdict;
};

// The fastest that the device has room for, if any.
std::optional<BlockTiling> choose_tiling(const Target& target, const BlockShape& shape);

}  // namespace inlay::ops::opencl
