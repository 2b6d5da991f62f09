#include "ops/cpu/batch.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ops/stages.h"

namespace inlay::ops::cpu {

Batch::Batch(Sizes sizes, Order axes) : sizes_(std::move(sizes)), axes_(std::move(axes)) {
  for (const int64_t axis : axes_) count_ *= sizes_[axis];
}

Batch Batch::beyond_image(const Sizes& sizes, const Order& axes) {
  return {sizes, {axes.begin(), axes.end() - std::min<int64_t>(std::ssize(axes), Axes::kMost)}};
}

Box Batch::whole(Box entry) const {
  entry.rows.end *= count_;
  return entry;
}

int64_t Batch::offset(const View& view, int64_t entry) const {
  int64_t elements = 0;
  for (const int64_t axis : std::views::reverse(axes_)) {
    const int64_t own = operand_axis(axis, sizes_.size(), view.sizes.size());
    if (own >= 0 && view.sizes[own] > 1) elements += entry % sizes_[axis] * view.strides[own];
    entry /= sizes_[axis];
  }
  return elements * size_of(view.dtype);
}

Image Batch::image(const View& view, const Axes& axes, int64_t entry) const {
  Image image = Image::of(view, axes);
  image.origin += offset(view, entry);
  return image;
}

}  // namespace inlay::ops::cpu
