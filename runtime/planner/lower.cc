#include "runtime/planner/lower.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "graph/passes/quantized_forms.h"
#include "ops/elements.h"
#include "ops/shuffle.h"
#include "runtime/planner/holdings.h"
#include "runtime/planner/views.h"

namespace inlay::runtime {
namespace {

using graph::ValueId;
using ops::Order;

constexpr int64_t kLargePicture = 4_MiB;

int64_t count_flops(const graph::Graph& graph, const graph::Node& node) {
  const auto count = [&](ValueId id) { return element_count(graph.sizes(id)); };
  if (std::holds_alternative<graph::MatMul>(node.op)) {
    return 2 * count(node.output) * graph.sizes(node.inputs[0]).back();
  }
  const bool deconv = std::holds_alternative<graph::Deconv>(node.op);
  if (!deconv && !std::holds_alternative<graph::Conv>(node.op)) return 0;

  // Each output of a convolution, and each input of a deconvolution, meets one slab of weights.
  const Sizes weights = graph.sizes(node.inputs[graph::kWeights]);
  return 2 * count(deconv ? node.inputs[0] : node.output) *
         element_count({weights.begin() + 1, weights.end()});
}

StepReport report(const graph::Node& node, std::string method, std::string reason) {
  return {node.name,         std::string(graph::name_of(node.op)),
          {node.name},       {},
          std::move(method), std::move(reason)};
}

class Lowering {
 public:
  Lowering(const graph::Graph& graph, const Machine& machine, Chooser& chooser)
      : graph_(graph),
        machine_(machine),
        chooser_(chooser),
        holdings_(graph, machine, chooser.in_bands()) {}

  Schedule run(const std::vector<graph::Chain>& chains) && {
    for (const graph::Chain& chain : chooser_.with_blocks(graph_, chains)) {
      for (std::span rest(chain); !rest.empty();) rest = rest.subspan(lower(rest));
    }
    return std::move(holdings_).finish();
  }

 private:
  // Returns how many nodes it has dealt with.
  size_t lower(std::span<const graph::Node* const> chain) {
    const graph::Node& node = *chain.front();
    if (moves_pixels(node)) return lower_by_method(chain.first(1));
    if (graph::is_reshaping(node.op)) {
      lower_reshape(node);
    } else if (std::optional<Selection> selection = selection_for(node)) {
      lower_selection(node, std::move(*selection));
    } else if (const auto* concat = std::get_if<graph::Concat>(&node.op)) {
      lower_concat(node, *concat);
    } else {
      return lower_by_method(chain);
    }
    return 1;
  }

  size_t lower_by_method(std::span<const graph::Node* const> chain) {
    Choice choice = chooser_.choose({graph_, chain, holdings_.orders(),
                                     holdings_.is_output(chain.back()->output), machine_.threads});
    chain = chain.first(choice.proposal.nodes);
    const ValueId result = chain.back()->output;

    Step step = {.report = report(*chain.front(), choice.method, choice.proposal.reason)};
    for (const graph::Node* fused : chain.subspan(1)) step.report.nodes.push_back(fused->name);
    step.report.backend = choice.backend;
    step.report.rejected = std::move(choice.rejected);
    for (const graph::Node* node : chain) {
      step.report.flops += count_flops(graph_, *node);
      if (step.report.float_reason.empty()) step.report.float_reason = float_reasons_[node->output];
    }
    for (const ops::Operand& input : choice.proposal.inputs) {
      step.inputs.push_back(input.value == graph::kAbsent
                                ? kNoTensor
                                : holdings_.as(input.value, input.order, choice.memory));
    }
    step.output = holdings_.add_buffer(result, choice.proposal.output_order, choice.memory);
    step.proposal = std::move(choice.proposal);
    if (step.proposal.bands) {
      const auto footprint = ops::footprint_of(graph_, *chain.front());
      footprint ? void(step.footprint = *footprint) : step.proposal.bands.reset();
    }
    holdings_.define(result, holdings_.add_step(std::move(step)));
    return chain.size();
  }

