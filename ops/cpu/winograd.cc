#include "ops/cpu/winograd.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "ops/cpu/kernels/toom_cook.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/window.h"
#include "ops/cpu/winograd_design.h"

namespace inlay::ops::cpu {
namespace {

using Design = WinogradDesign;

// The tiles that go back to pixels together, on their way through the first-level cache.
constexpr int64_t kPixelFloats = 4 << 10;

// Early weights are [point][panel][depth][width], and then the biases.
void pack_early(const Kernels& kernels, const Matrix& matrix, const Design& design, float* packed) {
  std::vector<float> plain((1 + matrix.filter().rows()) * design.panel);
  for (const Matrix::Panel& panel : matrix.panels()) {
    matrix.pack({&panel, 1}, reinterpret_cast<std::byte*>(plain.data()));
    const int64_t count = design.depth * panel.width;
    std::copy_n(plain.begin(), panel.width, packed + design.weights + panel.channels.begin);
    kernels.filter_to_points({design.y, design.x, count, &plain[panel.width], count,
                              packed + design.depth * panel.channels.begin,
                              design.depth * design.outputs});
  }
}

// In scratch, a chunk's inputs are [point][tile][block], and its products
// [panel][point][tile][width].
class WinogradConvolution final : public Convolution {
 public:
  WinogradConvolution(const Kernels& kernels, const Layer& layer, const Design& design)
      : kernels_(kernels),
        geometry_(layer.geometry),
        design_(design),
        early_(design.timing == Design::Timing::early),
        matrix_(layer.filter, design.format(kernels)),
        zeros_(std::max(design.depth, kMaxTileWidth)),
        input_stride_(Design::spaced(design.chunk * design.block)),
        product_stride_(Design::spaced(design.chunk * design.panel)),
        filter_stride_(early_ ? 0 : Design::spaced(design.block * design.panel)),
        pixel_tiles_(
            std::clamp<int64_t>(kPixelFloats / design.outputs, tile_pixels(), kMaxChunkPixels) /
            tile_pixels()),
        table_(scratch_.reserve<const std::byte*>(design.y.points * span_of(design.chunk))),
        inputs_(scratch_.reserve<float>(design.points * input_stride_)),
        products_(scratch_.reserve<float>(std::ssize(matrix_.panels()) * design.points *
                                          product_stride_)),
        filter_(scratch_.reserve<float>(design.points * filter_stride_)),
        pixels_(scratch_.reserve<float>(pixel_tiles_ * tile_pixels() * design.outputs)) {}

  const Matrix& matrix() const override { return matrix_; }
  int64_t scratch_bytes() const override { return scratch_.bytes(); }
  double cycles() const override { return design_.cycles; }
  Grain grain() const override { return {design_.y.outputs, design_.x.outputs, design_.chunk}; }

  int64_t weight_bytes() const override { return (design_.weights + design_.outputs) * kWordBytes; }

  Packing packing() const override {
    Packing packing = matrix_.packing();
    if (!early_) return packing;
    packing.key.insert(0, fmt::format("winograd {} {} ", design_.y.points, design_.x.points));
    packing.bytes = weight_bytes();
    packing.pack = [&kernels = kernels_, matrix = matrix_, design = design_](std::byte* to) {
      pack_early(kernels, matrix, design, reinterpret_cast<float*>(to));
    };
    return packing;
  }

  void run(const Job& job) const override {
    const Range channels = matrix_.snap(job.box.channels);
    if (job.box.rows.empty() || job.box.columns.empty() || channels.empty()) return;
    int64_t tiles = 0;
    for_each_image(job.box, geometry_.y.output, [&](int64_t /*image*/, const Box& part) {
      tiles += ceil_div(part.rows.size(), design_.y.outputs) *
               ceil_div(part.columns.size(), design_.x.outputs);
    });
    const int64_t chunks = ceil_div(tiles, design_.chunk);
    const int64_t granule = design_.chunk % kTileGranule == 0 ? kTileGranule : 1;
    for (int64_t i = 0; i < chunks; ++i) {
      const Range chunk = Range{0, tiles}.part(i, chunks, granule);
      for (int64_t first = 0; first < design_.depth; first += design_.block) {
        const Range block = {first, std::min(first + design_.block, design_.depth)};
        for_each_in(job.box, chunk, [&](const Row& row) { to_points(job, row, block); });
        multiply(job, chunk.size(), block);
      }
      for_each_in(job.box, chunk, [&](const Row& row) { from_points(job, row, channels); });
    }
  }

 private:
  // Tiles side by side, which may reach beyond the job's box.
  struct Row {
    int64_t image;
    Range rows;  // Of the image, and within the box.
    int64_t column;
    Range tiles;  // In the chunk.
  };

  int64_t tile_pixels() const { return int64_t{design_.y.outputs} * design_.x.outputs; }

