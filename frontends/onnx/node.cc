#include "frontends/onnx/node.h"

#include <algorithm>

#include "frontends/onnx/integers.h"
#include "frontends/onnx/term.h"

namespace inlay::onnx {

using graph::Constant;

Node::Node(const proto::Node& source, int64_t opset, Scope& scope, BranchImporter import_branch)
    : Expansion(scope.graph(), source.name),
      source_(source),
      opset_(opset),
      scope_(scope),
      import_branch_(std::move(import_branch)),
      attribute_taken_(source.attributes.size()),
      input_taken_(source.inputs.size()) {}

void Node::lower_as(Lowering lowering, Disguise disguise) {
  disguise_ = std::move(disguise);
  lowering(*this);
  disguise_.reset();
}

ValueId Node::add_as(Lowering lowering, Disguise disguise) {
  ValueId result = graph::kAbsent;
  diverted_result_ = &result;
  lower_as(lowering, std::move(disguise));
  diverted_result_ = nullptr;
  return result;
}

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

std::vector<ValueId> Node::branch(std::string_view name) {
  std::vector<ValueId> results = import_branch_(*required<proto::Branch>(name));
  require(results.size() == output_count(), "'{}' has {} results, for {} outputs", name,
          results.size(), output_count());
  return results;
}

void Node::refuse_if_set(std::string_view flag_name) {
  if (flag(flag_name)) refuse(fmt::format("{} = 1", flag_name));
}

void Node::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) take(name);
}

size_t Node::input_count() const {
  return disguise_ ? disguise_->inputs.size() : source_.inputs.size();
}

bool Node::has_input(size_t position) const {
  if (position >= input_count()) return false;
  return disguise_ ? disguise_->inputs[position] != graph::kAbsent
                   : !source_.inputs[position].empty();
}

ValueId Node::input(size_t position) {
  require(has_input(position), "input {} is missing", position);
  ignore_input(position);
  return disguise_ ? disguise_->inputs[position] : scope_.find(source_.inputs[position]);
}

ValueId Node::optional_input(size_t position) {
  return has_input(position) ? input(position) : graph::kAbsent;
}

void Node::ignore_input(size_t position) {
  if (!disguise_ && has_input(position)) input_taken_[position] = true;
}

Term Node::term(size_t position) { return {*this, input(position)}; }

std::optional<Term> Node::optional_term(size_t position) {
  return has_input(position) ? std::optional(term(position)) : std::nullopt;
}

Term Node::sizing_term(size_t position, std::string_view role) {
  const ValueId value = input(position);
  if (const std::optional<std::string> source = scope_.input_behind(value)) {
    unsupported("input '{}' decides a shape, but depends on the values of '{}'", role, *source);
  }
  if (scope_.graph().constant(value) != nullptr) return {*this, value};
  const std::optional<Constant> constant = scope_.evaluate(value);
  return {*this, constant ? add(*constant) : value};
}

ValueId Node::optional_sizing_input(size_t position, std::string_view role) {
  return has_input(position) ? sizing_term(position, role).id() : graph::kAbsent;
}

Constant Node::known(ValueId value, std::string_view role) {
  std::optional<Constant> constant = scope_.evaluate(value);
  if (constant) return std::move(*constant);
  const std::optional<std::string> source = scope_.input_behind(value);
  unsupported("input '{}' that is not a constant, but depends on {}", role,
              source ? fmt::format("the values of '{}'", *source) : "sizes that vary");
}

std::optional<Constant> Node::constant_input(size_t position, std::string_view role) {
  if (!has_input(position)) return std::nullopt;
  return known(input(position), role);
}

Constant Node::reals(ValueId value, std::string_view role) {
  return known(type(value).dtype == DType::f32 ? value : add(graph::Cast{DType::f32}, {value}),
               role);
}

std::optional<Sizes> Node::moved_integers(std::string_view name, int64_t since, size_t position) {
  if (opset() < since) return find<Sizes>(name);
  const std::optional<Constant> list = constant_input(position, name);
  return list ? std::optional(list->integers()) : std::nullopt;
}

std::string Node::next_output() const {
  if (diverted_result_ != nullptr) return helper_name("part");
  require(produced_ < output_count(), "output {} is missing", produced_);
  return source_.outputs[produced_];
}

ValueId Node::add_result(graph::Op op, std::vector<ValueId> inputs, std::string output_name) {
  const std::string name = produced_ == 0 ? source_.name : helper_name(std::to_string(produced_));
  if (!disguise_) inputs = as_stored_numbers(*this, op, std::move(inputs));
  return add_node(name, std::move(op), std::move(inputs), std::move(output_name));
}

void Node::produce(graph::Op op, std::vector<ValueId> inputs, const std::vector<Step>& then) {
  ValueId result = add_result(std::move(op), std::move(inputs), then.empty() ? next_output() : "");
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

void Node::produce_as_is(graph::Op op, std::vector<ValueId> inputs,
                         std::optional<Encoding> encoding) {
  produce(add_node(source_.name, std::move(op), std::move(inputs), next_output(), encoding));
}

void Node::produce(ValueId existing) {
  if (disguise_ && disguise_->encoding) {
    existing = add(graph::Quantize{}, {existing}, disguise_->encoding);
  }
  if (diverted_result_ != nullptr) {
    *diverted_result_ = existing;
    return;
  }
  scope_.define(next_output(), scope_.settled(existing));
  ++produced_;
}

void Node::produce(const Term& term) {
  term.add_with([&](graph::Op op, std::vector<ValueId> inputs) {
    return add_result(std::move(op), std::move(inputs), next_output());
  });
  produce(term.id());
}

bool Node::wants_output(size_t position) const {
  return position < output_count() && scope_.is_used(source_.outputs[position]);
}

void Node::refuse_leftovers() {
  for (size_t i = 0; i < source_.attributes.size(); ++i) {
    if (!attribute_taken_[i]) refuse(fmt::format("attribute '{}'", source_.attributes[i].name));
  }
  for (size_t i = 0; i < input_count(); ++i) {
    if (has_input(i) && !input_taken_[i]) refuse(fmt::format("input {}", i));
  }
  for (size_t i = produced_; i < output_count(); ++i) {
    if (wants_output(i)) refuse(fmt::format("output {}", i));
  }
}

}  // namespace inlay::onnx
