// What the passes share: making a new graph from an old one, a node at a time.
//
// Each node that an output needs is moved into the new graph, and is shown to the pass's
// rule. The rule may look back at what has been built, add to it, and name another value to stand
// for the node's output from then on. Whatever that leaves unused is dropped at the end. So a rule
// sees only one graph, in which every earlier node has been rewritten already.
//
// A new shape runs every pass again, so nodes are moved rather than copied, and are checked again
// only if an operand has changed.

#pragma once

#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "graph/graph.h"

namespace inlay::graph {

class Rewriter {
 public:
  // Returns the value that replaces the node's output, if any.
  using Rule = std::function<std::optional<ValueId>(Rewriter&, const Node&)>;

  // `input_shapes`, if given, replace those of the inputs, in order.
  static Graph apply(Graph source, const Rule& rule, const std::vector<Shape>& input_shapes = {});

  // As in passes.h.
  static Graph with_outputs(Graph graph, const std::vector<Output>& outputs);

  // The graph so far. Adding to it invalidates references to its nodes and values.
  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }

  // Whether more than one operand or output needs the value, counting those still to come.
  bool is_shared(ValueId id) const { return id < std::ssize(uses_) && uses_[id] > 1; }

  // The id that the output of the rule's node has in the source, for a pass that studied it first.
  ValueId original_output() const { return original_output_; }

  // Adds a node that takes over the name, encoding and method of `node`, and its output's name.
  ValueId add_in_place_of(const Node& node, Op op, std::vector<ValueId> inputs);

 private:
  // What has become of a value of the source.
  struct Successor {
    ValueId id = kAbsent;
    bool changed = false;  // It has another type, or is now a constant.
  };

  explicit Rewriter(const Graph& source);

  Successor move_input(Value input, const Shape& shape);
  Successor move_value(Value value);
  Successor move_node(Node node, Value output, const Rule& rule);
  static void prune(Graph& graph);

  Graph graph_;
  std::vector<Successor> successors_;
  std::vector<int> uses_;
  Node shown_;  // The rule's own copy of its node, which outlasts additions to the graph.
  ValueId original_output_ = kAbsent;
};

// The node's operator, if there is a node and that is its operator. Otherwise null.
template <class Operator>
const Operator* op_if(const Node* node) {
  return node != nullptr ? std::get_if<Operator>(&node->op) : nullptr;
}

inline bool is_binary(const Node* node, Binary::Kind kind) {
  const auto* binary = op_if<Binary>(node);
  return binary != nullptr && binary->kind == kind;
}

// The first result of `match(a, b)` for a Binary node's operands, tried in both orders.
template <class Match>
auto in_either_order(const Node& node, const Match& match) {
  const auto result = match(node.inputs[0], node.inputs[1]);
  return result ? result : match(node.inputs[1], node.inputs[0]);
}

}  // namespace inlay::graph
