#include "frontends/tflite/scope.h"

#include "frontends/common/refusals.h"
#include "frontends/tflite/tensors.h"

namespace inlay::tflite {

Scope::Scope(const File& file)
    : file_(file), graph_(flatbuffers::GetString(file.network().name()), Rounding::fixed_point) {}

std::string Scope::name_of(int64_t tensor) const {
  const std::string name = flatbuffers::GetString(file_.tensor(tensor).name());
  return name.empty() ? fmt::format("tensor_{}", tensor) : name;
}

graph::ValueId Scope::find(int64_t tensor) {
  if (!values_.contains(tensor)) {
    const schema::Tensor& source = file_.tensor(tensor);
    const std::string name = name_of(tensor);
    const TensorType type = type_of(source);
    const Bytes data = file_.data_of(source);
    require(data.size() > 0 || source.sparsity() != nullptr ||
                element_count(integers_of(source.shape())) == 0,
            "'{}' is not an input, a constant or the output of an earlier operator", name);
    define(tensor, graph_.add_constant(name, constant_of(source, data), type.quantization));
  }
  const std::optional<graph::ValueId> value = values_.at(tensor);
  if (!value) throw frontends::AlreadyRefused{};
  return *value;
}

void Scope::define(int64_t tensor, graph::ValueId value) {
  const bool is_new = values_.emplace(tensor, value).second;
  require(is_new, "'{}' is given a value twice", name_of(tensor));
}

}  // namespace inlay::tflite
