// The methods in which a team of threads combines many elements: Reduce, Softmax and Normalize.

#include <algorithm>
#include <bit>
#include <utility>

#include "ops/footprint.h"
#include "ops/opencl/builder.h"
#include "ops/opencl/methods.h"
#include "ops/quantization.h"

namespace inlay::ops::opencl {
namespace {

// Fewer elements for each member would leave a team mostly waiting at its barriers.
constexpr int64_t kLeastShare = 4;

// The local memory of a member: at the most, four lanes of 64 bits.
constexpr int64_t kShareBytes = 32;

// A box of the input, cut into the places that are kept and the span that each combines.
struct Split {
  Split(const Request& request, const Sizes& combined_axes) {
    const graph::ValueId input = request.node().inputs[0];
    const Sizes sizes = request.graph.sizes(input);
    order = request.orders[input];
    kept = Space::in_order(sizes, order);
    spans.assign(kept.sizes.size(), 1);
    for (const int64_t axis : combined_axes) {
      const int64_t position = kept.position_of(graph::resolve_axis(axis, sizes.size()));
      spans[position] = std::exchange(kept.sizes[position], 1);
    }
  }

  // A thread's lanes are neighbours in the span if that includes the innermost axis.
  void launch(Builder builder, int64_t lanes, bool in_bands = false) const {
    const int64_t span_lanes = spans[0] > 1 ? lanes : 1;
    const int64_t span = element_count(spans) / span_lanes;
    const int64_t teams = element_count(kept.sizes) / (lanes / span_lanes);
    const int64_t threads = builder.usual_threads();
    const auto members = static_cast<int64_t>(
        std::bit_floor<uint64_t>(std::clamp<int64_t>(span / kLeastShare, 1, threads)));
    builder.place("SPANS", "span", spans);
    builder.number("span", span);
    builder.define("TEAMS", threads / members);
    builder.define("SPAN_LANES", span_lanes);
    builder.flag("SPANS_INNERMOST", spans[0] > 1);
    if (in_bands) builder.offer_bands(threads / members, 1);
    const double cycles = builder.streaming_cycles(teams * lanes * span);
    std::move(builder).launch({ceil_div(teams, threads / members), threads, threads * kShareBytes},
                              cycles);
  }

  Order order;
  Space kept;  // Its axes are the input's.
  Sizes spans;
};

// The result's number for each axis of the input, or -1 if it has gone.
Sizes surviving_axes(const graph::Reduce& op, size_t rank) {
  Sizes axes(rank);
  for (const int64_t axis : op.keep_axes ? Sizes() : op.axes) {
    axes[graph::resolve_axis(axis, rank)] = -1;
  }
  int64_t next = 0;
  for (int64_t& axis : axes) axis = axis < 0 ? -1 : next++;
  return axes;
}

}  // namespace

Answer propose_reduce(const Target& target, const Request& request) {
  const auto& op = std::get<graph::Reduce>(request.node().op);
  const Split split(request, op.axes);
  const Sizes surviving = surviving_axes(op, split.order.size());
  Space space = split.kept;
  for (int64_t& axis : space.axes) axis = axis < 0 ? -1 : surviving[axis];
  Order order;
  for (const int64_t axis : split.order) {
    if (surviving[axis] >= 0) order.push_back(surviving[axis]);
  }

  const int64_t channel_axis = space.axes[0];
  const Stages stages = stages_after(request.graph, request.chain, {channel_axis, kMostOperands});
  Proposal proposal = {.reason = "a team of threads shares each result's elements",
                       .output_order = result_order(request, stages, order)};
  Builder builder(target, proposal, "reduce", space, space.lanes());
  builder.source(request, split.order, split.kept.axes);
  builder.flag("MAXIMUM", op.kind == graph::Reduce::Kind::max);
  const bool divides = op.kind == graph::Reduce::Kind::mean &&
                       !request.graph.value(request.node().output).type.quantization;
  builder.real("scale", divides ? 1 / static_cast<float>(element_count(split.spans)) : 1);
  builder.epilogue(request, stages, channel_axis);
  split.launch(std::move(builder), space.lanes());
  return proposal;
}

Answer propose_softmax(const Target& target, const Request& request) {
  const graph::Node& node = request.node();
  const Split split(request, {std::get<graph::Softmax>(node.op).axis});
  const Stages stages = stages_after(request.graph, request.chain, {-1, kMostOperands});
  Proposal proposal = {.reason = "a team of threads shares each line",
                       .output_order = result_order(request, stages, split.order)};
  Builder builder(target, proposal, "softmax", split.kept, 1);
  builder.source(request, split.order, split.kept.axes);
  if (request.graph.value(node.output).type.quantization) {
    const auto [shares, unit, bounds] = softmax_table_of(request.graph, node);
    builder.table("shares", std::vector(shares.begin(), shares.end()), {std::ssize(shares)});
    builder.table("unit", Sizes{unit}, {1});
    builder.define("UNIT_BITS", SoftmaxTable::kUnitFractionBits);
    builder.real("lowest", static_cast<float>(bounds.low - bounds.zero_point));
    builder.real("highest", static_cast<float>(bounds.high - bounds.zero_point));
  }
  builder.epilogue(request, stages, -1);
  split.launch(std::move(builder), 1, footprint_of(request.graph, node).has_value());
  return proposal;
}

Answer propose_normalize(const Target& target, const Request& request) {
  const graph::Node& node = request.node();
  const auto& op = std::get<graph::Normalize>(node.op);
  if (!is_stage_type(request.graph.value(node.output).type)) return Decline{"it takes f32 and f16"};
  const Split split(request, op.axes);
  const int64_t channel_axis = split.kept.axes[0];
  const Stages stages = stages_after(request.graph, request.chain, {channel_axis, kMostOperands});
  Proposal proposal = {.reason = "a team of threads shares each span",
                       .output_order = result_order(request, stages, split.order)};
  const int64_t lanes = lanes_for(split.spans[0]);
  Builder builder(target, proposal, "normalize_span", split.kept, lanes);
  builder.source(request, split.order, split.kept.axes);
  builder.flag("CENTRED_SPAN", op.centre);
  builder.real("epsilon", op.epsilon);
  builder.epilogue(request, stages, channel_axis);
  split.launch(std::move(builder), lanes);
  return proposal;
}

}  // namespace inlay::ops::opencl