  int64_t span_of(int64_t tiles) const {
    return (tiles - 1) * design_.x.outputs + design_.x.points;
  }

  // Visits the tiles of `chunk`, counting along the rows of the box from its corner.
  void for_each_in(const Box& box, Range chunk, const auto& visit) const {
    const int64_t across = ceil_div(box.columns.size(), design_.x.outputs);
    int64_t first = 0;
    for_each_image(box, geometry_.y.output, [&](int64_t image, const Box& part) {
      const int64_t down = ceil_div(part.rows.size(), design_.y.outputs);
      const Range tiles = chunk.within({first, first + down * across});
      for (int64_t tile = tiles.begin; tile < tiles.end;) {
        const auto [row, column] = std::div(tile - first, across);
        const int64_t end = std::min(tile + across - column, tiles.end);
        const int64_t top = part.rows.begin + row * design_.y.outputs;
        visit(Row{image,
                  part.rows.within({top, top + design_.y.outputs}),
                  box.columns.begin + column * design_.x.outputs,
                  {tile - chunk.begin, end - chunk.begin}});
        tile = end;
      }
      first += down * across;
    });
  }

  TileRow points_of(Range tiles, float* data, int64_t point_stride, int64_t tile_stride) const {
    return {design_.y,    design_.x,  tiles.size(), data + tiles.begin * tile_stride,
            point_stride, tile_stride};
  }

  // Where a panel's products begin.
  int64_t products_of(const Matrix::Panel& panel) const {
    return (&panel - matrix_.panels().data()) * design_.points * product_stride_;
  }

  void to_points(const Job& job, const Row& row, Range block) const {
    // What lies beyond the box's footprint may not exist, and would spoil the whole tile.
    graph::Geometry seen = geometry_;
    seen.y.input = std::min(seen.y.input, input_span(seen.y, row.rows).end);
    seen.x.input = std::min(seen.x.input, input_span(seen.x, job.box.columns).end);
    const PaddedImage input = {job.input, seen, reinterpret_cast<const std::byte*>(zeros_.data())};
    const int64_t span = span_of(row.tiles.size());
    const std::byte** table = table_.in(job.scratch);
    for (int y = 0; y < design_.y.points; ++y) {
      input.point_along_row(row.image, input_position(seen.y, row.rows.begin, y),
                            {input_position(seen.x, row.column)}, span, table + y * span);
    }
    kernels_.to_points(
        {table, span, block,
         points_of(row.tiles, inputs_.in(job.scratch), input_stride_, design_.block)});
  }

  // The tables are those of the first point and panel; the others lie at an offset from them.
  void multiply(const Job& job, int64_t tiles, Range block) const {
    PixelTable inputs;
    PixelTable products;
    point_along({job.scratch + inputs_.offset, design_.block * kWordBytes}, tiles, inputs.data());
    point_along({job.scratch + products_.offset, design_.panel * kWordBytes}, tiles,
                products.data());
    GemmTask task = {.inputs = inputs.data(),
                     .pixels = tiles,
                     .segments = 1,
                     .bias = block.begin == 0 ? zeros_.data() : nullptr,
                     .partial = products.data(),
                     .store = {.pixels = products.data()}};
    const auto gemm = [&](int64_t point, const Matrix::Panel& panel, const float* weights,
                          std::span<const float> upcoming) {
      task.depth = {point * input_stride_, point * input_stride_ + block.size()};
      task.partial_channel = products_of(panel) + point * product_stride_;
      task.channels = {task.partial_channel, task.partial_channel + panel.width};
      task.weights = weights;
      if (!design_.resident()) task.upcoming = upcoming;
      kernels_.gemm(task);
    };
    early_ ? multiply_early(job, gemm) : multiply_late(job, block, gemm);
  }

  void multiply_early(const Job& job, const auto& gemm) const {
    const std::span<const Matrix::Panel> panels = matrix_.panels(job.box.channels);
    const auto weights_of = [&](int64_t point, const Matrix::Panel& panel) {
      const int64_t column = point * design_.outputs + panel.channels.begin;
      return std::span(floats(job) + column * design_.depth, panel.width * design_.depth);
    };
    for (int64_t point = 0; point < design_.points; ++point) {
      const int64_t next = point + 1 < design_.points ? point + 1 : 0;
      for (size_t i = 0; i < panels.size(); ++i) {
        gemm(
            point, panels[i], weights_of(point, panels[i]).data(),
            i + 1 < panels.size() ? weights_of(point, panels[i + 1]) : weights_of(next, panels[0]));
      }
    }
  }

