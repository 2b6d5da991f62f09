#include "frontends/onnx/scope.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <utility>

#include "base/fail.h"
#include "frontends/common/refusals.h"

namespace inlay::onnx {
namespace {

using graph::kAbsent;
using graph::ValueId;

// A graph whose only output is `result`, which must depend on no input.
graph::Graph extract(const graph::Graph& whole, ValueId result) {
  std::set<ValueId, std::greater<>> needed = {result};
  for (const ValueId id : needed) {  // Operands come later in this order, so they are reached too.
    if (const graph::Node* node = whole.producer(id)) {
      needed.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  needed.erase(kAbsent);

  graph::Graph part;
  std::map<ValueId, ValueId> new_ids = {{kAbsent, kAbsent}};
  for (const ValueId id : std::views::reverse(needed)) {
    const graph::Value& value = whole.value(id);
    if (value.constant) {
      new_ids[id] = part.add_constant(value.name, *value.constant, value.type.quantization);
    } else {
      graph::Node node = *whole.producer(id);
      for (ValueId& input : node.inputs) input = new_ids.at(input);
      new_ids[id] = part.add_node(std::move(node));
    }
  }
  part.add_output("result", new_ids.at(result));
  return part;
}

}  // namespace

Scope::Scope(const proto::Model& model, const std::optional<std::filesystem::path>& directory,
             graph::Evaluator evaluate)
    : graph_(model.name),
      tensors_(directory),
      evaluate_(std::move(evaluate)),
      used_(model.outputs.begin(), model.outputs.end()) {
  for (const proto::Tensor& tensor : model.initializers) initializers_[tensor.name] = &tensor;
  for (const proto::Node& node : model.nodes) used_.insert(node.inputs.begin(), node.inputs.end());
  used_.erase("");
}

ValueId Scope::find(const std::string& name) {
  if (!values_.contains(name)) {
    require(is_initializer(name),
            "'{}' is not an input, an initializer or the output of an earlier node", name);
    values_.emplace(name, graph_.add_constant(name, tensors_.load(*initializers_.at(name))));
  }
  const std::optional<ValueId> value = values_.at(name);
  if (!value) throw frontends::AlreadyRefused{};
  return *value;
}

void Scope::define(const std::string& name, ValueId value) {
  if (name.empty()) return;
  const bool is_new = !is_initializer(name) && values_.emplace(name, value).second;
  require(is_new, "two values are named '{}'", name);
}

bool Scope::is_constant(ValueId value) {
  const auto is_settled = [&](ValueId id) { return id == kAbsent || is_constant_[id]; };
  for (auto id = static_cast<ValueId>(is_constant_.size()); id <= value; ++id) {
    const graph::Node* node = graph_.producer(id);
    is_constant_.push_back(node != nullptr ? std::ranges::all_of(node->inputs, is_settled)
                                           : graph_.constant(id) != nullptr);
  }
  return is_constant_[value];
}

std::optional<graph::Constant> Scope::evaluate(ValueId value) {
  if (!is_constant(value)) return std::nullopt;
  const graph::Graph folded = graph::fold_constants(extract(graph_, value), evaluate_);
  return folded.value(folded.outputs().front().value).constant;
}

void Scope::suggest_label(ValueId value, const Encoding& encoding) {
  if (std::ranges::count(graph_.inputs(), value) == 0) return;
  suggested_labels_[graph_.value(value).name] = {{encoding.scale}, {encoding.zero_point}};
}

}  // namespace inlay::onnx
