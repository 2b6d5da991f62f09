// How kernels/gemm.cl divides a matrix product, and the estimate by which that is chosen.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ops/opencl/fragments.h"
#include "ops/opencl/target.h"

namespace inlay::ops::opencl {

struct ProductShape {
  int64_t rows = 1;
  int64_t columns = 1;  // In a group.
  int64_t groups = 1;
  int64_t depth = 0;
  int64_t taps = 1;
  DType factors = DType::f32;
  bool gathers = false;  // Whether the input is expected to come an element at a time.
  bool batched = false;  // Whether the weights are computed, and come so too.
  bool row_sums = false;
  int64_t memory_bytes = 0;  // Of all that it reads and writes.
};

// The names are the kernel's.
struct Tile {
  int64_t rows;
  int64_t columns;
  int64_t warps_down;
  int64_t warps_across;
  int64_t slices;
  int64_t chunks;

  Unit unit = Unit::fma;
  int64_t steps = 0;
  int64_t buffers = 0;
  int64_t ahead = 0;
  Grid grid;
};

struct TileChoice {
  Tile tile;
  Verdict verdict;
};

// The fastest that the device has room for, if any.
std::optional<TileChoice> choose_tile(const Target& target, const ProductShape& shape);

}  // namespace inlay::ops::opencl
