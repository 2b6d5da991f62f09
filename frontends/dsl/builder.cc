#include "frontends/dsl/builder.h"

#include <algorithm>

#include "base/fail.h"

namespace inlay::dsl {

graph::ValueId Builder::id_of(const Tensor& tensor) const {
  const graph::Graph& other = of(tensor).graph_;
  require(&other == &graph_, "'{}' belongs to another net, '{}'", other.value(tensor.id_).name,
          other.name());
  return tensor.id_;
}

std::string Builder::scoped(const std::string& name) const {
  return scopes_.empty() ? name : scopes_.back() + '.' + name;
}

std::string Builder::next_name(std::string_view kind) {
  const std::string stem = scoped(std::string(kind));
  return fmt::format("{}#{}", stem, ++unnamed_counts_[stem]);
}

Tensor Builder::add_weight(const std::string& name, const graph::Constant& constant,
                           const std::optional<Quantization>& quantization) {
  const TensorType type = {constant.dtype(), to_shape(constant.sizes()), quantization};
  for (auto [entry, last] = added_weights_.equal_range(name); entry != last; ++entry) {
    const graph::Value& earlier = graph_.value(entry->second);
    if (earlier.type == type &&
        std::ranges::equal(earlier.constant->bytes().span(), constant.bytes().span())) {
      return tensor(entry->second);
    }
  }
  const graph::ValueId id = graph_.add_constant(name, constant, quantization);
  added_weights_.emplace(name, id);
  return tensor(id);
}

}  // namespace inlay::dsl
