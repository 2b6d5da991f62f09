// The method of Resize: each output pixel is one input pixel, or a blend of four.

#include <algorithm>
#include <memory>
#include <vector>

#include "graph/geometry.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"
#include "ops/quantization.h"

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

struct Sampler {
  std::vector<graph::Sample> rows;
  std::vector<graph::Sample> columns;
  int64_t taps;
  Element element;
  std::vector<std::byte> zeros;  // Read by taps of no weight, which must not spread an infinity.

  // Fills in one tap of a chunk's tables. Its two bits choose the low or the high row and column.
  void point_at(int64_t tap, const Image& input, const Box& chunk, const std::byte** pixels,
                float* weights) const {
    const auto pick = [](const graph::Sample& sample, bool high) {
      return high ? std::pair(sample.high, sample.weight)
                  : std::pair(sample.low, 1 - sample.weight);
    };
    for_each_row(chunk.rows, std::ssize(rows), [&](int64_t n, int64_t y, int64_t /*index*/) {
      const auto [from_y, weight_y] = pick(rows[y], tap / 2 == 1);
      const Run row = input.run(n, from_y, {});
      for (int64_t x = chunk.columns.begin; x < chunk.columns.end; ++x) {
        const auto [from_x, weight_x] = pick(columns[x], tap % 2 == 1);
        const float weight = weight_y * weight_x;
        *pixels++ = weight == 0 ? zeros.data() : row.data + from_x * row.pixel_stride;
        if (taps > 1) *weights++ = element.is_byte() ? blend_weight(weight_y, weight_x) : weight;
      }
    });
  }
};

}  // namespace

Answer propose_resize(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  const size_t rank = sizes.size();
  if (rank != 3 && rank != 4) return Decline{"the input is not a batch of 1-D or 2-D maps"};

  // The channels are an axis that stays as it is: axis 1, or the last for a channels-last model.
  const auto samples = [&](int64_t axis) {
    return axis == Axes::kNone ? std::vector<graph::Sample>(1)
                               : graph::resize_samples(request.graph, node, axis);
  };
  const auto keeps = [&](int64_t axis) { return is_identity(samples(axis)); };
  Epilogue::Options output = Epilogue::spatial(request);
  if (!keeps(1)) output = {row_major(rank), Axes::innermost(row_major(rank))};
  const Axes axes = output.axes;
  if (!keeps(axes.image) || !keeps(axes.channel)) return Decline{"it resizes more than two axes"};

  const bool blends = std::get<graph::Resize>(node.op).mode == graph::Resize::Mode::linear;
  const Element element = element_of(request.graph.value(node.inputs[0]).type);
  const auto sampler = std::make_shared<const Sampler>(
      Sampler{samples(axes.y), samples(axes.x), blends ? kBlendTaps : 1, element,
              filled_with(0, element, sizes[axes.channel])});
  ScratchLayout scratch;
  const auto table = scratch.reserve<const std::byte*>(sampler->taps * kMaxChunkPixels);
  const auto weights = scratch.reserve<float>(sampler->taps * kMaxChunkPixels);

  const Epilogue epilogue(request, output);
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], output.order});
  proposal.reason = "vectors run across channels";
  proposal.cycles += kTapCycles * static_cast<double>(sampler->taps * element_count(sizes));
  proposal.scratch_bytes = scratch.bytes();
  proposal.table_bytes += static_cast<int64_t>((sampler->rows.size() + sampler->columns.size()) *
                                               sizeof(graph::Sample));
  share_out(proposal, {request.threads});

  proposal.kernel = [=, &kernels](const Call& call) {
    const Image input = Image::of(call.inputs[0], axes);
    const Sink sink = epilogue.sink(call);
    for_each_chunk(call.box, {kMaxChunkPixels}, [&](const Box& chunk) {
      for (int64_t tap = 0; tap < sampler->taps; ++tap) {
        sampler->point_at(tap, input, chunk, table.in(call.scratch) + tap * chunk.pixels(),
                          weights.in(call.scratch) + tap * chunk.pixels());
      }
      kernels.gather({.kind = blends ? GatherTask::Kind::blend : GatherTask::Kind::maximum,
                      .input = sampler->element,
                      .inputs = table.in(call.scratch),
                      .pixels = chunk.pixels(),
                      .taps = sampler->taps,
                      .weights = weights.in(call.scratch),
                      .channels = chunk.channels,
                      .store = ChunkStore(sink, chunk).from()});
    });
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
