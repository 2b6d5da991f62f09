#include "base/near_names.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace inlay {
namespace {

constexpr size_t kSuggestions = 3;  // As many as read well on one line.

// How many letters must be inserted, removed or replaced to turn one into the other.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

bool adds_a_scope(std::string_view longer, std::string_view shorter) {
  return longer.ends_with("." + std::string(shorter));
}

}  // namespace

std::vector<std::string> near_names(std::string_view name, std::vector<std::string> names) {
  std::vector<std::pair<size_t, std::string>> ranked;
  for (std::string& other : names) {
    const bool rescoped = adds_a_scope(name, other) || adds_a_scope(other, name);
    const size_t distance = rescoped ? 0 : edit_distance(other, name);
    ranked.emplace_back(distance, std::move(other));
  }
  std::ranges::sort(ranked);
  names.resize(std::min(names.size(), kSuggestions));
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::move(ranked[i].second);
  return names;
}

}  // namespace inlay
