#include "frontends/onnx/refusals.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/fail.h"

namespace inlay::onnx {
namespace {

// Enough to find the pattern in a viewer, and few enough for one line.
constexpr size_t kMaxPlacesShown = 3;

std::string describe(std::span<const std::string> places) {
  if (places.empty()) return "";
  const size_t shown = std::min(places.size(), kMaxPlacesShown);
  return fmt::format(
      ", at '{}'{}", fmt::join(places.first(shown), "', '"),
      shown < places.size() ? fmt::format(" and {} more", places.size() - shown) : "");
}

}  // namespace

void Refusals::add(const std::string& reason, const std::string& place) {
  std::vector<std::string>& places = places_[reason];
  if (!place.empty()) places.push_back(place);
}

void Refusals::throw_if_any() const {
  if (places_.empty()) return;
  std::string lines;
  for (const auto& [reason, places] : places_) lines += "\n  " + reason + describe(places);
  unsupported("the model uses what Inlay does not support:{}", lines);
}

}  // namespace inlay::onnx
