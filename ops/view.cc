#include "ops/view.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace inlay::ops {

Order row_major(size_t rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order channels_last(size_t rank) {
  Order order = row_major(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Sizes dense_strides(const Sizes& sizes, const Order& order) {
  Sizes strides(sizes.size());
  int64_t stride = 1;
  for (const int64_t axis : std::views::reverse(order)) {
    strides[axis] = stride;
    stride *= sizes[axis];
  }
  return strides;
}

Order significant_axes(const Sizes& sizes, const Order& order) {
  Order axes = order;
  std::erase_if(axes, [&](int64_t axis) { return sizes[axis] == 1; });
  return axes;
}

bool same_layout(const Sizes& sizes, const Order& a, const Order& b) {
  return significant_axes(sizes, a) == significant_axes(sizes, b);
}

std::string describe(const Order& order) {
  if (std::ranges::is_sorted(order)) return "row-major";
  if (order == channels_last(order.size())) return order.size() == 4 ? "nhwc" : "channels-last";
  return fmt::format("axes {}", fmt::join(order, ","));
}

}  // namespace inlay::ops
