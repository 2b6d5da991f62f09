#include "ops/cpu/convolution.h"

#include <algorithm>
#include <vector>

#include "ops/cpu/gemm.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/window.h"
#include "ops/elements.h"

namespace inlay::ops::cpu {
namespace {

// The most input positions that `outputs` neighbouring positions read.
int64_t longest_span(const graph::Axis& axis, int64_t outputs) {
  return std::max<int64_t>(input_span(axis, {0, std::min(outputs, axis.output)}).size(), 0);
}

std::vector<std::byte> zero_pixel(const Filter& filter) {
  return filled_with(0, filter.input, filter.depth * filter.groups);
}

class TableConvolution final : public Convolution {
 public:
  TableConvolution(const Kernels& kernels, const Layer& layer)
      : geometry_(layer.geometry),
        pixels_(layer.output_pixels()),
        zeros_(zero_pixel(layer.filter)),
        gemm_(kernels, layer.filter, {std::ssize(layer.filter.taps), layer.filter.depth}, pixels_,
              scratch_),
        table_(scratch_.reserve<const std::byte*>(std::ssize(layer.filter.taps) *
                                                  gemm_.chunk_pixels())) {}

  const Matrix& matrix() const override { return gemm_.matrix(); }
  int64_t scratch_bytes() const override { return scratch_.bytes(); }
  double cycles() const override { return gemm_.cycles(pixels_); }

  void run(const Job& job) const override {
    const PaddedImage input = {job.input, geometry_, zeros_.data()};
    const std::byte** table = table_.in(job.scratch);
    for_each_chunk(job.box, {gemm_.chunk_pixels()}, [&](const Box& chunk) {
      input.point_at_taps(chunk, table);
      gemm_.run({table, chunk.pixels(), chunk.channels, ChunkStore(job.sink, chunk).from(),
                 job.weights, job.scratch});
    });
  }

 private:
  graph::Geometry geometry_;
  int64_t pixels_;
  std::vector<std::byte> zeros_;
  ScratchLayout scratch_;
  Gemm gemm_;
  Region<const std::byte*> table_;
};

class PatchConvolution final : public Convolution {
 public:
  PatchConvolution(const Kernels& kernels, const Layer& layer)
      : geometry_(layer.geometry),
        pixels_(layer.output_pixels()),
        input_(layer.filter.input),
        channels_(layer.filter.depth),
        gemm_(kernels, layer.filter, {geometry_.y.kernel, geometry_.x.kernel * channels_}, pixels_,
              scratch_),
        table_(scratch_.reserve<std::byte*>(geometry_.y.kernel * gemm_.chunk_pixels())) {
    const auto& [y, x] = geometry_;
    const int64_t pixels = patch_pixels(y.stride * x.stride * channels_);
    columns_ = std::min({pixels, kPatchColumns, x.output});
    rows_ = std::min(pixels / columns_, y.output);
    patch_elements_ = longest_span(y, rows_) * longest_span(x, columns_) * channels_;
    patch_ = scratch_.reserve<std::byte>(patch_elements_ * size_of(input_.dtype));
  }

  const Matrix& matrix() const override { return gemm_.matrix(); }
  int64_t scratch_bytes() const override { return scratch_.bytes(); }

  double cycles() const override {
    const int64_t copied = ceil_div(pixels_, rows_ * columns_) * patch_elements_;
    return gemm_.cycles(pixels_) + kCopyCycles * static_cast<double>(copied);
  }

  void run(const Job& job) const override {
    for_each_image(job.box, geometry_.y.output, [&](int64_t n, const Box& box) {
      const int64_t across = ceil_div(box.columns.size(), columns_);
      for (int64_t top = box.rows.begin; top < box.rows.end; top += rows_) {
        for (int64_t j = 0; j < across; ++j) {
          const Range rows = box.rows.within({top, top + rows_});
          run_patch(job, n, {rows, box.columns.part(j, across), box.channels});
        }
      }
    });
  }

 private:
  // A patch, less its halo, takes half of a first-level cache.
  static constexpr int64_t kPatchElements = 4 << 10;
  static constexpr int64_t kLargePatchElements = 96 << 10;
  static constexpr int64_t kPatchColumns = 48;
  static constexpr double kCopyCycles = 0.5;  // For each element.

  // Each patch is a pass over the weights. Where that means a trip to memory, as in the first layer
  // of a vision transformer, a patch may take the second-level cache instead.
  int64_t patch_pixels(int64_t pixel_elements) const {
    const int64_t pixels = std::max<int64_t>(kPatchElements / pixel_elements, 1);
    if (gemm_.weights_stay_in_cache()) return pixels;
    return std::max(pixels, std::min(kLargePatchElements / pixel_elements, gemm_.chunk_pixels()));
  }

  // Copies `window` of image `n`, which may reach into the padding. Every image reads as this one.
  Image make_patch(const Job& job, int64_t n, const Box& window) const {
    const Image patch =
        Image::holding(window, /*height=*/0, channels_, input_.dtype, patch_.in(job.scratch));
    const Range rows = window.rows.within({0, geometry_.y.input});
    const Range columns = window.columns.within({0, geometry_.x.input});
    if (rows.size() != window.rows.size() || columns.size() != window.columns.size()) {
      std::fill_n(patch.data, window.pixels() * patch.pixel_stride,
                  static_cast<std::byte>(input_.zero_point));
    }
    for (int64_t y = rows.begin; y < rows.end && !columns.empty(); ++y) {
      copy_pixels(job.input.run(n, y, {columns.begin}), patch.run(n, y, {columns.begin}),
                  columns.size(), channels_, input_.dtype);
    }
    return patch;
  }

