// The cache blocking around the GEMM core. Convolutions, deconvolutions and dense layers differ
// only in the tables of pointers that they hand to it.
//
// A chunk of pixels stays in the second-level cache while the panels pass over it, a block of rows
// at a time. So the weights are read strictly in order, once for each chunk, and the block after
// the current one can be fetched ahead.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ops/cpu/kernels/kernels.h"
#include "ops/cpu/matrix.h"
#include "ops/cpu/scratch.h"

namespace inlay::ops::cpu {

class Gemm {
 public:
  // A pixel's inputs are `count` runs of `depth` floats.
  struct Segments {
    int64_t count;
    int64_t depth;
  };

  struct Job {
    const float* const* inputs;  // [segment][pixel]
    int64_t pixels;
    Range channels;
    Store store;
    const float* weights;
    std::byte* scratch;

    // To multiply by part of the matrix, as a deconvolution does for one tap: its first row, and
    // whether to add to what the store's pixels hold rather than to the bias.
    int64_t first_row = 0;
    bool accumulate = false;
  };

  Gemm(const Kernels& kernels, Filter filter, Segments segments, ScratchLayout& scratch);

  const Matrix& matrix() const { return matrix_; }

  // The most pixels in a job.
  int64_t chunk_pixels() const { return chunk_pixels_; }

  // For jobs of `pixels` in all, over every channel.
  double cycles(int64_t pixels) const;

  void run(const Job& job) const;

 private:
  struct Block {
    Range segments;
    Range depth;
  };

  const Kernels& kernels_;
  Matrix matrix_;
  Segments segments_;
  std::vector<Block> blocks_;
  int64_t chunk_pixels_;

  // Where sums wait between blocks. The output will not do: a residual may still lie there.
  Region<float> partial_;
};

}  // namespace inlay::ops::cpu