  void multiply_late(const Job& job, Range block, const auto& gemm) const {
    const std::span<const Matrix::Panel> panels = matrix_.panels(job.box.channels);
    const auto tap_of = [&](const Matrix::Panel& panel, int64_t first, int64_t tap) {
      return std::span(floats(job) + panel.offset + (1 + tap * design_.depth + first) * panel.width,
                       std::min(design_.block, design_.depth - first) * panel.width);
    };
    const int64_t taps = std::ssize(matrix_.filter().taps);
    const int64_t parts = design_.points / taps;
    float* filter = filter_.in(job.scratch);
    for (size_t i = 0; i < panels.size(); ++i) {
      const Matrix::Panel& panel = panels[i];
      kernels_.filter_to_points({design_.y, design_.x, block.size() * panel.width,
                                 tap_of(panel, block.begin, 0).data(), design_.depth * panel.width,
                                 filter, filter_stride_});

      // Each point's GEMM fetches a part of a tap that comes next.
      const Matrix::Panel& next = panels[(i + 1) % panels.size()];
      const int64_t first = i + 1 < panels.size() ? block.begin : block.end % design_.depth;
      for (int64_t point = 0; point < design_.points; ++point) {
        const std::span<const float> tap = tap_of(next, first, point % taps);
        const size_t part = point / taps < parts ? tap.size() / parts : 0;
        gemm(point, panel, filter + point * filter_stride_, tap.subspan(point / taps * part, part));
      }
    }
  }

  static const float* floats(const Job& job) { return reinterpret_cast<const float*>(job.weights); }

  void from_points(const Job& job, const Row& row, Range channels) const {
    const int64_t top = row.image * geometry_.y.output;
    for (int64_t first = 0; first < row.tiles.size(); first += pixel_tiles_) {
      const int64_t tile = row.tiles.begin + first;
      const Range tiles = row.tiles.within({tile, tile + pixel_tiles_});
      const int64_t left = row.column + first * design_.x.outputs;
      Box box = {{top + row.rows.begin, top + row.rows.end},
                 {left, left + tiles.size() * design_.x.outputs},
                 channels};
      float* pixels = pixels_.in(job.scratch);
      const Image image =
          Image::holding(box, geometry_.y.output, design_.outputs, DType::f32, pixels);
      for (const Matrix::Panel& panel : matrix_.panels(channels)) {
        float* products = products_.in(job.scratch) + products_of(panel);
        const int64_t bias = early_ ? design_.weights + panel.channels.begin : panel.offset;
        kernels_.from_points({points_of(tiles, products, product_stride_, design_.panel),
                              panel.width, floats(job) + bias, pixels + panel.channels.begin,
                              image.row_stride / kWordBytes, design_.outputs});
      }
      box.columns = box.columns.within(job.box.columns);
      pass_through(kernels_, image, {}, job.sink, box);
    }
  }

  const Kernels& kernels_;
  graph::Geometry geometry_;
  Design design_;
  bool early_;
  Matrix matrix_;
  std::vector<float> zeros_;
  int64_t input_stride_;  // These three are from one point to the next.
  int64_t product_stride_;
  int64_t filter_stride_;
  int64_t pixel_tiles_;
  ScratchLayout scratch_;
  Region<const std::byte*> table_;
  Region<float> inputs_;
  Region<float> products_;
  Region<float> filter_;
  Region<float> pixels_;
};

}  // namespace

std::optional<Decline> decline_winograd(const Layer& layer) {
  const auto& [y, x] = layer.geometry;
  if (layer.filter.input.dtype != DType::f32) return Decline{"it only takes f32"};
  if (layer.filter.groups > 1) return Decline{"the channels are in groups"};
  for (const graph::Axis& axis : {y, x}) {
    if (axis.stride > 1) return Decline{"the stride is not 1"};
    if (axis.extent() > axis.kernel) return Decline{"the kernel is dilated"};
    if (axis.kernel >= kMaxPoints) {
      return Decline{fmt::format("the kernel is longer than {}", kMaxPoints - 1)};
    }
  }
  if (x.kernel < 2 || y.kernel < 1) return Decline{"the kernel has one column"};
  return std::nullopt;
}

std::unique_ptr<Convolution> winograd_convolution(const Kernels& kernels, const Layer& layer,
                                                  const Request& request) {
  return std::make_unique<WinogradConvolution>(kernels, layer,
                                               Design::best(kernels, layer, request));
}

std::string describe_winograd(const Convolution& convolution, const graph::Geometry& geometry) {
  const auto [rows, columns, tiles] = convolution.grain();
  const auto& [y, x] = geometry;
  const bool late = convolution.weight_bytes() == convolution.matrix().words() * kWordBytes;
  return fmt::format("a tile of {}x{} outputs takes {} multiplications, not {}{}", rows, columns,
                     (rows + y.kernel - 1) * (columns + x.kernel - 1),
                     rows * columns * y.kernel * x.kernel,
                     late ? "; the filter is transformed as it is used" : "");
}

}  // namespace inlay::ops::cpu