  // `box` has the rows of image `n`.
  void run_patch(const Job& job, int64_t n, Box box) const {
    const graph::Axis& y = geometry_.y;
    const graph::Axis& x = geometry_.x;
    const Image patch = make_patch(job, n, {input_span(y, box.rows), input_span(x, box.columns)});
    box.rows = {n * y.output + box.rows.begin, n * y.output + box.rows.end};
    std::byte** table = table_.in(job.scratch);
    for_each_chunk(box, {gemm_.chunk_pixels()}, [&](const Box& chunk) {
      for (int64_t ky = 0; ky < y.kernel; ++ky) {
        const Image window_rows = patch.subsample({ky - y.begin, y.stride}, {-x.begin, x.stride});
        point_at_pixels(window_rows, y.output, chunk, table + ky * chunk.pixels());
      }
      gemm_.run({table, chunk.pixels(), chunk.channels, ChunkStore(job.sink, chunk).from(),
                 job.weights, job.scratch});
    });
  }

  graph::Geometry geometry_;
  int64_t pixels_;
  Element input_;
  int64_t channels_;
  ScratchLayout scratch_;
  Gemm gemm_;
  Region<std::byte*> table_;
  Region<std::byte> patch_;
  int64_t patch_elements_;
  int64_t rows_;  // The most outputs that one patch serves.
  int64_t columns_;
};

class DepthwiseConvolution final : public Convolution {
 public:
  DepthwiseConvolution(const Kernels& kernels, const Layer& layer)
      : kernels_(kernels),
        geometry_(layer.geometry),
        pixels_(layer.output_pixels()),
        zeros_(zero_pixel(layer.filter)),
        matrix_(as_one_group(layer.filter), {.core = Core::floats,
                                             .lanes = kernels.lanes,
                                             .vectors = 1,
                                             .last_vectors = 1,
                                             .input_zero_point = layer.filter.input.zero_point}),
        table_(scratch_.reserve<const std::byte*>(geometry_.y.kernel *
                                                  longest_span(geometry_.x, kMaxChunkPixels))) {}

  const Matrix& matrix() const override { return matrix_; }
  int64_t scratch_bytes() const override { return scratch_.bytes(); }

  double cycles() const override {
    return kTapCycles * static_cast<double>(pixels_) * static_cast<double>(matrix_.words()) /
           static_cast<double>(kernels_.lanes);
  }

  void run(const Job& job) const override {
    const PaddedImage input = {job.input, geometry_, zeros_.data()};
    const std::byte** table = table_.in(job.scratch);
    const Box box = {job.box.rows, job.box.columns, matrix_.snap(job.box.channels)};
    for_each_chunk(box, {kMaxChunkPixels}, [&](const Box& chunk) {
      const ChunkStore store(job.sink, chunk);
      const Range span = input_span(geometry_.x, chunk.columns);
      for_each_row(chunk.rows, geometry_.y.output, [&](int64_t n, int64_t y, int64_t index) {
        for (int64_t ky = 0; ky < geometry_.y.kernel; ++ky) {
          input.point_along_row(n, input_position(geometry_.y, y, ky), {span.begin}, span.size(),
                                table + ky * span.size());
        }
        kernels_.depthwise({.input = matrix_.filter().input.dtype,
                            .inputs = table,
                            .span = span.size(),
                            .pixels = chunk.columns.size(),
                            .kernel_height = geometry_.y.kernel,
                            .kernel_width = geometry_.x.kernel,
                            .stride = geometry_.x.stride,
                            .dilation = geometry_.x.dilation,
                            .weights = reinterpret_cast<const float*>(job.weights),
                            .channels = chunk.channels,
                            .store = store.from(index * chunk.columns.size())});
      });
    });
  }

 private:
  static constexpr double kTapCycles = 0.8;  // For each vector.

  // The channels then lie side by side in panels of one vector, as the kernel reads them.
  static Filter as_one_group(Filter filter) {
    filter.groups = 1;
    return filter;
  }

  const Kernels& kernels_;
  graph::Geometry geometry_;
  int64_t pixels_;
  std::vector<std::byte> zeros_;
  Matrix matrix_;
  ScratchLayout scratch_;
  Region<const std::byte*> table_;
};

}  // namespace

Layer Layer::of(const Request& request) {
  const graph::Node& node = request.node();
  return {graph::geometry_of(request.graph, node), Filter::of(request.graph, node),
          request.graph.sizes(node.output)[0]};
}

std::unique_ptr<Convolution> table_convolution(const Kernels& kernels, const Layer& layer) {
  return std::make_unique<TableConvolution>(kernels, layer);
}

std::unique_ptr<Convolution> patch_convolution(const Kernels& kernels, const Layer& layer) {
  return std::make_unique<PatchConvolution>(kernels, layer);
}

std::unique_ptr<Convolution> depthwise_convolution(const Kernels& kernels, const Layer& layer) {
  return std::make_unique<DepthwiseConvolution>(kernels, layer);
}

}  // namespace inlay::ops::cpu
