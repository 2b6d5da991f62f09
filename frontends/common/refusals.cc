#include "frontends/common/refusals.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "base/fail.h"

namespace inlay::frontends {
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

// The graph's messages begin as in "node 'stem' (conv): ", which would keep like ones apart.
std::string_view without_place(std::string_view message, std::string_view name) {
  for (const std::string_view kind : {"node", "input"}) {
    const std::string start = fmt::format("{} '{}", kind, name);
    if (message.starts_with(start)) return message.substr(message.find(": ", start.size()) + 2);
  }
  return message;
}

}  // namespace

void Refusals::add(const std::string& reason, const std::string& place) {
  std::vector<std::string>& places = places_[reason];
  if (!place.empty()) places.push_back(place);
}

void Refusals::attempt(std::string_view kind, const std::string& place,
                       const std::function<void()>& work) {
  try {
    work();
  } catch (const AlreadyRefused&) {
    return;
  } catch (const Error& error) {
    const std::string_view reason = without_place(error.what(), place);
    if (error.code() != ErrorCode::unsupported) {
      fail(error.code(), "{} at '{}': {}", kind, place, reason);
    }
    add(fmt::format("{}: {}", kind, reason), place);
  }
}

void Refusals::throw_if_any() const {
  if (places_.empty()) return;
  std::string lines;
  for (const auto& [reason, places] : places_) lines += "\n  " + reason + describe(places);
  unsupported("the model uses what Inlay does not support:{}", lines);
}

}  // namespace inlay::frontends
