#include "frontends/dsl/weights/arrays.h"

#include "base/fail.h"
#include "frontends/dsl/weights/source.h"

namespace inlay {
namespace {

class Arrays : public dsl::WeightSource {
 public:
  explicit Arrays(const std::map<std::string, Array>& arrays) {
    for (const auto& [name, array] : arrays) constants_.emplace(name, dsl::to_constant(array));
  }

  std::string origin() const override { return "the arrays"; }
  std::vector<std::string> names() const override { return dsl::names_in(constants_); }

  std::optional<graph::Constant> find(const dsl::Wanted& wanted) const override {
    const auto entry = constants_.find(wanted.name);
    if (entry == constants_.end()) return std::nullopt;
    return entry->second;
  }

 private:
  std::map<std::string, graph::Constant> constants_;
};

}  // namespace

Array::Array(Sizes sizes, InputView elements) : dtype_(elements.dtype), sizes_(std::move(sizes)) {
  require(elements.count == element_count(sizes_), "an array of {} needs {} elements, but has {}",
          to_string(sizes_), element_count(sizes_), elements.count);
  const auto* first = static_cast<const std::byte*>(elements.data);
  bytes_.assign(first, first + elements.count * size_of(dtype_));
}

Weights arrays(const std::map<std::string, Array>& arrays) {
  return std::make_shared<Arrays>(arrays);
}

}  // namespace inlay
