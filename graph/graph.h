// A network as values and the nodes that compute them. It knows no file format and no kernel.
//
// A graph only grows, and each node is checked as it is added. So every graph is valid, and its
// nodes are in an order that can run. A pass makes a new graph from an old one.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/constant.h"
#include "graph/operators.h"
#include "inlay/types.h"

namespace inlay::graph {

inline constexpr size_t kMaxRank = 8;

using ValueId = int32_t;                // An index into Graph::values().
inline constexpr ValueId kAbsent = -1;  // An optional operand that is left out.

// An input of the graph, a constant, or the output of a node. The rank is always known.
struct Value {
  std::string name;
  TensorType type;
  std::optional<Constant> constant;
  int32_t producer = -1;  // An index into Graph::nodes(), if a node computes it.
};

struct Node {
  std::string name;
  Op op;
  std::vector<ValueId> inputs;
  ValueId output = kAbsent;

  // How a quantised result is stored. operators.h says which operators take one.
  std::optional<Encoding> encoding;

  // The method that the model's author asks for, if any. PlanOptions::methods overrides it.
  std::string method;

  ValueId input(size_t position) const {
    return position < inputs.size() ? inputs[position] : kAbsent;
  }
};

// Of a type that is quantised per tensor.
std::optional<Encoding> encoding_of(const TensorType& type);

// How messages refer to a node: "node 'stem' (conv)".
std::string describe(const Node& node);

struct Output {
  std::string name;
  ValueId value;
};

// Names are labels for people. Only those of inputs, and of outputs, must differ from each other.
class Graph {
 public:
  explicit Graph(std::string name = {}, Rounding rounding = Rounding::floating)
      : name_(std::move(name)), rounding_(rounding) {}

  ValueId add_input(std::string name, TensorType type);
  ValueId add_constant(std::string name, Constant constant,
                       std::optional<Quantization> quantization = {});

  // Infers the node's output and returns it. An error names the node. The output is named after
  // the node unless `output_name` is given.
  ValueId add_node(std::string name, Op op, std::vector<ValueId> inputs,
                   std::string output_name = {});

  // The same for a node with an encoding or a method. Its `output` is ignored.
  ValueId add_node(Node node, std::string output_name = {});

  void add_output(std::string name, ValueId value);

  const std::string& name() const { return name_; }
  Rounding rounding() const { return rounding_; }
  const std::vector<Value>& values() const { return values_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<ValueId>& inputs() const { return inputs_; }
  const std::vector<Output>& outputs() const { return outputs_; }

  const Value& value(ValueId id) const { return values_[id]; }
  Sizes sizes(ValueId id) const { return to_sizes(value(id).type.shape); }

  // Null if the value is absent or not a constant.
  const Constant* constant(ValueId id) const;

  // Null if the value is absent, an input or a constant.
  const Node* producer(ValueId id) const;

  // For each value, how many operands and graph outputs refer to it.
  std::vector<int> count_uses() const;

 private:
  friend class Rewriter;  // It moves over what has been checked already.

  std::string name_;
  Rounding rounding_;
  std::vector<Value> values_;
  std::vector<Node> nodes_;
  std::vector<ValueId> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace inlay::graph