  void lower_reshape(const graph::Node& node) {
    const ValueId input = node.inputs[0];
    Reshaped plan = reshaped(graph_.sizes(input), order_of(input), graph_.sizes(node.output));
    const bool copies = !ops::same_layout(graph_.sizes(input), order_of(input), plan.operand);
    TensorId parent = holdings_.as(input, plan.operand,
                                   copies ? machine_.main().memory : holdings_.memory_of(input));
    if (holdings_.has_gaps(parent) && plan.region) {
      plan.region->parent = parent;
      add_view(node, plan.result, parent, *plan.region);
      return;
    }
    if (holdings_.has_gaps(parent)) {
      parent = holdings_.compact(report(node, "copy", "the operand has gaps"), input, parent);
    }
    if (const auto* overlay = std::get_if<Overlay>(&holdings_[parent].home)) {
      parent = overlay->parent;
    }
    add_view(node, plan.result, parent, Overlay{parent});
  }

  bool on_cpu() const {
    return machine_.main().memory == ops::Memory::host && !machine_.main().methods.empty();
  }

  // Whether the node is a pixel shuffle, or crops a large picture. As a view, it would end a sweep.
  bool moves_pixels(const graph::Node& node) const {
    if (!on_cpu()) return false;
    if (!graph::is_any_of<graph::Slice>(node.op)) return ops::shuffle_of(graph_, node).has_value();
    const ValueId input = node.inputs[0];
    const TensorType& type = graph_.value(input).type;
    const std::optional<ops::Extent> from = ops::Extent::of(graph_.sizes(input));
    const std::optional<ops::Extent> to = ops::Extent::of(graph_.sizes(node.output));
    return from && to && from->images == to->images && from->channels == to->channels &&
           to->pixels() * to->channels > 0 && ops::is_stage_type(type) &&
           order_of(input) == ops::channels_last(type.shape.size()) &&
           (chooser_.in_bands() || byte_count(type) >= kLargePicture);
  }

  // A transfer to or from a device takes no gaps, and the reference back end is to check views.
  std::optional<Selection> selection_for(const graph::Node& node) const {
    if (!on_cpu() && !graph::is_any_of<graph::Transpose>(node.op)) return std::nullopt;
    return selection_of(graph_, node, order_of(node.inputs[0]));
  }

  void lower_selection(const graph::Node& node, Selection selection) {
    const ValueId input = node.inputs[0];
    const TensorId parent = holdings_.as(input, order_of(input), holdings_.memory_of(input));
    selection.region.parent = parent;
    if (is_readable(selection, graph_.sizes(node.output), holdings_[parent])) {
      add_view(node, selection.order, parent, selection.region);
      return;
    }
    const TensorId view =
        holdings_.add_view(node.output, selection.order, parent, selection.region);
    StepReport about = report(node, "copy", "no kernel could read these elements where they are");
    holdings_.define(node.output, holdings_.compact(std::move(about), node.output, view));
  }

  // Each operand is copied into its region of the result, which has the largest one's layout.
  void lower_concat(const graph::Node& node, const graph::Concat& op) {
    const Order order = order_of(*std::ranges::max_element(node.inputs, {}, [&](ValueId input) {
      return graph_.constant(input) != nullptr ? 0 : element_count(graph_.sizes(input));
    }));
    const TensorId whole = holdings_.add_buffer(node.output, order, machine_.main().memory);
    const int64_t axis = graph::resolve_axis(op.axis, order.size());
    Sizes start(order.size());
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId input = node.inputs[i];
      const TensorId part = holdings_.add_view(input, order, whole,
                                               Region{whole, ops::row_major(order.size()), start});
      StepReport about = report(node, "copy", "the operand cannot be computed in its place");
      about.name += fmt::format("[{}]", i);
      holdings_.add_copy(Step::Kind::concat_copy, std::move(about), input, part);
      start[axis] += graph_.sizes(input)[axis];
    }
    holdings_.define(node.output, whole);
  }

  void add_view(const graph::Node& node, const Order& order, TensorId parent, Home home) {
    const TensorId view = holdings_.add_view(node.output, order, parent, std::move(home));
    holdings_.add_step({.report = report(node, "view", "only the strides change"),
                        .inputs = {parent},
                        .output = view});
    holdings_.define(node.output, view);
  }

  const Order& order_of(ValueId value) const { return holdings_.orders()[value]; }

  const graph::Graph& graph_;
  const Machine& machine_;
  Chooser& chooser_;
  Holdings holdings_;
  std::vector<std::string> float_reasons_ = graph::float_reasons(graph_);
};

}  // namespace

Schedule lower(const graph::Graph& graph, const std::vector<graph::Chain>& chains,
               const Machine& machine, Chooser& chooser) {
  return Lowering(graph, machine, chooser).run(chains);
}

}  // namespace inlay::runtime
