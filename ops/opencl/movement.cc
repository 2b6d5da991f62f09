// Steps that only move elements: a copy between layouts, Pad, Slice, InsertZeros and Gather.

#include <algorithm>
#include <utility>

#include "ops/opencl/builder.h"
#include "ops/opencl/methods.h"
#include "ops/sources.h"

namespace inlay::ops::opencl {
namespace {

// A Pad's own value, or else a real zero.
void add_fill(Builder& builder, const Request& request) {
  const graph::Node& node = request.node();
  if (graph::is_any_of<graph::Pad>(node.op) && node.input(2) != graph::kAbsent) {
    builder.input("fill", {node.input(2), request.orders[node.input(2)]}, {});
    return;
  }
  // On a little-endian machine the first bytes of an integer are the same number in a smaller type.
  const Element element = element_of(request.graph.value(node.output).type);
  const int64_t zero = element.zero_point;
  builder.weights("fill", table_packing(std::as_bytes(std::span(&zero, 1))), element.dtype, {1});
}

}  // namespace

Answer propose_movement(const Target& target, const Request& request) {
  const graph::Node& node = request.node();
  const TensorType& type = request.graph.value(node.output).type;
  const Order& from = request.orders[node.inputs[0]];
  Proposal proposal = {.reason = "each output looks its source up, in a table for each axis",
                       .output_order = result_order(request, {.nodes = 1}, from)};
  const Space space = Space::in_order(to_sizes(type.shape), proposal.output_order);

  std::vector<Sizes> sources = sources_of(request.graph, node);
  for (Sizes& list : sources) {
    if (list == row_major(list.size())) list.clear();
  }
  const bool lanes_stay_together = space.axes[0] < 0 || sources[space.axes[0]].empty();
  Builder builder(target, proposal, "copy", space, lanes_stay_together ? space.lanes() : 1);
  builder.input("input", {node.inputs[0], from}, space.axes);
  builder.output();
  builder.flag("BY_VALUE", type.dtype == DType::f32);

  std::string follow;
  bool fills = false;
  for (int64_t axis = 0; axis < std::ssize(sources); ++axis) {
    if (sources[axis].empty()) continue;
    const int64_t position = space.position_of(axis);
    builder.table(fmt::format("sources{}", position), sources[axis], {std::ssize(sources[axis])},
                  position);
    follow += fmt::format("from.at[{0}] = *AT(sources{0}, place);", position);
    fills |= std::ranges::count(sources[axis], kFilled) > 0;
  }
  builder.define("FOLLOW_SOURCES", follow);
  builder.flag("FILLS", fills);
  if (fills) add_fill(builder, request);
  std::move(builder).launch_over_space();
  return proposal;
}

// A kernel cannot refuse an index that is out of range, so it takes only floats, and gives NaNs.
Answer propose_gather(const Target& target, const Request& request) {
  const graph::Node& node = request.node();
  const DType dtype = request.graph.value(node.output).type.dtype;
  if (dtype != DType::f32 && dtype != DType::f16) return Decline{"it takes f32 and f16"};
  const graph::ValueId indices = node.inputs[1];
  const Sizes sizes = request.graph.sizes(node.output);
  const Sizes input_sizes = request.graph.sizes(node.inputs[0]);
  const int64_t along =
      graph::resolve_axis(std::get<graph::Gather>(node.op).axis, input_sizes.size());
  const int64_t added = std::ssize(request.graph.sizes(indices));

  // The kernel has one more axis than the result, for the one that is looked up.
  Sizes axes = Space::in_order(sizes, row_major(sizes.size())).axes;
  axes.push_back(-1);
  const Space space = Space::along(sizes, axes);
  Sizes input_axes;
  Sizes index_axes;
  for (const int64_t axis : axes) {
    const bool is_indexed = axis >= along && axis < along + added;
    input_axes.push_back(is_indexed ? -1 : axis < along ? axis : axis - added + 1);
    index_axes.push_back(is_indexed ? axis - along : -1);
  }
  input_axes.back() = along;

  const int64_t lanes = index_axes[0] < 0 ? space.lanes() : 1;
  const Stages stages = stages_after(request.graph, request.chain, {axes[0], kMostOperands});
  Proposal proposal = {.reason = "each output looks its index up",
                       .output_order = row_major(sizes.size())};
  Builder builder(target, proposal, "gather", space, lanes);
  builder.source(request, request.orders[node.inputs[0]], input_axes);
  builder.input("indices", {indices, request.orders[indices]}, index_axes);
  builder.number("choices", input_sizes[along]);
  builder.epilogue(request, stages, axes[0]);
  std::move(builder).launch_over_space();
  return proposal;
}

Proposal propose_copy(const Target& target, const TensorType& type, const Order& to) {
  Proposal proposal = {.output_order = to};
  const Space space = Space::in_order(to_sizes(type.shape), to);
  Builder builder(target, proposal, "copy", space, space.lanes());
  builder.input("input", {}, space.axes);
  builder.output();
  builder.flag("BY_VALUE", type.dtype == DType::f32);
  builder.define("FOLLOW_SOURCES", "");
  builder.flag("FILLS", false);
  std::move(builder).launch_over_space();
  return proposal;
}

}  // namespace inlay::ops::opencl
