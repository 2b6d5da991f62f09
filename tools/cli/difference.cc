#include "tools/cli/difference.h"

#include <algorithm>
#include <cmath>

namespace inlay::cli {
namespace {

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : HUGE_VAL;
}

Sizes position_of(int64_t index, const Sizes& sizes) {
  Sizes position(sizes.size());
  for (size_t axis = sizes.size(); axis-- > 0; index /= sizes[axis]) {
    position[axis] = index % sizes[axis];
  }
  return position;
}

}  // namespace

Difference difference_between(const Tensor& actual, const Tensor& expected) {
  double largest = 0;
  double furthest = 0;
  int64_t worst = 0;
  for (int64_t i = 0, end = expected.count(); i < end; ++i) {
    const double value = expected.value(i);
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    if (const double apart = distance(actual.value(i), value); apart > furthest) {
      furthest = apart;
      worst = i;
    }
  }
  if (furthest == 0) return {};
  return {.relative = furthest / largest,
          .position = position_of(worst, expected.sizes()),
          .actual = actual.value(worst),
          .expected = expected.value(worst)};
}

}  // namespace inlay::cli
