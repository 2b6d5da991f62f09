// How kernels/gemm.cl divides a matrix product, and the estimate by which that is chosen.

#pragma once

#include <cstdint>
#include <optional>

#include "ops/opencl/backend.h"

namespace inlay::ops::opencl {

inline constexpr int64_t kChunkBytes = 16;

struct ProductShape {
  int64_t rows = 1;
  int64_t columns = 1;  // In a group.
  int64_t groups = 1;
  int64_t depth_bytes = 0;
  int64_t factor_bytes = 4;
  bool tensor_cores = false;
  bool gathers = false;  // Whether the input is expected to come an element at a time.
};

// The names are the kernel's.
struct Tile {
  int64_t rows;
  int64_t columns;
  int64_t warps_down;
  int64_t warps_across;
  int64_t slices;
  int64_t chunks;
  int64_t buffers;

  int64_t steps = 0;
  double cycles = 0;

  int64_t threads() const { return 32 * warps_down * warps_across * slices; }
  int64_t count(const ProductShape& shape) const;
  int64_t local_chunks() const;
};

// The fastest that the device has room for, if any.
std::optional<Tile> choose_tile(const Target& target, const ProductShape& shape);

}  // namespace inlay::ops::opencl
