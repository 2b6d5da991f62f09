#include "frontends/onnx/scope.h"

#include "base/fail.h"
#include "frontends/common/refusals.h"

namespace inlay::onnx {

Scope::Scope(const proto::Model& model, const std::optional<std::filesystem::path>& directory)
    : graph_(model.name), tensors_(directory), used_(model.outputs.begin(), model.outputs.end()) {
  for (const proto::Tensor& tensor : model.initializers) initializers_[tensor.name] = &tensor;
  for (const proto::Node& node : model.nodes) used_.insert(node.inputs.begin(), node.inputs.end());
  used_.erase("");
}

graph::ValueId Scope::find(const std::string& name) {
  if (!values_.contains(name)) {
    require(is_initializer(name),
            "'{}' is not an input, an initializer or the output of an earlier node", name);
    values_.emplace(name, graph_.add_constant(name, tensors_.load(*initializers_.at(name))));
  }
  const std::optional<graph::ValueId> value = values_.at(name);
  if (!value) throw frontends::AlreadyRefused{};
  return *value;
}

void Scope::define(const std::string& name, graph::ValueId value) {
  if (name.empty()) return;
  const bool is_new = !is_initializer(name) && values_.emplace(name, value).second;
  require(is_new, "two values are named '{}'", name);
}

}  // namespace inlay::onnx
