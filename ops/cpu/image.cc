#include "ops/cpu/image.h"

#include <algorithm>
#include <utility>

namespace inlay::ops::cpu {
namespace {

// With fewer columns than this for each channel, going from plane to plane at every row is slower
// than going through memory in order.
constexpr int64_t kPlanarColumns = 4;

}  // namespace

Axes Axes::spatial(size_t rank) {
  return rank == 3 ? Axes{.image = 0, .x = 2, .channel = 1}
                   : Axes{.image = 0, .y = 2, .x = 3, .channel = 1};
}

Axes Axes::planar(size_t rank) {
  Axes axes = spatial(rank);
  std::swap(axes.x, axes.channel);
  return axes;
}

std::optional<Axes> Axes::of_picture(const Sizes& sizes, const Order& order) {
  const size_t rank = sizes.size();
  if (rank != 3 && rank != 4) return std::nullopt;
  if (sizes[1] > 1 && same_layout(sizes, order, channels_last(rank))) return spatial(rank);
  const bool wide = sizes.back() >= kPlanarColumns * sizes[1];
  if (wide && same_layout(sizes, order, row_major(rank))) return planar(rank);
  return std::nullopt;
}

Axes Axes::innermost(const Order& axes) {
  const auto from_end = [&](size_t i) { return i < axes.size() ? axes.rbegin()[i] : kNone; };
  return {.image = from_end(3), .y = from_end(2), .x = from_end(1), .channel = from_end(0)};
}

Box Axes::whole(const Sizes& sizes) const {
  const auto size = [&](int64_t axis) { return axis == kNone ? 1 : sizes[axis]; };
  return {{0, size(image) * size(y)}, {0, size(x)}, {0, size(channel)}};
}

Order with_innermost(Order order, int64_t axis) {
  std::erase(order, axis);
  order.push_back(axis);
  return order;
}

std::pair<Order, Order> divide_axes(const Order& order, const Sizes& chosen) {
  std::pair<Order, Order> parts;
  for (const int64_t axis : order) {
    const bool is_chosen = std::ranges::count(chosen, axis) > 0 ||
                           std::ranges::count(chosen, axis - std::ssize(order)) > 0;
    (is_chosen ? parts.second : parts.first).push_back(axis);
  }
  return parts;
}

Image Image::of(const View& view, const Axes& axes) {
  const int64_t bytes = size_of(view.dtype);
  const auto stride = [&](int64_t axis, int64_t otherwise) {
    return bytes * (axis == Axes::kNone || view.sizes[axis] == 1 ? otherwise : view.strides[axis]);
  };
  return {.data = view.data,
          .image_stride = stride(axes.image, 0),
          .row_stride = stride(axes.y, 0),
          .pixel_stride = stride(axes.x, 0),
          .channel_stride = stride(axes.channel, 1),
          .ring_rows = static_cast<uint32_t>(view.ring_rows)};
}

Image Image::holding(const Box& box, int64_t height, int64_t channels, DType dtype, void* memory) {
  const int64_t pixel = channels * size_of(dtype);
  const int64_t row = box.columns.size() * pixel;
  return {.data = static_cast<std::byte*>(memory),
          .origin = -box.rows.begin * row - box.columns.begin * pixel,
          .image_stride = height * row,
          .row_stride = row,
          .pixel_stride = pixel,
          .channel_stride = size_of(dtype)};
}

}  // namespace inlay::ops::cpu
