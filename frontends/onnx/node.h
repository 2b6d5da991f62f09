// One ONNX node as a lowering function sees it: attributes and inputs to read, and a graph to add
// to.
//
// The node notes what is read. An attribute, an input or a needed output that the function passes
// over is refused, so nothing can be ignored by accident.
//
// Asking for an input that comes from a refused node abandons the lowering. So read attributes
// first: what is wrong with them is then listed as well.

#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/fail.h"
#include "frontends/common/expansion.h"
#include "frontends/onnx/proto.h"
#include "frontends/onnx/scope.h"
#include "graph/graph.h"

namespace inlay::onnx {

using graph::ValueId;

// An operator to apply to a result, with its operands after the first.
struct Step {
  graph::Op op;
  std::vector<ValueId> operands;
};

class Node;
class Term;
using Lowering = void (*)(Node&);

// What a node shows to the lowering of another operator, in place of its own opset and inputs.
struct Disguise {
  int64_t opset = 0;
  std::vector<ValueId> inputs;
  std::optional<Encoding> encoding;  // If given, what the lowering produces is quantised to it.
};

// Imports a branch's nodes, and returns its results.
using BranchImporter = std::function<std::vector<ValueId>(const proto::Graph&)>;

class Node : public frontends::Expansion {
 public:
  Node(const proto::Node& source, int64_t opset, Scope& scope, BranchImporter import_branch);

  int64_t opset() const { return disguise_ ? disguise_->opset : opset_; }
  Scope& scope() { return scope_; }

  // Has another operator's lowering read this node's attributes, and produce its result.
  void lower_as(Lowering lowering, Disguise disguise);

  // The same, but the result is only a value on the way to this node's own.
  ValueId add_as(Lowering lowering, Disguise disguise);

  // Attributes. `T` is one of the types of proto::Attribute.

  template <class T>
  std::optional<T> find(std::string_view name) {
    const proto::Attribute* attribute = take(name);
    if (attribute == nullptr) return std::nullopt;
    const T* value = std::get_if<T>(&attribute->value);
    require(value != nullptr, "attribute '{}' has the wrong type", name);
    return *value;
  }

  template <class T>
  T required(std::string_view name) {
    const std::optional<T> value = find<T>(name);
    require(value.has_value(), "attribute '{}' is missing", name);
    return *value;
  }

  int64_t integer(std::string_view name, int64_t fallback);
  float real(std::string_view name, float fallback);
  bool flag(std::string_view name, bool fallback = false);
  Sizes integers(std::string_view name);  // Empty if it is absent.
  std::optional<graph::Constant> tensor(std::string_view name);

  // Imports a graph, and gives a result for each output: graph::kAbsent, if it was refused.
  std::vector<ValueId> branch(std::string_view name);

  // What a string attribute stands for. The first option is the default; any other word is refused.
  template <class T>
  T choice(std::string_view name, std::initializer_list<std::pair<std::string_view, T>> options) {
    const std::optional<std::string> word = find<std::string>(name);
    for (const auto& [spelling, meaning] : options) {
      if (!word || word == spelling) return meaning;
    }
    refuse(fmt::format("{} = {:?}", name, *word));
    return options.begin()->second;
  }

  void refuse_if_set(std::string_view flag_name);

  // For attributes that cannot change the result.
  void ignore(std::initializer_list<std::string_view> names);

  // Inputs.

  size_t input_count() const;
  bool has_input(size_t position) const;
  ValueId input(size_t position);
  ValueId optional_input(size_t position);  // Or graph::kAbsent.
  void ignore_input(size_t position);

  // The same, to compute with: see term.h.
  Term term(size_t position);
  std::optional<Term> optional_term(size_t position);

  // An input that decides a shape, and so may depend on the sizes of the model's inputs but not on
  // their elements. `role` names it if it does.
  Term sizing_term(size_t position, std::string_view role);
  ValueId optional_sizing_input(size_t position, std::string_view role);

  // An optional input that must be known now. `role` names it if it is not.
  std::optional<graph::Constant> constant_input(size_t position, std::string_view role);

  // A value that must be known now, as f32.
  graph::Constant reals(ValueId value, std::string_view role);

  // A list that was an attribute until, at opset `since`, it became an input.
  std::optional<Sizes> moved_integers(std::string_view name, int64_t since, size_t position);

  // Results. Each call gives the node's next output.

  // The graph node for `op` takes this node's name, and the last result takes the output's.
  // As in ONNX, `op` sees an integer tensor as its stored numbers.
  void produce(graph::Op op, std::vector<ValueId> inputs, const std::vector<Step>& then = {});
  void produce(graph::Constant constant);
  void produce(ValueId existing);
  void produce(const Term& term);

  // For an `op` that reads or sets quantisation.
  void produce_as_is(graph::Op op, std::vector<ValueId> inputs,
                     std::optional<Encoding> encoding = {});

  size_t output_count() const { return source_.outputs.size(); }

  // Whether anything reads the output at `position`.
  bool wants_output(size_t position) const;

  void refuse_leftovers();

 private:
  const proto::Attribute* take(std::string_view name);
  std::string next_output() const;
  ValueId add_result(graph::Op op, std::vector<ValueId> inputs, std::string output_name);
  graph::Constant known(ValueId value, std::string_view role);

  const proto::Node& source_;
  int64_t opset_;
  Scope& scope_;
  BranchImporter import_branch_;
  std::vector<bool> attribute_taken_;
  std::vector<bool> input_taken_;
  std::optional<Disguise> disguise_;
  ValueId* diverted_result_ = nullptr;  // Where `add_as` wants it.
  size_t produced_ = 0;
};

}  // namespace inlay::onnx
