// How the reference kernels index. A Strided is a View that lives on the stack, so a kernel can
// narrow, broadcast or transpose it without allocating, and then walk what it has made.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "graph/geometry.h"
#include "graph/graph.h"
#include "ops/reference/elements.h"
#include "ops/view.h"

namespace inlay::ops::reference {

using Index = std::array<int64_t, graph::kMaxRank>;

struct Strided {
  explicit Strided(const View& view);

  bool empty() const { return std::count(sizes.begin(), sizes.begin() + rank, 0) > 0; }

  std::byte* at(const Index& index) const {
    int64_t offset = 0;
    for (size_t axis = 0; axis < rank; ++axis) offset += index[axis] * strides[axis];
    return data + offset;
  }

  // The element at an address, as it is stored: a zero point is not taken off.
  double read(const std::byte* from) const { return reference::read(dtype, from); }
  double read(const Index& index) const { return read(at(index)); }
  void write(std::byte* to, double value) const { reference::write(dtype, to, value); }

  // Steps `index` on in row-major order. After the last element it returns false.
  bool advance(Index& index) const {
    for (size_t axis = rank; axis-- > 0;) {
      if (++index[axis] < sizes[axis]) return true;
      index[axis] = 0;
    }
    return false;
  }

  Strided line(const Index& start, size_t axis) const;  // A vector. `start[axis]` is 0.
  Strided narrowed(size_t axis, const graph::Range& range) const;
  Strided picked(size_t axis, int64_t position) const;  // One position, without that axis.
  Strided transposed(const Index& axes) const;
  Strided with_axis(size_t axis) const;  // Inserts one of size 1.
  Strided without_axis(size_t axis) const;

  // Repeats the elements, by NumPy's rule, to fill the shape of `other`.
  Strided broadcast_to(const Strided& other) const;

  std::byte* data;
  DType dtype;
  int64_t element_bytes;
  size_t rank;
  Index sizes{};
  Index strides{};  // In bytes.
};

// Calls `visit` with each index of `tensor`, in row-major order.
template <class Visit>
void for_each_index(const Strided& tensor, const Visit& visit) {
  if (tensor.empty()) return;
  Index index{};
  do {
    visit(index);
  } while (tensor.advance(index));
}

// Calls `visit` with the first index of each line of elements along `axis`.
template <class Visit>
void for_each_line(Strided tensor, size_t axis, const Visit& visit) {
  if (tensor.empty()) return;
  tensor.sizes[axis] = 1;
  for_each_index(tensor, visit);
}

// Walks tensors of one shape together, calling `visit` with the address of an element of each.
template <class Visit, class... Others>
void for_each_element(const Visit& visit, const Strided& first, const Others&... others) {
  if (first.rank == 0) return visit(first.data, others.data...);
  const size_t last = first.rank - 1;
  const auto walk_line = [&](std::byte* start, auto*... other_starts) {
    for (int64_t i = 0; i < first.sizes[last]; ++i) {
      visit(start + i * first.strides[last], other_starts + i * others.strides[last]...);
    }
  };
  for_each_line(first, last,
                [&](const Index& index) { walk_line(first.at(index), others.at(index)...); });
}

// The sum of the products of two vectors' elements.
double dot(const Strided& a, const Strided& b);

// Copies between tensors of one shape and element size.
void copy(const Strided& from, const Strided& to);

}  // namespace inlay::ops::reference
