// Resize, along any two axes, from the samples that graph/geometry.h works out.

#include <algorithm>
#include <utility>

#include "ops/opencl/builder.h"
#include "ops/opencl/methods.h"
#include "ops/quantization.h"

namespace inlay::ops::opencl {
namespace {

struct Sampled {
  int64_t position;  // Among the kernel's axes.
  std::vector<graph::Sample> samples;

  bool changes() const {
    int64_t next = 0;
    return std::ranges::any_of(samples, [&](const graph::Sample& sample) {
      return sample.low != next++ || sample.high != sample.low;
    });
  }

  void add_to(Builder& builder, const std::string& name, std::string_view constant) const {
    const Sizes sizes = {std::ssize(samples)};
    builder.define(constant, position);
    builder.table(name + "_low", each(samples, &graph::Sample::low), sizes, position);
    builder.table(name + "_high", each(samples, &graph::Sample::high), sizes, position);
    builder.table(name + "_weight", each(samples, &graph::Sample::weight), sizes, position);
  }
};

}  // namespace

Answer propose_resize(const Target& target, const Request& request) {
  const graph::Node& node = request.node();
  const Order& order = request.orders[node.inputs[0]];
  const Space space = Space::in_order(request.graph.sizes(node.output), order);

  // The axes that change come first, and others make up the two, from the outermost in.
  std::vector<Sampled> axes;
  for (int64_t position = std::ssize(space.axes) - 1; position >= 0; --position) {
    const int64_t axis = space.axes[position];
    axes.push_back({position, axis < 0 ? std::vector<graph::Sample>(1)
                                       : graph::resize_samples(request.graph, node, axis)});
  }
  std::ranges::stable_partition(axes, &Sampled::changes);
  if (axes[2].changes()) return Decline{"more than two axes change"};
  const bool lanes_stay_together = axes[0].position > 0 && axes[1].position > 0;

  const Stages stages = stages_after(request.graph, request.chain, {space.axes[0], kMostOperands});
  Proposal proposal = {.reason = "each output looks its samples up in two tables",
                       .output_order = result_order(request, stages, order)};
  Builder builder(target, proposal, "resize", space, lanes_stay_together ? space.lanes() : 1);
  builder.source(request, order, space.axes);
  builder.flag("LINEAR", std::get<graph::Resize>(node.op).mode == graph::Resize::Mode::linear);
  builder.define("BLEND_UNIT", blend_weight(1, 1));
  axes[0].add_to(builder, "down", "DOWN");
  axes[1].add_to(builder, "across", "ACROSS");
  builder.epilogue(request, stages, space.axes[0]);
  std::move(builder).launch_over_space();
  return proposal;
}

}  // namespace inlay::ops::opencl
