// The transforms of Winograd's convolution (toom_cook.h). Between them, each of a tile's points is
// a row of channels, for the GEMM core to multiply.

#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/cpu/kernels/kernels.h"

namespace inlay::ops::cpu {

// Along one axis, a tile gives `outputs` from `points` inputs.
struct TileAxis {
  int points = 1;
  int outputs = 1;

  int taps() const { return points + 1 - outputs; }
};

// Tiles side by side. Point i of tile t begins at `data[i * point_stride + t * tile_stride]`.
struct TileRow {
  TileAxis y;
  TileAxis x;
  int64_t tiles = 0;
  float* data = nullptr;
  int64_t point_stride = 0;
  int64_t tile_stride = 0;
};

// Evaluates `count` filters that lie side by side, in whole vectors.
struct FilterTask {
  TileAxis y;
  TileAxis x;
  int64_t count = 0;
  const float* taps = nullptr;
  int64_t tap_stride = 0;
  float* points = nullptr;
  int64_t point_stride = 0;
};

struct ToPointsTask {
  Pixels inputs = nullptr;  // [y.points][span], of f32
  int64_t span = 0;
  Range channels;
  TileRow to;  // Whole vectors are written.
};

// Whole vectors are read and written.
struct FromPointsTask {
  TileRow from;
  int64_t channels = 0;
  const float* bias = nullptr;
  float* outputs = nullptr;  // [y.outputs][pixel][channel]
  int64_t row_stride = 0;
  int64_t pixel_stride = 0;
};

}  // namespace inlay::ops::cpu
