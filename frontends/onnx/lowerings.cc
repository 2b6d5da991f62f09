#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

Lowerings standard_lowerings() {
  Lowerings all;
  for (const auto family :
       {arithmetic_lowerings, attention_lowerings, constant_lowerings, control_lowerings,
        einsum_lowerings, elementwise_lowerings, indexing_lowerings, logic_lowerings,
        normalization_lowerings, quantized_lowerings, recurrent_lowerings, reduction_lowerings,
        reshaping_lowerings, resizing_lowerings, selection_lowerings, window_lowerings}) {
    all.merge(family());
  }
  return all;
}

}  // namespace

const std::map<std::string_view, Lowerings>& all_lowerings() {
  static const std::map<std::string_view, Lowerings> kDomains = {
      {"", standard_lowerings()},
      {kMicrosoftDomain, microsoft_lowerings()},
  };
  return kDomains;
}

Lowering find_lowering(std::string_view domain, std::string_view name) {
  const auto& domains = all_lowerings();
  const bool found = domains.contains(domain) && domains.at(domain).contains(name);
  return found ? domains.at(domain).at(name) : nullptr;
}

}  // namespace inlay::onnx
