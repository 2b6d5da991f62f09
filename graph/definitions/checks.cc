#include "graph/definitions/checks.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "graph/operators.h"

namespace inlay::graph {

void check_range(std::string_view name, int64_t value, int64_t lowest, int64_t highest) {
  require(value >= lowest && value <= highest, "{} is {}, but must be from {} to {}", name, value,
          lowest, highest);
}

Sizes resolve_axes(const Sizes& axes, size_t rank) {
  Sizes positions;
  for (const int64_t axis : axes) {
    const int64_t position = resolve_axis(axis, rank);
    require(std::ranges::count(positions, position) == 0, "axis {} comes twice in {}", position,
            axes);
    positions.push_back(position);
  }
  return positions;
}

}  // namespace inlay::graph
