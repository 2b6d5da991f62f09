// The method of Resize, of a Pad that repeats its input, and of a Slice that crops a picture: each
// output pixel is one input pixel, or a blend of four.

#include <memory>
#include <span>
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

// The samples along a longer axis, such as a waveform's, are worked out as they are needed.
constexpr int64_t kMaxListedSamples = 16 << 10;

// The samples along one axis.
class Samples {
 public:
  Samples(const Request& request, int64_t axis, Element element) : exact_(element.is_byte()) {
    if (axis != Axes::kNone) {
      sampling_ = sampling_of(request.graph, request.node(), axis);
      size_ = request.graph.sizes(request.node().output)[axis];
    }
    for (int64_t i = 0; i < size_ && size_ <= kMaxListedSamples; ++i) list_.push_back(work_out(i));
  }

  int64_t size() const { return size_; }
  int64_t bytes() const { return static_cast<int64_t>(list_.size() * sizeof(graph::Sample)); }
  graph::Sample operator[](int64_t i) const { return list_.empty() ? work_out(i) : list_[i]; }

 private:
  // Where the two inputs are one, it is counted half and half: an infinity times 0 is a NaN.
  graph::Sample work_out(int64_t i) const {
    graph::Sample sample = sampling_(i);
    if (sample.low == sample.high && !exact_) sample.weight = 0.5F;
    return sample;
  }

  bool exact_;
  graph::Sampling sampling_ = [](int64_t /*output*/) { return graph::Sample(); };
  int64_t size_ = 1;
  std::vector<graph::Sample> list_;
};

bool is_kept(const Request& request, int64_t axis) {
  if (axis == Axes::kNone) return true;
  const graph::Sampling sampling = sampling_of(request.graph, request.node(), axis);
  const int64_t size = request.graph.sizes(request.node().output)[axis];
  for (int64_t i = 0; i < size; ++i) {
    if (const graph::Sample sample = sampling(i); sample.low != i || sample.weight != 0)
      return false;
  }
  return true;
}

class Sampler {
 public:
  Sampler(const Request& request, const Axes& axes, Element element)
      : rows_(request, axes.y, element), columns_(request, axes.x, element), element_(element) {}

  int64_t bytes() const { return rows_.bytes() + columns_.bytes(); }

  void point_at_nearest(const Image& input, const Box& chunk, const std::byte** pixels) const {
    for_each_row(chunk.rows, rows_.size(), [&](int64_t n, int64_t y, int64_t /*index*/) {
      const Run row = input.run(n, rows_[y].low, {});
      for (int64_t x = chunk.columns.begin; x < chunk.columns.end; ++x) {
        *pixels++ = row.data + columns_[x].low * row.pixel_stride;
      }
    });
  }

  // Both tables are [tap][pixel].
  void point_at_blends(const Image& input, const Box& chunk, const std::byte** pixels,
                       float* weights) const {
    const int64_t count = chunk.pixels();
    int64_t next = 0;
    for_each_row(chunk.rows, rows_.size(), [&](int64_t n, int64_t row, int64_t /*index*/) {
      const graph::Sample y = rows_[row];
      const Run above = input.run(n, y.low, {});
      const Run below = input.run(n, y.high, {});
      for (int64_t i = chunk.columns.begin; i < chunk.columns.end; ++i) {
        const graph::Sample x = columns_[i];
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
  Samples rows_;
  Samples columns_;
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
  const auto keeps = [&](int64_t axis) { return is_kept(request, axis); };
  Epilogue::Options output = Epilogue::spatial(request);
  if (!keeps(1)) output = {row_major(rank), Axes::innermost(row_major(rank))};
  const Axes axes = output.axes;
  if (!keeps(axes.image) || !keeps(axes.channel)) return Decline{"it changes more than two axes"};

  const auto* resize = std::get_if<graph::Resize>(&node.op);
  const bool blends = resize != nullptr && resize->mode == graph::Resize::Mode::linear;
  const Element element = element_of(request.graph.value(node.inputs[0]).type);
  const auto sampler = std::make_shared<const Sampler>(request, axes, element);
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
