// A chain of elementwise nodes with no layer before it to fuse into.

#include <algorithm>
#include <utility>

#include "ops/opencl/builder.h"
#include "ops/opencl/methods.h"

namespace inlay::ops::opencl {

Answer propose_elementwise(const Target& target, const Request& request) {
  const graph::Graph& graph = request.graph;
  const graph::Node& node = request.node();
  const Sizes sizes = graph.sizes(node.output);

  // Of a Binary's operands, the larger leads, and a computed one before a constant.
  const size_t choices = graph::is_any_of<graph::Binary>(node.op) ? 2 : 1;
  const graph::ValueId source =
      std::ranges::max(std::span(node.inputs).first(choices), {}, [&](graph::ValueId input) {
        return std::pair(element_count(graph.sizes(input)), graph.constant(input) == nullptr);
      });
  const TensorType& type = graph.value(source).type;
  const bool from_integers = graph::is_any_of<graph::Cast>(node.op) && !type.quantization &&
                             (type.dtype == DType::i32 || type.dtype == DType::i64) &&
                             graph.value(node.output).type.dtype == DType::f32;
  const auto stages_along = [&](int64_t axis) {
    return from_integers ? stages_after(graph, request.chain, {axis, kMostOperands})
                         : stages_from(source, graph, request.chain, {axis, kMostOperands});
  };
  if (size_of(type.dtype) > 4 && !from_integers) return Decline{"its numbers have 64 bits"};

  // Constants may vary along any one axis, so take the one that fuses the most.
  int64_t channel_axis = -1;
  Stages stages = stages_along(channel_axis);
  for (int64_t axis = 0; axis < std::ssize(sizes) && stages.nodes < request.chain.size(); ++axis) {
    Stages other = stages_along(axis);
    if (other.nodes <= stages.nodes) continue;
    stages = std::move(other);
    channel_axis = axis;
  }
  if (stages.nodes == 0) return Decline{"no stage computes it for these types and shapes"};

  const Order usual =
      type.shape.size() == sizes.size() ? request.orders[source] : row_major(sizes.size());
  Proposal proposal = {.reason = "one pass over memory for the whole chain",
                       .output_order = result_order(request, stages, usual)};
  const Space space = Space::in_order(sizes, proposal.output_order);
  Builder builder(target, proposal, "elementwise", space, space.lanes());
  builder.input("input", {source, request.orders[source], /*may_overwrite=*/true},
                space.broadcast(type.shape.size(), sizes.size()), element_of(type).zero_point);
  builder.flag("FROM_INTEGERS", from_integers);
  builder.epilogue(request, stages, channel_axis);
  std::move(builder).launch_over_space();
  return proposal;
}

}  // namespace inlay::ops::opencl
