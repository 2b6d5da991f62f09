#include "graph/passes/rewriter.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace inlay::graph {
namespace {

// Like Graph::count_uses, but blind to nodes that no output needs.
std::vector<int> count_live_uses(const Graph& graph) {
  std::vector<int> uses = graph.count_uses();
  for (const Node& node : std::views::reverse(graph.nodes())) {
    if (uses[node.output] > 0) continue;
    for (const ValueId id : node.inputs) {
      if (id != kAbsent) --uses[id];
    }
  }
  return uses;
}

}  // namespace

Rewriter::Rewriter(const Graph& source)
    : graph_(source.name(), source.rounding()), successors_(source.values().size()) {
  // Room for a rule to add as much again.
  graph_.values_.reserve(2 * source.values().size());
  graph_.nodes_.reserve(2 * source.nodes().size());
}

Graph Rewriter::apply(Graph source, const Rule& rule, const std::vector<Shape>& input_shapes) {
  const std::vector<int> source_uses = count_live_uses(source);
  Rewriter rewriter(source);
  const auto bind = [&](ValueId id, Successor successor) {
    rewriter.successors_[id] = successor;
    rewriter.uses_.resize(rewriter.graph_.values().size());
    rewriter.uses_[successor.id] += source_uses[id];
  };

  for (size_t i = 0; i < source.inputs().size(); ++i) {
    const Value& input = source.value(source.inputs()[i]);
    bind(source.inputs()[i],
         rewriter.move_input(input, input_shapes.empty() ? input.type.shape : input_shapes[i]));
  }
  for (ValueId id = 0; id < std::ssize(source.values()); ++id) {
    if (source_uses[id] == 0) continue;
    Value& value = source.values_[id];
    if (value.constant) {
      bind(id, rewriter.move_value(std::move(value)));
    } else if (value.producer >= 0) {
      Node& node = source.nodes_[value.producer];
      bind(id, rewriter.move_node(std::move(node), std::move(value), rule));
    }
  }
  for (const Output& output : source.outputs()) {
    rewriter.graph_.add_output(output.name, rewriter.successors_[output.value].id);
  }
  prune(rewriter.graph_);
  return std::move(rewriter.graph_);
}

Graph Rewriter::with_outputs(Graph graph, const std::vector<Output>& outputs) {
  graph.outputs_.clear();
  for (const Output& output : outputs) graph.add_output(output.name, output.value);
  prune(graph);
  return graph;
}

ValueId Rewriter::add_in_place_of(const Node& node, Op op, std::vector<ValueId> inputs) {
  Node replacement = node;
  replacement.op = std::move(op);
  replacement.inputs = std::move(inputs);
  return graph_.add_node(std::move(replacement), graph_.value(node.output).name);
}

Rewriter::Successor Rewriter::move_input(Value input, const Shape& shape) {
  const bool changed = std::exchange(input.type.shape, shape) != shape;
  return {graph_.add_input(std::move(input.name), std::move(input.type)), changed};
}

Rewriter::Successor Rewriter::move_value(Value value) {
  graph_.values_.push_back(std::move(value));
  return {static_cast<ValueId>(graph_.values_.size() - 1)};
}

Rewriter::Successor Rewriter::move_node(Node node, Value output, const Rule& rule) {
  original_output_ = node.output;
  bool operand_changed = false;
  for (ValueId& input : node.inputs) {
    if (input == kAbsent) continue;
    operand_changed |= successors_[input].changed;
    input = successors_[input].id;
  }

  Successor moved;
  if (operand_changed) {
    moved.id = graph_.add_node(std::move(node), std::move(output.name));
    moved.changed = graph_.value(moved.id).type != output.type;
  } else {
    output.producer = static_cast<int32_t>(graph_.nodes_.size());
    moved = move_value(std::move(output));
    graph_.nodes_.emplace_back(std::move(node)).output = moved.id;
  }

  shown_ = graph_.nodes_.back();
  const std::optional<ValueId> replacement = rule(*this, shown_);
  if (!replacement) return moved;
  const Value& value = graph_.value(*replacement);
  return {*replacement,
          moved.changed || value.constant || value.type != graph_.value(moved.id).type};
}

// Closes the gaps in place, so that nothing is allocated or checked again.
void Rewriter::prune(Graph& graph) {
  std::vector<int> uses = count_live_uses(graph);
  for (const ValueId id : graph.inputs_) ++uses[id];
  std::erase_if(graph.nodes_, [&](const Node& node) { return uses[node.output] == 0; });

  std::vector<ValueId> new_ids(uses.size(), kAbsent);
  ValueId kept = 0;
  for (ValueId id = 0; id < std::ssize(uses); ++id) {
    if (uses[id] == 0) continue;
    if (kept != id) graph.values_[kept] = std::move(graph.values_[id]);
    new_ids[id] = kept++;
  }
  graph.values_.resize(kept);

  const auto renumber = [&](ValueId& id) { id = id == kAbsent ? kAbsent : new_ids[id]; };
  for (int32_t index = 0; Node& node : graph.nodes_) {
    std::ranges::for_each(node.inputs, renumber);
    renumber(node.output);
    graph.values_[node.output].producer = index++;
  }
  std::ranges::for_each(graph.inputs_, renumber);
  for (Output& output : graph.outputs_) renumber(output.value);
}

}  // namespace inlay::graph
