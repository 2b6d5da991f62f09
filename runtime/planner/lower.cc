#include "runtime/planner/lower.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "graph/passes/quantized_forms.h"

namespace inlay::runtime {
namespace {

using graph::ValueId;
using ops::Order;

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

class Lowering {
 public:
  Lowering(const graph::Graph& graph, const ops::Backend& backend, Chooser& chooser, int threads)
      : graph_(graph),
        backend_(backend),
        chooser_(chooser),
        threads_(threads),
        tensors_of_(graph.values().size()) {
    for (const graph::Value& value : graph.values()) {
      orders_.push_back(ops::row_major(value.type.shape.size()));
    }
    for (int64_t i = 0; i < std::ssize(graph.outputs()); ++i) {
      outputs_of_.emplace(graph.outputs()[i].value, i);
    }
  }

  Schedule run(const std::vector<graph::Chain>& chains) && {
    for (int64_t i = 0; i < std::ssize(graph_.inputs()); ++i) {
      const ValueId input = graph_.inputs()[i];
      define(input, add_tensor(input, orders_[input], CallerInput{i}));
    }
    for (const graph::Chain& chain : chains) {
      for (std::span rest(chain); !rest.empty();) rest = rest.subspan(lower(rest));
    }
    for (const auto& [value, index] : outputs_of_) {
      if (graph_.constant(value) != nullptr) deliver(value, index);
    }
    return std::move(schedule_);
  }

 private:
  // Returns how many nodes it has dealt with.
  size_t lower(std::span<const graph::Node* const> chain) {
    const graph::Node& node = *chain.front();
    if (graph::is_reshaping(node.op)) {
      lower_reshape(node);
    } else if (const auto* transpose = std::get_if<graph::Transpose>(&node.op)) {
      lower_transpose(node, *transpose);
    } else if (const auto* concat = std::get_if<graph::Concat>(&node.op)) {
      lower_concat(node, *concat);
    } else {
      return lower_by_method(chain);
    }
    return 1;
  }

  size_t lower_by_method(std::span<const graph::Node* const> chain) {
    Choice choice = chooser_.choose(
        {graph_, chain, orders_, outputs_of_.contains(chain.back()->output), threads_});
    chain = chain.first(choice.proposal.nodes);
    const ValueId result = chain.back()->output;

    Step step = {.report = report(*chain.front(), choice.method, choice.proposal.reason)};
    for (const graph::Node* fused : chain.subspan(1)) step.report.nodes.push_back(fused->name);
    step.report.backend = choice.backend;
    step.report.rejected = std::move(choice.rejected);
    step.report.flops = count_flops(graph_, *chain.front());
    for (const graph::Node* node : chain) {
      if (step.report.float_reason.empty()) step.report.float_reason = float_reasons_[node->output];
    }
    for (const ops::Operand& input : choice.proposal.inputs) {
      step.inputs.push_back(input.value == graph::kAbsent ? kNoTensor
                                                          : as(input.value, input.order));
    }
    step.output = add_tensor(result, choice.proposal.output_order, InArena{});
    step.proposal = std::move(choice.proposal);
    define(result, add_step(std::move(step)));
    return chain.size();
  }

  void lower_reshape(const graph::Node& node) {
    const ValueId input = node.inputs[0];
    TensorId parent = as(input, ops::row_major(orders_[input].size()));
    if (const auto* overlay = std::get_if<Overlay>(&schedule_.tensors[parent].home)) {
      parent = overlay->parent;
    }
    add_view(node, orders_[node.output], Overlay{parent});
  }

  void lower_transpose(const graph::Node& node, const graph::Transpose& op) {
    const ValueId input = node.inputs[0];
    Sizes axes = op.axes;
    for (int64_t& axis : axes) axis = graph::resolve_axis(axis, axes.size());
    Order order = orders_[input];
    for (int64_t& axis : order) axis = std::ranges::find(axes, axis) - axes.begin();
    add_view(node, order, Region{as(input, orders_[input]), axes, Sizes(axes.size())});
  }

