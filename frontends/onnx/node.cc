#include "frontends/onnx/node.h"

#include <algorithm>

namespace inlay::onnx {

using graph::Constant;

Node::Node(const proto::Node& source, int64_t opset, Scope& scope)
    : Expansion(scope.graph(), source.name),
      source_(source),
      opset_(opset),
      scope_(scope),
      attribute_taken_(source.attributes.size()),
      input_taken_(source.inputs.size()) {}

const proto::Attribute* Node::take(std::string_view name) {
  const auto found = std::ranges::find(source_.attributes, name, &proto::Attribute::name);
  if (found == source_.attributes.end()) return nullptr;
  attribute_taken_[found - source_.attributes.begin()] = true;
  return &*found;
}

int64_t Node::integer(std::string_view name, int64_t fallback) {
  return find<int64_t>(name).value_or(fallback);
}

float Node::real(std::string_view name, float fallback) {
  return find<float>(name).value_or(fallback);
}

bool Node::flag(std::string_view name, bool fallback) {
  return integer(name, fallback ? 1 : 0) != 0;
}

Sizes Node::integers(std::string_view name) { return find<Sizes>(name).value_or(Sizes{}); }

std::optional<Constant> Node::tensor(std::string_view name) {
  const auto tensor = find<proto::Tensor>(name);
  return tensor ? std::optional(scope_.tensors().load(*tensor)) : std::nullopt;
}

void Node::refuse_if_set(std::string_view flag_name) {
  if (flag(flag_name)) refuse(fmt::format("{} = 1", flag_name));
}

void Node::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) take(name);
}

bool Node::has_input(size_t position) const {
  return position < input_count() && !source_.inputs[position].empty();
}

ValueId Node::input(size_t position) {
  require(has_input(position), "input {} is missing", position);
  ignore_input(position);
  return scope_.find(source_.inputs[position]);
}

ValueId Node::optional_input(size_t position) {
  return has_input(position) ? input(position) : graph::kAbsent;
}

void Node::ignore_input(size_t position) {
  if (has_input(position)) input_taken_[position] = true;
}

std::optional<Constant> Node::constant_input(size_t position, std::string_view role) {
  if (!has_input(position)) return std::nullopt;
  const Constant* constant = scope_.graph().constant(input(position));
  if (constant == nullptr) unsupported("input '{}' that is not a constant", role);
  return *constant;
}

std::optional<Sizes> Node::moved_integers(std::string_view name, int64_t since, size_t position) {
  if (opset_ < since) return find<Sizes>(name);
  const std::optional<Constant> list = constant_input(position, name);
  return list ? std::optional(list->integers()) : std::nullopt;
}

const std::string& Node::next_output() const {
  require(produced_ < output_count(), "output {} is missing", produced_);
  return source_.outputs[produced_];
}

void Node::produce(graph::Op op, std::vector<ValueId> inputs, const std::vector<Step>& then) {
  const std::string name = produced_ == 0 ? source_.name : helper_name(std::to_string(produced_));
  ValueId result =
      add_node(name, std::move(op), std::move(inputs), then.empty() ? next_output() : name);
  for (const Step& step : then) {
    std::vector<ValueId> operands = step.operands;
    operands.insert(operands.begin(), result);
    result = add_node(helper_name(graph::name_of(step.op)), step.op, std::move(operands),
                      &step == &then.back() ? next_output() : "");
  }
  produce(result);
}

void Node::produce(Constant constant) {
  produce(scope_.graph().add_constant(next_output(), std::move(constant)));
}

void Node::produce(ValueId existing) {
  scope_.define(next_output(), existing);
  ++produced_;
}

void Node::refuse_leftovers() {
  for (size_t i = 0; i < source_.attributes.size(); ++i) {
    if (!attribute_taken_[i]) refuse(fmt::format("attribute '{}'", source_.attributes[i].name));
  }
  for (size_t i = 0; i < input_count(); ++i) {
    if (has_input(i) && !input_taken_[i]) refuse(fmt::format("input {}", i));
  }
  for (size_t i = produced_; i < output_count(); ++i) {
    if (scope_.is_used(source_.outputs[i])) refuse(fmt::format("output {}", i));
  }
}

}  // namespace inlay::onnx
