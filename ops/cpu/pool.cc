// The methods of Pool, and of a Reduce such as global pooling.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <vector>

#include "graph/geometry.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/cpu/window.h"
#include "ops/elements.h"
#include "ops/quantization.h"

namespace inlay::ops::cpu {
namespace {

constexpr int64_t kChunkTaps = 2 << 10;  // Bounds the tables of a chunk.

// An f32 holds the sum of this many bytes exactly. It bounds a window, and a row of a global pool.
constexpr int64_t kMaxSummands = (1 << 24) / 255;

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
        table_(scratch_.reserve<const std::byte*>(taps_ * chunk_pixels_)) {
    const graph::Node& node = request.node();
    const TensorType& type = request.graph.value(node.inputs[0]).type;
    const auto& op = std::get<graph::Pool>(node.op);
    const bool average = op.kind == graph::Pool::Kind::average;
    input_ = element_of(type);
    count_padding_ = op.count_padding;
    padding_ = filled_with(average ? 0 : -std::numeric_limits<float>::infinity(), input_,
                           type.shape[1].size);
    for (int64_t counted = 0; average && counted <= taps_; ++counted) {
      const int64_t divisor = std::max<int64_t>(counted, 1);
      scales_.push_back(type.quantization ? rescale_of(request.graph, node, divisor).scale
                                          : 1 / static_cast<float>(divisor));
    }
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
    proposal.bands.emplace();
    share_out(proposal, {request.threads});
    return proposal;
  }

  void operator()(const Call& call) const {
    const Image image = Image::of(call.inputs[0], axes_);
    const PaddedImage input = {image, geometry_, padding_.data()};
    const Sink sink = epilogue_.sink(call);
    for_each_chunk(call.box, {chunk_pixels_}, [&](const Box& chunk) {
      input.point_at_taps(chunk, table_.in(call.scratch));
      std::array<float, kMaxChunkPixels> weights;
      if (!scales_.empty()) weigh(chunk, weights.data());
      kernels_->gather({.kind = scales_.empty() ? GatherTask::Kind::maximum : GatherTask::Kind::sum,
                        .input = input_,
                        .inputs = table_.in(call.scratch),
                        .pixels = chunk.pixels(),
                        .taps = taps_,
                        .weights = weights.data(),
                        .channels = chunk.channels,
                        .store = ChunkStore(sink, chunk).from()});
    });
  }

 private:
  void weigh(const Box& chunk, float* weights) const {
    for_each_row(chunk.rows, geometry_.y.output, [&](int64_t /*n*/, int64_t y, int64_t /*index*/) {
      const int64_t rows = counted_taps(geometry_.y, y, count_padding_);
      for (int64_t x = chunk.columns.begin; x < chunk.columns.end; ++x) {
        *weights++ = scales_[rows * counted_taps(geometry_.x, x, count_padding_)];
      }
    });
  }

  const Kernels* kernels_;
  graph::Geometry geometry_;
  Epilogue epilogue_;
  Axes axes_;
  int64_t taps_;
  int64_t chunk_pixels_;
  Element input_;
  bool count_padding_;
  std::vector<std::byte> padding_;
  std::vector<float> scales_;  // Of an average, by how many taps count.
  ScratchLayout scratch_;
  Region<const std::byte*> table_;
};

}  // namespace

Answer propose_pool(const Kernels& kernels, const Request& request) {
  const graph::Geometry geometry = graph::geometry_of(request.graph, request.node());
  if (geometry.y.kernel * geometry.x.kernel > kMaxSummands) {
    return Decline{fmt::format("the window has more than {} taps", kMaxSummands)};
  }
  return PoolKernel(kernels, request, geometry).propose(request);
}

Answer propose_global_pool(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const auto& op = std::get<graph::Reduce>(node.op);
  const Sizes sizes = request.graph.sizes(node.inputs[0]);
  if (op.kind == graph::Reduce::Kind::max) return Decline{"it only adds"};

  // The two axes that are kept play the image and the channel.
  Order reduced;
  for (const int64_t axis : op.axes) reduced.push_back(graph::resolve_axis(axis, sizes.size()));
  std::ranges::sort(reduced);
  Order kept;
  std::ranges::set_difference(row_major(sizes.size()), reduced, std::back_inserter(kept));
  if (kept.size() != 2 || reduced.empty() || reduced.size() > 2) {
    return Decline{"it only reduces one or two axes, and keeps two"};
  }
  const Axes axes = {kept[0], reduced.size() == 2 ? reduced[0] : Axes::kNone, reduced.back(),
                     kept[1]};
  Order order = reduced;
  order.insert(order.begin(), axes.image);
  order.push_back(axes.channel);
  const int64_t height = axes.height(sizes);
  const int64_t width = sizes[axes.x];
  const Element element = element_of(request.graph.value(node.inputs[0]).type);
  if (element.is_byte() && width > kMaxSummands) {
    return Decline{fmt::format("the sum of more than {} bytes might not be exact", kMaxSummands)};
  }
  const bool divides = op.kind == graph::Reduce::Kind::mean && !element.is_byte();
  const auto divisor = static_cast<double>(divides ? height * width : 1);
  ScratchLayout scratch;
  const Region<float> sums = scratch.reserve<float>(sizes[axes.channel] + kMaxTileWidth);
  const Region<double> totals = scratch.reserve<double>(sizes[axes.channel]);

  const Epilogue epilogue(
      request, op.keep_axes
                   ? Epilogue::Options{order, {.image = axes.image, .channel = axes.channel}}
                   : Epilogue::Options{row_major(2), {.image = 0, .channel = 1}});
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], order});
  proposal.reason = "vectors run across channels";
  proposal.cycles += kReadCycles * static_cast<double>(element_count(sizes));
  proposal.scratch_bytes = scratch.bytes();
  share_out(proposal, {request.threads});

  proposal.kernel = [=, &kernels](const Call& call) {
    const Image input = Image::of(call.inputs[0], axes);
    const Range channels = call.box.channels;
    float* sum = sums.in(call.scratch) + channels.begin;
    double* total = totals.in(call.scratch);
    for (int64_t n = call.box.rows.begin; n < call.box.rows.end; ++n) {
      std::fill_n(total, channels.size(), 0.0);
      for (int64_t y = 0; y < height; ++y) {
        const Run row = input.run(n, y, {}, channels.begin);
        kernels.sum({element, row.data, width, row.pixel_stride, channels.size(), sum});
        for (int64_t c = 0; c < channels.size(); ++c) total[c] += sum[c];
      }
      for (int64_t c = 0; c < channels.size(); ++c) sum[c] = static_cast<float>(total[c] / divisor);
      pass_through(kernels, {call.scratch + sums.offset}, {}, epilogue.sink(call),
                   {{n, n + 1}, {0, 1}, channels});
    }
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
