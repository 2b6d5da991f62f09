#include "ops/cpu/product.h"

#include <algorithm>
#include <utility>

#include "ops/cpu/epilogue.h"

namespace inlay::ops::cpu {
namespace {

constexpr double kPackCycles = 0.4;  // For each element.

// The GEMM needs only a filter's shape, since it is not asked to pack it.
Filter shape_as_filter(Product::Shape shape, DType left) {
  return {.weights = graph::Constant::of<float>({0}, {}),
          .input = {left},
          .columns = std::vector<Filter::Column>(shape.columns),
          .taps = {0},
          .depth = shape.depth};
}

}  // namespace

Axes matrix_axes(size_t rank, bool transposed) {
  const int64_t last = static_cast<int64_t>(rank) - 1;
  Axes axes = {.x = std::max(last - 1, Axes::kNone), .channel = last};
  if (transposed) std::swap(axes.x, axes.channel);
  return axes;
}

Product::Product(const Kernels& kernels, Shape shape, DType left, DType right, Columns columns,
                 ScratchLayout& scratch)
    : kernels_(&kernels),
      shape_(shape),
      right_(right),
      bias_(std::move(columns.bias)),
      gemm_(kernels, shape_as_filter(shape, left), {1, shape.depth}, shape.rows, scratch),
      packed_(scratch.reserve<float>(gemm_.matrix().words())) {
  if (bias_.size() == 1) bias_.resize(shape.columns, float{bias_[0]});
  if (columns.scale.empty()) return;
  scaling_ = {for_lanes({.kind = Stage::Kind::affine, .slope = columns.scale, .offset = {0}},
                        shape.columns)};
}

double Product::cycles(int64_t rows) const {
  return gemm_.cycles(rows) + kPackCycles * static_cast<double>(gemm_.matrix().words());
}

void Product::pack(const Image& right, Range columns, std::byte* scratch) const {
  for (const Matrix::Panel& panel : gemm_.matrix().panels(columns)) {
    pack_panel(right, panel, packed_.in(scratch) + panel.offset);
  }
}

void Product::pack_panel(const Image& right, const Matrix::Panel& panel, float* packed) const {
  // Unused lanes are multiplied too, and what scratch held might be slow to multiply.
  const Range columns = panel.channels;
  std::fill_n(packed, panel.width * (columns.size() < panel.width ? 1 + shape_.depth : 1), 0);
  if (!bias_.empty()) std::copy_n(&bias_[columns.begin], columns.size(), packed);

  const Box whole = {.columns = {0, shape_.depth}, .channels = columns};
  Image rows = Image::holding(whole, 1, panel.width, DType::f32, packed + panel.width);
  rows.origin -= columns.begin * kWordBytes;

  const bool adjacent = right.channel_stride == size_of(right_);
  if (!adjacent) {
    copy_pixels(right.run(0, 0, {}, columns.begin), rows.run(0, 0, {}, columns.begin), shape_.depth,
                columns.size(), DType::f32);
    if (scaling_.empty()) return;
  }
  const Sink sink = {.output = rows, .stages = scaling_};
  for_each_chunk(whole, {kMaxChunkPixels}, [&](const Box& chunk) {
    pass_through(*kernels_, adjacent ? right : rows, {right_}, sink, chunk);
  });
}

void Product::multiply(const Image& left, const Box& chunk, const Sink& sink,
                       std::byte* scratch) const {
  PixelTable rows;
  point_at_pixels(left, 1, chunk, rows.data());
  gemm_.run({rows.data(), chunk.pixels(), chunk.channels, ChunkStore(sink, chunk).from(),
             scratch + packed_.offset, scratch});
}

}  // namespace inlay::ops::cpu
