// The method of Resize, and of a Pad that repeats its input: each output pixel is one input pixel,
// or a blend of four.

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "graph/geometry.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"
#include "ops/quantization.h"
#include "ops/sources.h"

namespace inlay::ops::cpu {
namespace {

constexpr int64_t kBlendTaps = 4;
constexpr double kTapCycles = 0.2;  // For each float.

bool is_identity(const std::vector<graph::Sample>& samples) {
  int64_t position = 0;
  return std::ranges::all_of(samples, [&](const graph::Sample& sample) {
    return sample.low == position++ && sample.weight == 0;
  });
}

std::vector<graph::Sample> samples_of(const graph::Graph& graph, const graph::Node& node,
                                      int64_t axis) {
  if (axis == Axes::kNone) return std::vector<graph::Sample>(1);
  if (graph::is_any_of<graph::Resize>(node.op)) return graph::resize_samples(graph, node, axis);
  const std::vector<Sizes> sources = sources_of(graph, node);
  std::vector<graph::Sample> samples;
  for (const int64_t source : sources[axis]) samples.push_back({source, source});
  return samples;
}

class Sampler {
 public:
  Sampler(std::vector<graph::Sample> rows, std::vector<graph::Sample> columns, Element element)
      : rows_(std::move(rows)), columns_(std::move(columns)), element_(element) {
    // Where the two inputs are one, it is counted half and half: an infinity times 0 is a NaN.
    for (auto* samples : {&rows_, &columns_}) {
      for (graph::Sample& sample : *samples) {
        if (sample.low == sample.high && !element.is_byte()) sample.weight = 0.5F;
      }
    }
  }

  int64_t bytes() const {
    return static_cast<int64_t>((rows_.size() + columns_.size()) * sizeof(graph::Sample));
  }

  void point_at_nearest(const Image& input, const Box& chunk, const std::byte** pixels) const {
    for_each_row(chunk.rows, std::ssize(rows_), [&](int64_t n, int64_t y, int64_t /*index*/) {
      const Run row = input.run(n, rows_[y].low, {});
      for (const graph::Sample& x : columns_of(chunk))
        *pixels++ = row.data + x.low * row.pixel_stride;
    });
  }

  // Both tables are [tap][pixel].
  void point_at_blends(const Image& input, const Box& chunk, const std::byte** pixels,
                       float* weights) const {
    const int64_t count = chunk.pixels();
    int64_t next = 0;
    for_each_row(chunk.rows, std::ssize(rows_), [&](int64_t n, int64_t row, int64_t /*index*/) {
      const graph::Sample y = rows_[row];
      const Run above = input.run(n, y.low, {});
      const Run below = input.run(n, y.high, {});
      for (const graph::Sample x : columns_of(chunk)) {
        const auto set = [&](int64_t tap, const Run& from, int64_t column, float weight) {
          pixels[tap * count + next] = from.data + column * from.pixel_stride;
          weights[tap * count + next] = weight;
        };
        set(0, above, x.low, (1 - y.weight) * (1 - x.weight));
        set(1, above, x.high, (1 - y.weight) * x.weight);
        set(2, below, x.low, y.weight * (1 - x.weight));
        set(3, below, x.high, y.weight * x.weight);
        ++next;
      }
    });
    if (!element_.is_byte()) return;
    for (float& weight : std::span(weights, kBlendTaps * count)) weight = blend_weight(weight, 1);
  }

 private:
  std::span<const graph::Sample> columns_of(const Box& chunk) const {
    return std::span(columns_).subspan(chunk.columns.begin, chunk.columns.size());
  }

  std::vector<graph::Sample> rows_;
  std::vector<graph::Sample> columns_;
  Element element_;
};

}  // namespace

Answer propose_resize(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  const size_t rank = sizes.size();
  if (rank != 3 && rank != 4) return Decline{"the input is not a batch of 1-D or 2-D maps"};
  const auto* pad = std::get_if<graph::Pad>(&node.op);
  if (pad != nullptr && pad->mode == graph::Pad::Mode::constant) {
    return Decline{"it does not pad with a constant"};
  }

  // The channels are an axis that stays as it is: axis 1, or the last for a channels-last model.
  const auto samples = [&](int64_t axis) { return samples_of(request.graph, node, axis); };
  const auto keeps = [&](int64_t axis) { return is_identity(samples(axis)); };
  Epilogue::Options output = Epilogue::spatial(request);
  if (!keeps(1)) output = {row_major(rank), Axes::innermost(row_major(rank))};
  const Axes axes = output.axes;
  if (!keeps(axes.image) || !keeps(axes.channel)) return Decline{"it changes more than two axes"};

  const bool blends =
      pad == nullptr && std::get<graph::Resize>(node.op).mode == graph::Resize::Mode::linear;
  const Element element = element_of(request.graph.value(node.inputs[0]).type);
  const auto sampler = std::make_shared<const Sampler>(samples(axes.y), samples(axes.x), element);
  const int64_t taps = blends ? kBlendTaps : 1;
  ScratchLayout scratch;
  const auto table = scratch.reserve<const std::byte*>(taps * kMaxChunkPixels);
  const auto weights = scratch.reserve<float>(blends ? taps * kMaxChunkPixels : 0);

  const Epilogue epilogue(request, output);
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], output.order});
  proposal.reason = "vectors run across channels";
  proposal.cycles += kTapCycles * static_cast<double>(taps * element_count(sizes));
  proposal.scratch_bytes = scratch.bytes();
  proposal.table_bytes += sampler->bytes();
  proposal.bands = bands_for(axes, rank);
  share_out(proposal, {request.threads});

  proposal.kernel = [=, &kernels](const Call& call) {
    const Image input = Image::of(call.inputs[0], axes);
    const Sink sink = epilogue.sink(call);
    for_each_chunk(call.box, {kMaxChunkPixels}, [&](const Box& chunk) {
      if (blends) {
        sampler->point_at_blends(input, chunk, table.in(call.scratch), weights.in(call.scratch));
      } else {
        sampler->point_at_nearest(input, chunk, table.in(call.scratch));
      }
      kernels.gather({.kind = blends ? GatherTask::Kind::blend : GatherTask::Kind::maximum,
                      .input = element,
                      .inputs = table.in(call.scratch),
                      .pixels = chunk.pixels(),
                      .taps = taps,
                      .weights = weights.in(call.scratch),
                      .channels = chunk.channels,
                      .store = ChunkStore(sink, chunk).from()});
    });
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
