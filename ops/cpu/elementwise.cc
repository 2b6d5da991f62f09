// Steps that only move elements: a chain of elementwise nodes with no layer before it to fuse into,
// and a copy between layouts.

#include <algorithm>
#include <optional>
#include <utility>

#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"
#include "ops/fallback.h"

namespace inlay::ops::cpu {
namespace {

// For each float.
constexpr double kReadCycles = 0.25;
constexpr double kCopyCycles = 0.4;
constexpr double kTransposeCycles = 1.2;

// For a copy, x is the axis that is innermost on the one side and the channel on the other, so that
// both sides are walked along cache lines.
std::pair<Axes, Batch> copy_axes(const Sizes& sizes, const Order& from, Order to) {
  const size_t rank = sizes.size();
  const std::optional<Axes> picture = Axes::of_picture(sizes, to);
  const auto is = [&](const Order& a, const Order& b) { return same_layout(sizes, a, b); };
  if (picture && (is(from, row_major(rank)) || is(from, channels_last(rank))))
    return {*picture, {}};
  if (Axes::of_picture(sizes, from) == Axes::spatial(rank) && is(to, row_major(rank))) {
    return {Axes::planar(rank), {}};
  }
  if (!to.empty() && from.back() != to.back()) {
    std::erase(to, from.back());
    to.insert(to.end() - 1, from.back());
  }
  return {Axes::innermost(to), Batch::beyond_image(sizes, to)};
}

// The source's own order will do, unless a list of constants runs along an axis: that one has to
// be the innermost.
Order order_for(const Request& request, const Order& source) {
  const graph::Node& node = request.node();
  const auto* requantize = std::get_if<graph::Requantize>(&node.op);
  const auto* binary = std::get_if<graph::Binary>(&node.op);
  const auto& quantization = request.graph.value(node.inputs[0]).type.quantization;
  Sizes axes;
  if (requantize != nullptr && !source.empty()) {
    axes = {graph::resolve_axis(requantize->axis, source.size())};
  } else if (quantization && quantization->scales.size() > 1) {
    axes = {graph::resolve_axis(quantization->axis, source.size())};
  } else if (binary != nullptr && binary->kind == graph::Binary::Kind::prelu) {
    Sizes slopes = request.graph.sizes(node.inputs[1]);
    slopes.insert(slopes.begin(), source.size() - slopes.size(), 1);
    axes = significant_axes(slopes, source);
  }
  return axes.size() == 1 ? with_innermost(source, axes[0]) : source;
}

}  // namespace

Answer propose_elementwise(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  const auto source = std::ranges::find_if(node.inputs, [&](graph::ValueId input) {
    return request.graph.sizes(input) == sizes && request.graph.constant(input) == nullptr;
  });
  if (source == node.inputs.end()) return Decline{"no computed operand has the result's shape"};

  const Order order = order_for(request, request.orders[*source]);
  Epilogue::Options options = Epilogue::Options::of(sizes, order);
  options.source = *source;
  const Epilogue epilogue(request, options);
  if (epilogue.nodes() == 0)
    return Decline{"no stage takes these types, or constants along this axis"};

  Proposal proposal = epilogue.propose(kernels, {*source, order, /*may_overwrite=*/true});
  proposal.reason = "one pass over memory for the whole chain";
  proposal.cycles += kReadCycles * static_cast<double>(element_count(sizes));
  proposal.bands = bands_for(epilogue.axes(), sizes.size());
  share_out(proposal, {request.threads});
  const Element element = element_of(request.graph.value(*source).type);
  proposal.kernel = [=, &kernels](const Call& call) {
    epilogue.for_each_entry(call, [&](int64_t entry, const Sink& sink, const Box& box) {
      const Image input = epilogue.input(call, entry);
      for_each_chunk(box, {kMaxChunkPixels},
                     [&](const Box& chunk) { pass_through(kernels, input, element, sink, chunk); });
    });
  };
  return proposal;
}

Proposal propose_copy(const TensorType& type, const Order& from, const Order& to, int threads) {
  const Sizes sizes = to_sizes(type.shape);
  const Order source = significant_axes(sizes, from);
  const Order target = significant_axes(sizes, to);
  const int64_t count = element_count(sizes);
  if (count == 0) return reference_copy(type, to);

  const auto [axes, batch] = copy_axes(sizes, source, target);
  Proposal proposal = {
      .cycles = (source == target ? kCopyCycles : kTransposeCycles) * static_cast<double>(count),
      .output_order = to,
      .tiling = {batch.whole(axes.whole(sizes))},
      .bands = bands_for(axes, sizes.size()),
  };
  share_out(proposal, {threads});
  proposal.kernel = [axes = axes, batch = batch, height = axes.height(sizes),
                     rows = axes.whole(sizes).rows.size()](const Call& call) {
    for_each_image(call.box, rows, [&](int64_t entry, const Box& box) {
      const Image input = batch.image(call.inputs[0], axes, entry);
      const Image output = batch.image(call.output, axes, entry);
      for_each_row(box.rows, height, [&](int64_t n, int64_t y, int64_t /*index*/) {
        copy_pixels(input.run(n, y, {box.columns.begin}, box.channels.begin),
                    output.run(n, y, {box.columns.begin}, box.channels.begin), box.columns.size(),
                    box.channels.size(), call.output.dtype);
      });
    });
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
