#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

Lowerings standard_lowerings() {
  Lowerings all;
  for (const auto family :
       {arithmetic_lowerings, constant_lowerings, elementwise_lowerings, quantized_lowerings,
        reshaping_lowerings, resizing_lowerings, selection_lowerings, window_lowerings}) {
    all.merge(family());
  }
  return all;
}

}  // namespace

Lowering find_lowering(std::string_view domain, std::string_view name) {
  static const std::map<std::string_view, Lowerings> kDomains = {
      {"", standard_lowerings()},
      {kMicrosoftDomain, microsoft_lowerings()},
  };
  const bool found = kDomains.contains(domain) && kDomains.at(domain).contains(name);
  return found ? kDomains.at(domain).at(name) : nullptr;
}

}  // namespace inlay::onnx
