// The inner loops of the CPU back end, and all that depends on the instruction set.
//
// Each is written once, on Highway, and compiled for every instruction set. They know nothing of
// windows, padding or layouts: a task names its pixels by tables of pointers, and a pixel is a run
// of channels. Each keeps a tile of results in registers and ends in the same epilogue.
// Whatever the tensors hold, a tile holds f32, or int32 sums; ops/stage.h has the conventions.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ops/box.h"
#include "ops/stage.h"

namespace inlay::ops::cpu {

// No register tile is wider than this, so parameter arrays carry this many floats of slack.
inline constexpr int64_t kMaxTileWidth = 64;

// How many tensors one epilogue may read, such as a gate and a residual.
inline constexpr int kMaxOperands = 2;

// A stage with its lists written out: any tile finds a number for each of its lanes.
struct LaneStage : Stage {
  int64_t step = 0;     // Lists are read from `channel * step` on. 0 if all channels are alike.
  bool spread = false;  // The operand has one number for each pixel, which serves every channel.
};

// Pointers to each pixel's channel 0.
using Pixels = const std::byte* const*;

// Where results go, and what happens to them on the way.
struct Store {
  std::byte* const* pixels = nullptr;
  Element element;  // f32 and i32 are both stored as they are.
  std::array<Pixels, kMaxOperands> operands = {};
  std::span<const LaneStage> stages;
};

// What the GEMM multiplies. Every core takes its inputs and weights as 32-bit words.
enum class Core : uint8_t {
  floats,  // One f32 a word.
  pairs,   // Two int16, summed in int32: exact for any bytes, on any instruction set.
  quads,   // Four bytes, by the hardware's dot product. Weights are int8.
};

inline constexpr int64_t kWordBytes = 4;

constexpr int64_t elements_per_word(Core core) { return 1 << static_cast<int>(core); }

// Multiplies pixels by one panel of a packed matrix. A pixel's row of inputs comes in segments,
// one for each tap, so an im2col matrix can be just a table of pointers.
struct GemmTask {
  Core core = Core::floats;
  Pixels inputs = nullptr;  // [segment][pixel]
  int64_t pixels = 0;
  int64_t segments = 0;
  Range depth;  // The words of each segment that are read.

  const float* weights = nullptr;  // [segment][depth][channels, rounded up to whole vectors]
  Range channels;

  // Sums start from `bias`, which begins at the first channel, or else from `partial`.
  const float* bias = nullptr;
  Pixels partial = nullptr;
  int64_t partial_channel = 0;

  Store store;
  std::span<const float> upcoming;  // The next task's weights, to be fetched meanwhile.
};

// Joins each pixel's segments into one row of words, for inputs that a core cannot read as they
// are. `pairs` are centred. `quads` have Kernels::quad_input as their type.
struct WidenTask {
  Core core = Core::floats;
  Element input;
  Pixels inputs = nullptr;  // [segment][pixel]
  int64_t pixels = 0;
  int64_t segments = 0;
  Range depth;  // The elements of each segment that are read.
  std::byte* const* rows = nullptr;
};

// Bytes are multiplied and summed in f32, which is exact up to this many taps.
inline constexpr int64_t kMaxExactTaps = (1 << 24) / (255 * 255);

// Slides a window along one row of pixels, each channel with weights of its own.
struct DepthwiseTask {
  // Pixel p and tap (ky, kx) read `inputs[ky * span + p * stride + kx * dilation]`.
  DType input = DType::f32;  // Bytes are not centred: the bias makes up for their zero point.
  Pixels inputs = nullptr;
  int64_t span = 0;
  int64_t pixels = 0;
  int64_t kernel_height = 0;
  int64_t kernel_width = 0;
  int64_t stride = 1;
  int64_t dilation = 1;

  // For each vector of channels: the bias, then [ky][kx]. With bytes the bias is int32.
  const float* weights = nullptr;
  Range channels;  // Begins at a whole vector.
  Store store;
};

// Combines a few input pixels into each output pixel: pooling, resizing and plain elementwise work.
struct GatherTask {
  enum class Kind : uint8_t {
    maximum,      // Of a single tap, that is a copy.
    sum,          // Times `weights[pixel]`.
    standardize,  // Of a single tap: less `centres[pixel]`, times `weights[pixel]`.
    blend,        // The sum of each tap times `weights[tap][pixel]`.
  };

  Kind kind = Kind::maximum;
  Element input;
  Pixels inputs = nullptr;  // [tap][pixel]
  int64_t pixels = 0;
  int64_t taps = 1;
  const float* weights = nullptr;
  const float* centres = nullptr;
  Range channels;
  Store store;
};

// Reduces the channels of each pixel to one number. Extremes pass a NaN on.
struct FoldTask {
  enum class Kind : uint8_t {
    sum,
    maximum,
    minimum,
    squares,       // The sum of (x - centres[pixel])^2.
    exponentials,  // The sum of exp(x - centres[pixel]), where no x is above its centre.
  };

  Kind kind = Kind::sum;
  Element input;
  Pixels inputs = nullptr;
  int64_t pixels = 0;
  int64_t channels = 0;
  const float* centres = nullptr;
  std::byte* const* terms = nullptr;  // Gets each exponential, as an f32. It may be `inputs`.
  float* results = nullptr;
};

// Sums a row of pixels into `sums`, which has a tile's width of slack.
struct SumTask {
  Element input;
  const std::byte* row = nullptr;
  int64_t pixels = 0;
  int64_t pixel_stride = 0;  // In bytes.
  int64_t channels = 0;
  float* sums = nullptr;
};

// In winograd.h.
struct FilterTask;
struct ToPointsTask;
struct FromPointsTask;

// The kernels as compiled for one instruction set.
struct Kernels {
  std::string_view name;
  int64_t lanes;          // Floats in a vector.
  int64_t panel_vectors;  // The GEMM panel's best width.
  int64_t max_panel_vectors;

  void (*gemm)(const GemmTask&);
  void (*widen)(const WidenTask&);
  void (*depthwise)(const DepthwiseTask&);
  void (*filter_to_points)(const FilterTask&);
  void (*to_points)(const ToPointsTask&);
  void (*from_points)(const FromPointsTask&);
  void (*gather)(const GatherTask&);
  void (*sum)(const SumTask&);
  void (*fold)(const FoldTask&);

  // If there is a dot product for bytes: the inputs that it takes, and the GEMM for `quads`.
  std::optional<DType> quad_input;
  void (*quad_gemm)(const GemmTask&);
};

// Those that this machine can run, the best first.
std::vector<const Kernels*> available_kernels();

}  // namespace inlay::ops::cpu