  // Each operand is copied into its region of the result, which has the largest one's layout.
  void lower_concat(const graph::Node& node, const graph::Concat& op) {
    const Order order = orders_[*std::ranges::max_element(node.inputs, {}, [&](ValueId input) {
      return graph_.constant(input) != nullptr ? 0 : element_count(graph_.sizes(input));
    })];
    const TensorId whole = add_tensor(node.output, order, InArena{});
    const int64_t axis = graph::resolve_axis(op.axis, order.size());
    Sizes start(order.size());
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId input = node.inputs[i];
      const TensorId part =
          add_tensor(input, order, Region{whole, ops::row_major(order.size()), start});
      StepReport about = report(node, "copy", "the operand cannot be computed in its place");
      about.name += fmt::format("[{}]", i);
      add_copy(Step::Kind::concat_copy, std::move(about), input, part);
      start[axis] += graph_.sizes(input)[axis];
    }
    define(node.output, whole);
  }

  // Records the tensor in which a value is first computed.
  void define(ValueId value, TensorId tensor) {
    tensors_of_[value] = {tensor};
    orders_[value] = schedule_.tensors[tensor].order;
    const auto [first, last] = outputs_of_.equal_range(value);
    for (auto entry = first; entry != last; ++entry) deliver(value, entry->second);
  }

  void deliver(ValueId value, int64_t output) {
    const Order order = ops::row_major(orders_[value].size());
    add_copy(Step::Kind::output_copy,
             copy_report(graph_.outputs()[output].name, "the caller gets the declared layout"),
             value, add_tensor(value, order, CallerOutput{output}));
  }

  // A tensor that holds the value in this order. Copies are made once, and constants when packed.
  TensorId as(ValueId value, const Order& order) {
    for (const TensorId id : tensors_of_[value]) {
      const Tensor& tensor = schedule_.tensors[id];
      if (ops::same_layout(tensor.sizes, tensor.order, order)) return id;
    }
    const graph::Constant* constant = graph_.constant(value);
    const TensorId id =
        add_tensor(value, order, constant != nullptr ? Home(InWeights{*constant}) : InArena{});
    if (constant == nullptr) {
      const std::string name = schedule_.tensors[id].name += " as " + ops::describe(order);
      add_copy(Step::Kind::other, copy_report(name, "the next step needs this layout"), value, id);
    }
    tensors_of_[value].push_back(id);
    return id;
  }

  TensorId add_tensor(ValueId value, Order order, Home home) {
    const graph::Value& about = graph_.value(value);
    schedule_.tensors.push_back(
        {about.name, about.type.dtype, graph_.sizes(value), std::move(order), std::move(home)});
    return static_cast<TensorId>(schedule_.tensors.size() - 1);
  }

  void add_view(const graph::Node& node, const Order& order, Home home) {
    define(node.output, add_step({.report = report(node, "view", "only the strides change"),
                                  .output = add_tensor(node.output, order, std::move(home))}));
  }

  void add_copy(Step::Kind kind, StepReport about, ValueId value, TensorId to) {
    const TensorId from = as(value, orders_[value]);
    ops::Proposal proposal = backend_.copy(graph_.value(value).type, orders_[value],
                                           schedule_.tensors[to].order, threads_);
    add_step({kind, std::move(about), std::move(proposal), {from}, to});
  }

  // Returns its output.
  TensorId add_step(Step step) {
    const Tensor& output = schedule_.tensors[step.output];
    step.report.output = fmt::format("{} {} {}", to_string(output.dtype), to_string(output.sizes),
                                     ops::describe(output.order));
    if (output.bytes() == 0) step.proposal.kernel = nullptr;
    return schedule_.steps.emplace_back(std::move(step)).output;
  }

  StepReport report(const graph::Node& node, std::string method, std::string reason) const {
    return {node.name,         std::string(graph::name_of(node.op)),
            {node.name},       std::string(backend_.name),
            std::move(method), std::move(reason)};
  }

  StepReport copy_report(std::string name, std::string reason) const {
    return {std::move(name), "copy", {}, std::string(backend_.name), "copy", std::move(reason)};
  }

  const graph::Graph& graph_;
  const ops::Backend& backend_;
  Chooser& chooser_;
  int threads_;
  std::vector<std::string> float_reasons_ = graph::float_reasons(graph_);

  Schedule schedule_;
  std::vector<Order> orders_;                      // Of each value as first computed.
  std::vector<std::vector<TensorId>> tensors_of_;  // Each value in each layout that it has.
  std::multimap<ValueId, int64_t> outputs_of_;
};

}  // namespace

Schedule lower(const graph::Graph& graph, const std::vector<graph::Chain>& chains,
               const ops::Backend& backend, Chooser& chooser, int threads) {
  return Lowering(graph, backend, chooser, threads).run(chains);
}

}  // namespace inlay::runtime
