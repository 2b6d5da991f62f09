#include "frontends/onnx/scope.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "base/fail.h"
#include "frontends/common/refusals.h"
#include "graph/foresight.h"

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

// The constant that foresight shows a value to be, if it does.
std::optional<graph::Constant> foreseen_constant(const graph::Graph& graph, ValueId value) {
  const std::optional<std::vector<graph::Foreseen>> entries = graph::foresee(graph, value);
  if (!entries) return std::nullopt;
  const DType dtype = graph.value(value).type.dtype;
  std::vector<std::byte> bytes;
  for (const graph::Foreseen& entry : *entries) {
    if (!entry.number) return std::nullopt;
    const auto low_bytes = std::as_bytes(std::span(&*entry.number, 1)).first(size_of(dtype));
    bytes.insert(bytes.end(), low_bytes.begin(), low_bytes.end());
  }
  return graph::Constant(dtype, graph.sizes(value), Bytes(std::move(bytes)));
}

}  // namespace

Scope::Scope(const proto::Graph& model, const std::optional<std::filesystem::path>& directory,
             graph::Evaluator evaluate)
    : graph_(model.name), tensors_(directory), evaluate_(std::move(evaluate)) {
  note_uses(model);
  used_.erase("");
  enter(model);
}

void Scope::note_uses(const proto::Graph& source) {
  used_.insert(source.outputs.begin(), source.outputs.end());
  for (const proto::Node& node : source.nodes) {
    used_.insert(node.inputs.begin(), node.inputs.end());
    for (const proto::Attribute& attribute : node.attributes) {
      if (const auto* branch = std::get_if<proto::Branch>(&attribute.value)) note_uses(**branch);
    }
  }
}

void Scope::enter(const proto::Graph& branch) {
  Level& level = levels_.emplace_back();
  for (const proto::Tensor& tensor : branch.initializers) level.initializers[tensor.name] = &tensor;
}

ValueId Scope::find(const std::string& name) {
  for (auto& [initializers, values] : std::views::reverse(levels_)) {
    if (!values.contains(name)) {
      if (!initializers.contains(name)) continue;
      values.emplace(name, graph_.add_constant(name, tensors_.load(*initializers.at(name))));
    }
    const std::optional<ValueId> value = values.at(name);
    if (!value) throw frontends::AlreadyRefused{};
    return *value;
  }
  fail(ErrorCode::invalid, "'{}' is not an input, an initializer or the output of an earlier node",
       name);
}

void Scope::define(const std::string& name, ValueId value) {
  if (name.empty()) return;
  const bool is_new = !is_initializer(name) && levels_.back().values.emplace(name, value).second;
  require(is_new, "two values are named '{}'", name);
}

Scope::Origin Scope::origin_of(ValueId value) {
  for (auto id = static_cast<ValueId>(origins_.size()); id <= value; ++id) {
    const graph::Node* node = graph_.producer(id);
    Origin origin;
    if (node == nullptr) {
      if (graph_.constant(id) == nullptr) origin = {.is_constant = false, .input = id};
    } else if (graph::is_any_of<graph::ShapeOf>(node->op)) {
      origin.is_constant = origins_[node->inputs[0]].is_constant;
    } else {
      for (const ValueId operand : node->inputs) {
        if (operand == kAbsent) continue;
        origin.is_constant &= origins_[operand].is_constant;
        origin.input = std::max(origin.input, origins_[operand].input);
      }
    }
    origins_.push_back(origin);
  }
  return origins_[value];
}

std::optional<std::string> Scope::input_behind(ValueId value) {
  const ValueId input = origin_of(value).input;
  return input != kAbsent ? std::optional(graph_.value(input).name) : std::nullopt;
}

ValueId Scope::settled(ValueId value) {
  if (graph_.producer(value) == nullptr || !graph::foresee(graph_, value)) return value;
  std::optional<graph::Constant> constant = foreseen_constant(graph_, value);
  if (!constant) constant = evaluate(value);
  return constant ? graph_.add_constant(graph_.value(value).name, std::move(*constant)) : value;
}

std::optional<graph::Constant> Scope::evaluate(ValueId value) {
  if (!is_constant(value)) return std::nullopt;
  if (const graph::Constant* literal = graph_.constant(value)) return *literal;
  const graph::Graph folded = graph::fold_constants(extract(graph_, value), evaluate_);
  return folded.value(folded.outputs().front().value).constant;
}

void Scope::suggest_label(ValueId value, const Encoding& encoding) {
  if (std::ranges::count(graph_.inputs(), value) == 0) return;
  suggested_labels_[graph_.value(value).name] = {{encoding.scale}, {encoding.zero_point}};
}

}  // namespace inlay::onnx
