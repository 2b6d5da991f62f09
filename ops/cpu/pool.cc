// The methods of Pool, and of a Reduce over the spatial axes, which is global pooling.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "graph/geometry.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/cpu/window.h"

namespace inlay::ops::cpu {
namespace {

// Bounds the tables of a chunk, and with them the window.
constexpr int64_t kChunkTaps = 2 << 10;
constexpr int64_t kMaxWindowTaps = 1 << 20;

constexpr double kReadCycles = 0.25;  // For each float.

// How many of an output's taps count towards an average.
int64_t counted_taps(const graph::Axis& axis, int64_t output, bool count_padding) {
  const Range counted =
      count_padding ? Range{-axis.begin, axis.input + axis.end} : Range{0, axis.input};
  const Lattice taps = {input_position(axis, output), axis.dilation};
  return std::max<int64_t>(taps.within(counted).within({0, axis.kernel}).size(), 0);
}

class PoolKernel {
 public:
  PoolKernel(const Kernels& kernels, const Request& request, const graph::Geometry& geometry)
      : kernels_(&kernels),
        geometry_(geometry),
        epilogue_(request, Epilogue::spatial(request)),
        axes_(Epilogue::spatial(request).axes),
        taps_(geometry.y.kernel * geometry.x.kernel),
        chunk_pixels_(std::min(ceil_div(kChunkTaps, taps_), kMaxChunkPixels)),
        table_(scratch_.reserve<const float*>(taps_ * chunk_pixels_)) {
    const auto& op = std::get<graph::Pool>(request.node().op);
    average_ = op.kind == graph::Pool::Kind::average;
    count_padding_ = op.count_padding;
    padding_.assign(request.graph.sizes(request.node().output)[1],
                    average_ ? 0 : -std::numeric_limits<float>::infinity());
    if (average_) weights_ = scratch_.reserve<float>(taps_ * chunk_pixels_);
  }

  Proposal propose(const Request& request) const {
    const graph::Node& node = request.node();
    Proposal proposal =
        epilogue_.propose(*kernels_, {node.inputs[0], Epilogue::spatial(request).order});
    proposal.reason = "vectors run across channels";
    proposal.cycles += kReadCycles * static_cast<double>(taps_) *
                       static_cast<double>(element_count(request.graph.sizes(node.output)));
    proposal.scratch_bytes = scratch_.bytes();
    proposal.kernel = *this;
    share_out(proposal, {request.threads});
    return proposal;
  }

  void operator()(const Call& call) const {
    const Image image = Image::of(call.inputs[0], axes_);
    const PaddedImage input = {image, geometry_, padding_.data()};
    const Sink sink = epilogue_.sink(call);
    for_each_chunk(call.box, {chunk_pixels_}, [&](const Box& chunk) {
      input.point_at_taps(chunk, table_.in(call.scratch));
      kernels_->gather({.inputs = table_.in(call.scratch),
                        .pixels = chunk.pixels(),
                        .taps = taps_,
                        .weights = average_ ? weigh(chunk, weights_.in(call.scratch)) : nullptr,
                        .channels = chunk.channels,
                        .store = ChunkStore(sink, chunk).from()});
    });
  }

 private:
  const float* weigh(const Box& chunk, float* weights) const {
    float* next = weights;
    for_each_row(chunk.rows, geometry_.y.output, [&](int64_t /*n*/, int64_t y, int64_t /*index*/) {
      const int64_t rows = counted_taps(geometry_.y, y, count_padding_);
      for (int64_t x = chunk.columns.begin; x < chunk.columns.end; ++x) {
        const int64_t counted = rows * counted_taps(geometry_.x, x, count_padding_);
        *next++ = 1 / static_cast<float>(std::max<int64_t>(counted, 1));
      }
    });
    for (int64_t tap = 1; tap < taps_; ++tap) next = std::copy_n(weights, chunk.pixels(), next);
    return weights;
  }

  const Kernels* kernels_;
  graph::Geometry geometry_;
  Epilogue epilogue_;
  Axes axes_;
  int64_t taps_;
  int64_t chunk_pixels_;
  bool average_;
  bool count_padding_;
  std::vector<float> padding_;
  ScratchLayout scratch_;
  Region<const float*> table_;
  Region<float> weights_;
};

bool reduces_spatial_axes(const graph::Reduce& op, size_t rank) {
  return (rank == 3 || rank == 4) && op.axes.size() == rank - 2 &&
         std::ranges::all_of(op.axes,
                             [&](int64_t axis) { return graph::resolve_axis(axis, rank) >= 2; });
}

}  // namespace

Answer propose_pool(const Kernels& kernels, const Request& request) {
  const graph::Geometry geometry = graph::geometry_of(request.graph, request.node());
  if (geometry.y.kernel * geometry.x.kernel > kMaxWindowTaps) {
    return Decline{fmt::format("the window has more than {} taps", kMaxWindowTaps)};
  }
  return PoolKernel(kernels, request, geometry).propose(request);
}

Answer propose_global_pool(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const auto& op = std::get<graph::Reduce>(node.op);
  const Sizes sizes = request.graph.sizes(node.inputs[0]);
  if (op.kind == graph::Reduce::Kind::max) return Decline{"it only adds"};
  if (!reduces_spatial_axes(op, sizes.size())) return Decline{"the axes are not the spatial ones"};

  const Axes axes = Axes::spatial(sizes.size());
  const int64_t height = axes.height(sizes);
  const int64_t width = sizes.back();
  const float scale =
      op.kind == graph::Reduce::Kind::mean ? 1 / static_cast<float>(height * width) : 1;
  ScratchLayout scratch;
  const Region<float> row_sums = scratch.reserve<float>(sizes[1] + kMaxTileWidth);
  const Region<float> sums = scratch.reserve<float>(sizes[1] + kMaxTileWidth);

  const size_t rank = request.graph.sizes(node.output).size();
  const Epilogue epilogue(request, {channels_last(rank), {.image = 0, .channel = 1}});
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], channels_last(sizes.size())});
  proposal.reason = "vectors run across channels";
  proposal.cycles += kReadCycles * static_cast<double>(element_count(sizes));
  proposal.scratch_bytes = scratch.bytes();
  share_out(proposal, {request.threads});

  proposal.kernel = [=, &kernels](const Call& call) {
    const Image input = Image::of(call.inputs[0], axes);
    const Range channels = call.box.channels;
    float* row = row_sums.in(call.scratch);
    float* total = sums.in(call.scratch) + channels.begin;
    for (int64_t n = call.box.rows.begin; n < call.box.rows.end; ++n) {
      // Each row is summed apart, so that rounding errors grow with a side and not with the area.
      std::fill_n(total, channels.size(), 0.0F);
      for (int64_t y = 0; y < height; ++y) {
        std::fill_n(row, channels.size(), 0.0F);
        kernels.sum({input.pixel(n, y, 0) + channels.begin, width, input.pixel_stride,
                     channels.size(), 1, row});
        kernels.sum({row, 1, 0, channels.size(), scale, total});
      }
      pass_through(kernels, {sums.in(call.scratch)}, epilogue.sink(call),
                   {{n, n + 1}, {0, 1}, channels});
    }
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
