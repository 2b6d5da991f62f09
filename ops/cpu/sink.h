// Where a running kernel's results go: the output, and the epilogue with the tensors that it reads.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ops/cpu/image.h"
#include "ops/cpu/kernels/kernels.h"

namespace inlay::ops::cpu {

// No chunk is larger, so that its tables of pointers can live on the stack.
inline constexpr int64_t kMaxChunkPixels = 256;

using PixelTable = std::array<std::byte*, kMaxChunkPixels>;
using PixelFloats = std::array<float, kMaxChunkPixels>;

struct Sink {
  Image output;
  int64_t height = 1;
  Element element;
  std::span<const LaneStage> stages;
  std::array<Image, kMaxOperands> operands;  // Those in use have data.

  // The pixels on a lattice, as images `rows` high.
  Sink subsample(Lattice y, Lattice x, int64_t rows) const;
};

// Fills `table` with a pointer to each pixel of `chunk`, row by row.
void point_at_pixels(const Image& image, int64_t height, const Box& chunk, std::byte** table);

// A Sink's tables for one chunk.
class ChunkStore {
 public:
  ChunkStore(const Sink& sink, const Box& chunk);

  // For the chunk's pixels from `first` on.
  Store from(int64_t first = 0) const;

 private:
  const Sink& sink_;
  PixelTable pixels_;
  std::array<PixelTable, kMaxOperands> operands_;
};

// `(x - centres[pixel]) * weights[pixel]`. There may be neither, or only weights.
struct PixelScale {
  const float* centres = nullptr;
  const float* weights = nullptr;
};

// Sends a chunk of `input` through the sink's epilogue.
void pass_through(const Kernels& kernels, const Image& input, Element element, const Sink& sink,
                  const Box& chunk, PixelScale scale = {});

}  // namespace inlay::ops::cpu
