// A product of two matrices, neither of which is known before the network runs. The right-hand one
// is packed into scratch, and from then on the GEMM takes it for weights.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ops/cpu/gemm.h"
#include "ops/cpu/sink.h"

namespace inlay::ops::cpu {

// A tensor's last two axes. As an Image, a matrix has a pixel for each of its rows.
Axes matrix_axes(size_t rank, bool transposed = false);

class Product {
 public:
  // [rows, depth] by [depth, columns].
  struct Shape {
    int64_t rows;
    int64_t depth;
    int64_t columns;
  };

  // The result is `scale * sum + bias`. Each is empty, or has one entry or one for each column.
  struct Columns {
    std::vector<float> scale;
    std::vector<float> bias;
  };

  // Both matrices are f32 or f16.
  Product(const Kernels& kernels, Shape shape, DType left, DType right, Columns columns,
          ScratchLayout& scratch);

  // The best number of rows to multiply at once, and the most.
  int64_t chunk_rows() const { return gemm_.chunk_pixels(); }

  // Cuts of the columns at multiples of this waste nothing.
  int64_t granule() const { return gemm_.matrix().granule(); }

  double cycles(int64_t rows) const;

  // An f32 matrix may have any strides. In f16, its columns must be adjacent.
  void pack(const Image& right, Range columns, std::byte* scratch) const;

  // Stores the chunk's part of the result, whose rows are its columns and whose columns are its
  // channels. Those have to be packed.
  void multiply(const Image& left, const Box& chunk, const Sink& sink, std::byte* scratch) const;

 private:
  void pack_panel(const Image& right, const Matrix::Panel& panel, float* packed) const;

  const Kernels* kernels_;
  Shape shape_;
  DType right_;
  std::vector<float> bias_;
  std::vector<LaneStage> scaling_;
  Gemm gemm_;
  Region<float> packed_;
};

}  // namespace inlay::ops::cpu
