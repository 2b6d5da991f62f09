#include "ops/reference/strided.h"

#include <cstdlib>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

namespace inlay::ops::reference {
namespace {

// The axes from the outermost in memory to the innermost, after those of size 1.
Index memory_order(const Strided& tensor) {
  const auto comes_first = [&](int64_t a, int64_t b) {
    const auto key = [&](int64_t axis) {
      return std::pair(tensor.sizes[axis] > 1, -std::abs(tensor.strides[axis]));
    };
    return key(a) < key(b);
  };
  Index axes;
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(std::span(axes).first(std::min(tensor.rank, axes.size())), comes_first);
  return axes;
}

// Whether the elements along the last axis touch each other.
bool ends_in_a_run(const Strided& tensor) {
  const size_t last = tensor.rank - 1;
  return tensor.rank > 0 &&
         (tensor.sizes[last] == 1 || tensor.strides[last] == tensor.element_bytes);
}

// A size that is known when compiling turns each memcpy into one move.
void copy_elements(const Strided& from, const Strided& to, auto bytes) {
  for_each_element(
      [bytes](const std::byte* source, std::byte* target) { std::memcpy(target, source, bytes); },
      from, to);
}

}  // namespace

Strided::Strided(const View& view)
    : data(view.data),
      dtype(view.dtype),
      element_bytes(size_of(view.dtype)),
      rank(view.sizes.size()) {
  for (size_t axis = 0; axis < rank; ++axis) {
    sizes[axis] = view.sizes[axis];
    strides[axis] = view.strides[axis] * element_bytes;
  }
}

Strided Strided::line(const Index& start, size_t axis) const {
  Strided result = *this;
  result.data = at(start);
  result.rank = 1;
  result.sizes = {sizes[axis]};
  result.strides = {strides[axis]};
  return result;
}

Strided Strided::narrowed(size_t axis, const graph::Range& range) const {
  Strided part = *this;
  part.sizes[axis] = range.count;
  if (range.count > 1) part.strides[axis] *= range.step;
  if (!part.empty()) part.data += range.start * strides[axis];
  return part;
}

Strided Strided::picked(size_t axis, int64_t position) const {
  return narrowed(axis, {.start = position, .count = 1}).without_axis(axis);
}

Strided Strided::transposed(const Index& axes) const {
  Strided result = *this;
  for (size_t axis = 0; axis < rank; ++axis) {
    result.sizes[axis] = sizes[axes[axis]];
    result.strides[axis] = strides[axes[axis]];
  }
  return result;
}

Strided Strided::with_axis(size_t axis) const {
  Strided result = *this;
  std::shift_right(result.sizes.begin() + axis, result.sizes.end(), 1);
  std::shift_right(result.strides.begin() + axis, result.strides.end(), 1);
  result.sizes[axis] = 1;
  result.strides[axis] = 0;
  ++result.rank;
  return result;
}

Strided Strided::without_axis(size_t axis) const {
  Strided result = *this;
  std::shift_left(result.sizes.begin() + axis, result.sizes.end(), 1);
  std::shift_left(result.strides.begin() + axis, result.strides.end(), 1);
  --result.rank;
  return result;
}

Strided Strided::broadcast_to(const Strided& other) const {
  Strided result = *this;
  while (result.rank < other.rank) result = result.with_axis(0);
  for (size_t axis = 0; axis < other.rank; ++axis) {
    if (result.sizes[axis] == 1) result.strides[axis] = 0;
  }
  result.sizes = other.sizes;
  return result;
}

double dot(const Strided& a, const Strided& b) {
  double sum = 0;
  for_each_element([&](const std::byte* x, const std::byte* y) { sum += a.read(x) * b.read(y); }, a,
                   b);
  return sum;
}

void copy(const Strided& from, const Strided& to) {
  if (to.empty()) return;
  const Index order = memory_order(to);
  Strided source = from.transposed(order);
  Strided target = to.transposed(order);

  // A run that is dense on both sides is one large element. It may grow to be the whole tensor.
  while (ends_in_a_run(source) && ends_in_a_run(target)) {
    source.element_bytes *= source.sizes[--source.rank];
    target.element_bytes *= target.sizes[--target.rank];
  }
  if (target.element_bytes == sizeof(float)) {
    copy_elements(source, target, std::integral_constant<size_t, sizeof(float)>{});
  } else {
    copy_elements(source, target, target.element_bytes);
  }
}

}  // namespace inlay::ops::reference
