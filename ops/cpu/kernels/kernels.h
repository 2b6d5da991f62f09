// The inner loops of the CPU back end, and all that depends on the instruction set.
//
// Each is written once, on Highway, and compiled for every instruction set. They know nothing of
// windows, padding or layouts: a task names its pixels by tables of pointers, and a pixel is a run
// of channels. Each keeps a tile of results in registers and ends in the same epilogue.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ops/box.h"

namespace inlay::ops::cpu {

// No register tile is wider than this, so parameter arrays carry this many floats of slack.
inline constexpr int64_t kMaxTileWidth = 64;

// How many tensors one epilogue may read, such as a gate and a residual.
inline constexpr int kMaxOperands = 2;

// One step of an epilogue, applied to each result `v` before it is stored.
struct Stage {
  enum class Kind : uint8_t {
    // Cheap and common: these are inlined into every tile.
    clamp,       // min(max(v, low), high)
    prelu,       // slope * v where v is negative
    affine,      // slope * v + offset
    hard_swish,  // v * clamp(v / 6 + 1 / 2, 0, 1)
    add,         // v + operand
    multiply,    // v * operand
    // The rest share one function, and so do `add` and `multiply` with `spread`.
    sigmoid,
    silu,
    tanh,
    sqrt,
    floor,
    subtract,       // v - operand
    subtract_from,  // operand - v
    divide,         // v / operand
    divide_into,    // operand / v
  };

  Kind kind = Kind::clamp;
  float low = 0;
  float high = 0;

  // Read from index `channel * step` on. A step of 0 means that all channels are alike.
  std::vector<float> slope;
  std::vector<float> offset;
  int64_t step = 0;

  int operand = 0;      // An index into Store::operands.
  bool spread = false;  // The operand has one number for each pixel, which serves every channel.
};

// Where results go, and what happens to them on the way. Pointers are to each pixel's channel 0.
struct Store {
  float* const* pixels = nullptr;
  std::array<float* const*, kMaxOperands> operands = {};
  std::span<const Stage> stages;
};

// Multiplies pixels by one panel of a packed matrix. A pixel's row of inputs comes in segments,
// one for each tap, so an im2col matrix is only ever a table of pointers.
struct GemmTask {
  const float* const* inputs = nullptr;  // [segment][pixel]
  int64_t pixels = 0;
  int64_t segments = 0;
  Range depth;  // The part of each segment that is read.

  const float* weights = nullptr;  // [segment][depth][channels, rounded up to whole vectors]
  Range channels;

  // Sums start from `bias`, which begins at the first channel, or else from `partial`.
  const float* bias = nullptr;
  float* const* partial = nullptr;  // [pixel]
  int64_t partial_offset = 0;

  Store store;
  std::span<const float> upcoming;  // The next task's weights, to be fetched meanwhile.
};

// Slides a window along one row of pixels, each channel with weights of its own.
struct DepthwiseTask {
  // Pixel p and tap (ky, kx) read `inputs[ky * span + p * stride + kx * dilation]`.
  const float* const* inputs = nullptr;
  int64_t span = 0;
  int64_t pixels = 0;
  int64_t kernel_height = 0;
  int64_t kernel_width = 0;
  int64_t stride = 1;
  int64_t dilation = 1;

  const float* weights = nullptr;  // [channel / lanes][ky][kx][channel % lanes]
  const float* bias = nullptr;
  Range channels;  // Begins at a whole vector.
  Store store;
};

// Combines a few input pixels into each output pixel: pooling, resizing and plain elementwise work.
struct GatherTask {
  const float* const* inputs = nullptr;  // [tap][pixel]
  int64_t pixels = 0;
  int64_t taps = 1;
  const float* weights = nullptr;  // [tap][pixel], for a weighted sum. Without them, the maximum.
  Range channels;
  Store store;
};

// Adds `scale` times the sum of a row of pixels to `sums`, which has a tile's width of slack.
struct SumTask {
  const float* row = nullptr;
  int64_t pixels = 0;
  int64_t pixel_stride = 0;
  int64_t channels = 0;
  float scale = 1;
  float* sums = nullptr;
};

// The kernels as compiled for one instruction set.
struct Kernels {
  std::string_view name;
  int64_t lanes;          // Floats in a vector.
  int64_t panel_vectors;  // The GEMM panel's best width.
  int64_t max_panel_vectors;

  void (*gemm)(const GemmTask&);
  void (*depthwise)(const DepthwiseTask&);
  void (*gather)(const GatherTask&);
  void (*sum)(const SumTask&);
};

// Those that this machine can run, the best first.
std::vector<const Kernels*> available_kernels();

}  // namespace inlay::ops::cpu
