// Tensors as kernels see them. A tensor keeps the axes that the graph gave it; only its strides
// say how it lies in memory. So a change of layout never changes what an index means.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "inlay/types.h"

namespace inlay::ops {

// Owns nothing. An absent operand has no data and no sizes.
struct View {
  std::byte* data = nullptr;
  DType dtype = DType::f32;
  Sizes sizes;
  Sizes strides;  // In elements.

  // If not 0, this is a rolling buffer: row y of the picture lies where row `y % ring_rows` would.
  // Only a kernel that has offered Proposal::bands is given one.
  int64_t ring_rows = 0;

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
};

// A layout: the axes from the outermost in memory to the innermost.
using Order = Sizes;

Order row_major(size_t rank);
Order channels_last(size_t rank);  // Axis 1 innermost.

Sizes dense_strides(const Sizes& sizes, const Order& order);

// The axes of `order` whose size is not 1.
Order significant_axes(const Sizes& sizes, const Order& order);

// Whether two orders put the elements in the same places. They may differ in axes of size 1.
bool same_layout(const Sizes& sizes, const Order& a, const Order& b);

// "row-major"; "nhwc" or, at other ranks, "channels-last"; otherwise the axes.
std::string describe(const Order& order);

}  // namespace inlay::ops
