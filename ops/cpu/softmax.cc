// The method of Softmax. Its axis is made the channels, and each pixel is worked on as f32 in
// scratch, between a pass that reads it and one that applies the epilogue.

#include <algorithm>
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
constexpr double kElementCycles = 3;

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

Answer propose_softmax(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  const int64_t axis = graph::resolve_axis(std::get<graph::Softmax>(node.op).axis, sizes.size());
  const Order order = with_innermost(request.orders[node.inputs[0]], axis);
  const Order significant = with_innermost(significant_axes(sizes, order), axis);
  if (significant.size() > Axes::kMost) return Decline{"the input has more than four axes"};

  const bool of_pixels = axis == 1 && Axes::of_picture(sizes, order) == Axes::spatial(sizes.size());
  const Axes axes = of_pixels ? Axes::spatial(sizes.size()) : Axes::innermost(significant);
  const int64_t channels = sizes[axis];
  const int64_t chunk_pixels = std::clamp<int64_t>(kTileFloats / channels, 1, kMaxChunkPixels);
  ScratchLayout scratch;
  const Region<float> values = scratch.reserve<float>(chunk_pixels * channels);
  const Element element = element_of(request.graph.value(node.inputs[0]).type);
  std::optional<SoftmaxTable> table;
  if (element.is_byte()) table = softmax_table_of(request.graph, node);

  const Epilogue epilogue(request, {order, axes});
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], order, /*may_overwrite=*/true});
  proposal.reason = table ? "shares come from a table" : "vectors run along the axis";
  proposal.cycles += kElementCycles * static_cast<double>(element_count(sizes));
  proposal.scratch_bytes = scratch.bytes();
  if (of_pixels) proposal.bands.emplace();
  share_out(proposal, {.threads = request.threads, .channel_granule = channels});

  proposal.kernel = [=, &kernels](const Call& call) {
    const Sink sink = epilogue.sink(call);
    for_each_chunk(call.box, {chunk_pixels}, [&](const Box& chunk) {
      const Image tile =
          Image::holding(chunk, sink.height, channels, DType::f32, values.in(call.scratch));
      pass_through(kernels, Image::of(call.inputs[0], axes), element, {tile, sink.height}, chunk);
      for (int64_t p = 0; p < chunk.pixels(); ++p) {
        const std::span pixel(values.in(call.scratch) + p * channels, channels);
        table ? look_up_softmax(*table, pixel) : kernels.softmax(pixel);
      }
      pass_through(kernels, tile, {}, sink, chunk);
    });
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
