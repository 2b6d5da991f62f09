#include "graph/passes/rewriter.h"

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

std::optional<ValueId> keep(Rewriter& /*rewriter*/, const Node& /*node*/) { return std::nullopt; }

}  // namespace

Graph Rewriter::apply(const Graph& source, const Rule& rule,
                      const std::vector<Shape>& input_shapes) {
  Rewriter rewritten(source);
  rewritten.copy(source, rule, input_shapes);
  Rewriter pruned(source);
  pruned.copy(rewritten.graph_, keep, {});
  return std::move(pruned.graph_);
}

ValueId Rewriter::add_in_place_of(const Node& node, Op op, std::vector<ValueId> inputs) {
  Node replacement = node;
  replacement.op = std::move(op);
  replacement.inputs = std::move(inputs);
  return graph_.add_node(std::move(replacement), graph_.value(node.output).name);
}

void Rewriter::copy(const Graph& source, const Rule& rule, const std::vector<Shape>& input_shapes) {
  const std::vector<int> source_uses = count_live_uses(source);
  std::vector<ValueId> new_ids(source.values().size(), kAbsent);
  const auto bind = [&](ValueId old_id, ValueId new_id) {
    new_ids[old_id] = new_id;
    uses_.resize(graph_.values().size());
    uses_[new_id] += source_uses[old_id];
  };

  for (size_t i = 0; i < source.inputs().size(); ++i) {
    Value input = source.value(source.inputs()[i]);
    if (!input_shapes.empty()) input.type.shape = input_shapes[i];
    bind(source.inputs()[i], graph_.add_input(input.name, input.type));
  }
  for (ValueId id = 0; id < std::ssize(source.values()); ++id) {
    if (source_uses[id] == 0) continue;
    const Value& value = source.value(id);
    if (value.constant) {
      bind(id, graph_.add_constant(value.name, *value.constant, value.type.quantization));
    } else if (const Node* original = source.producer(id)) {
      Node node = *original;
      for (ValueId& input : node.inputs) input = input == kAbsent ? kAbsent : new_ids[input];
      node.output = graph_.add_node(node, value.name);
      original_output_ = id;
      bind(id, rule(*this, node).value_or(node.output));
    }
  }
  for (const Output& output : source.outputs()) {
    graph_.add_output(output.name, new_ids[output.value]);
  }
}

}  // namespace inlay::graph
