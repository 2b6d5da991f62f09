// The cache blocking around the GEMM core. Convolutions, deconvolutions and dense layers differ
// only in the tables of pointers that they hand to it.
//
// A chunk of pixels stays in the second-level cache while the panels pass over it, a block of rows
// at a time. So the weights are read strictly in order, once for each chunk, and the block after
// the current one can be fetched ahead. Inputs that the core cannot read as they are, such as f16
// or bytes for the `pairs` core, are first widened into scratch, a chunk at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ops/cpu/kernels/kernels.h"
#include "ops/cpu/matrix.h"
#include "ops/cpu/scratch.h"

namespace inlay::ops::cpu {

class Gemm {
 public:
  // A pixel's inputs are `count` runs of `depth` elements.
  struct Segments {
    int64_t count;
    int64_t depth;

    // Each job is for one tap, and adds to what the store's pixels hold rather than to the bias.
    bool tap_by_tap = false;
  };

  struct Job {
    Pixels inputs;  // [segment][pixel]
    int64_t pixels;
    Range channels;
    Store store;
    const std::byte* weights;
    std::byte* scratch;
    int64_t tap = 0;
  };

  // No job will have more than `most_pixels`.
  Gemm(const Kernels& kernels, const Filter& filter, Segments segments, int64_t most_pixels,
       ScratchLayout& scratch);

  const Matrix& matrix() const { return matrix_; }

  // The best number of pixels for a job, and the most.
  int64_t chunk_pixels() const { return chunk_pixels_; }

  // From one job to the next.
  bool weights_stay_in_cache() const;

  // For jobs of `pixels` in all, over every channel.
  double cycles(int64_t pixels) const;

  void run(const Job& job) const;

 private:
  struct Block {
    Range segments;
    Range depth;
  };

  void cut_into_blocks();

  // For the block at `index`, counting through those of each of `panels`.
  std::span<const float> block_weights(const Job& job, std::span<const Matrix::Panel> panels,
                                       size_t index) const;

  // Says where a block's sums start from and, unless it is the last, where they wait.
  void route_sums(const Matrix::Panel& panel, const Block& block, std::byte* const* partial,
                  GemmTask& task) const;

  const Kernels& kernels_;
  Core core_;
  Segments segments_;
  bool widens_;
  Segments words_;  // The segments as the core reads them.
  Matrix matrix_;
  std::vector<Block> blocks_;
  int64_t chunk_pixels_;

  int64_t widened_stride_ = 0;
  Region<std::byte> widened_;

  // Where sums wait between blocks. The output will not do: a residual may still lie there.
  int64_t partial_stride_ = 0;
  Region<std::byte> partial_;
};

}  // namespace inlay::ops::cpu
