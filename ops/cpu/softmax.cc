// The method of Softmax. Its axis is made the channels, and each pixel is worked on as f32 in
// scratch, between a pass that reads it and one that applies the epilogue.

#include "ops/cpu/softmax.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"
#include "ops/quantization.h"

namespace inlay::ops::cpu {
namespace {

constexpr int64_t kTileFloats = 4 << 10;  // Stays in the first-level cache.
constexpr double kElementCycles = 1;

// The values are centred, before and after.
void look_up_softmax(const SoftmaxTable& table, std::span<float> values) {
  const float largest = std::ranges::max(values);
  const auto share = [&](float value) {
    return table.shares[static_cast<size_t>(largest - value)];
  };
  int64_t total = 0;
  for (const float value : values) total += share(value);
  for (float& value : values) {
    value = static_cast<float>(table.apply(share(value), total) - table.bounds.zero_point);
  }
}

}  // namespace

PixelFloats exponentiate(const Kernels& kernels, const Image& input, Element element,
                         const Image& terms, int64_t height, const Box& chunk) {
  PixelTable from;
  PixelTable to;
  point_at_pixels(input, height, chunk, from.data());
  point_at_pixels(terms, height, chunk, to.data());
  PixelFloats largest;
  FoldTask task = {.kind = FoldTask::Kind::maximum,
                   .input = element,
                   .inputs = from.data(),
                   .pixels = chunk.pixels(),
                   .channels = chunk.channels.size(),
                   .centres = largest.data(),
                   .terms = to.data(),
                   .results = largest.data()};
  kernels.fold(task);
  for (float& centre : std::span(largest).first(chunk.pixels())) {
    centre = std::max(centre, std::numeric_limits<float>::lowest());
  }

  PixelFloats totals;
  task.kind = FoldTask::Kind::exponentials;
  task.results = totals.data();
  kernels.fold(task);
  return totals;
}

Answer propose_softmax(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  const int64_t axis = graph::resolve_axis(std::get<graph::Softmax>(node.op).axis, sizes.size());
  const Order order = with_innermost(request.orders[node.inputs[0]], axis);
  const Epilogue epilogue(request, Epilogue::Options::of(sizes, order, axis));
  const int64_t channels = sizes[axis];
  const int64_t chunk_pixels = std::clamp<int64_t>(kTileFloats / channels, 1, kMaxChunkPixels);
  ScratchLayout scratch;
  const Region<float> values = scratch.reserve<float>(chunk_pixels * channels);
  const Element element = element_of(request.graph.value(node.inputs[0]).type);
  std::optional<SoftmaxTable> table;
  if (element.is_byte()) table = softmax_table_of(request.graph, node);

  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], order, /*may_overwrite=*/true});
  proposal.reason = table ? "shares come from a table" : "vectors run along the axis";
  proposal.cycles += kElementCycles * static_cast<double>(element_count(sizes));
  proposal.scratch_bytes = scratch.bytes();
  if (epilogue.axes() == Axes::spatial(sizes.size())) proposal.bands.emplace();
  share_out(proposal, {.threads = request.threads, .channel_granule = channels});

  proposal.kernel = [=, &kernels](const Call& call) {
    epilogue.for_each_entry(call, [&](int64_t entry, const Sink& sink, const Box& box) {
      const Image input = epilogue.input(call, entry);
      for_each_chunk(box, {chunk_pixels}, [&](const Box& chunk) {
        const Image tile =
            Image::holding(chunk, sink.height, channels, DType::f32, values.in(call.scratch));
        if (table) {
          pass_through(kernels, input, element, {tile, sink.height}, chunk);
          for (int64_t p = 0; p < chunk.pixels(); ++p) {
            look_up_softmax(*table, std::span(values.in(call.scratch) + p * channels, channels));
          }
          pass_through(kernels, tile, {}, sink, chunk);
          return;
        }
        PixelFloats weights = exponentiate(kernels, input, element, tile, sink.height, chunk);
        for (float& weight : std::span(weights).first(chunk.pixels())) weight = 1 / weight;
        pass_through(kernels, tile, {}, sink, chunk, {.weights = weights.data()});
      });
    });
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
