// Where a tensor's channels and spatial axes are, and a layer's options in those terms.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "graph/operators.h"
#include "inlay/layers/window.h"
#include "inlay/net.h"

namespace inlay::dsl {

std::string_view name_of(Layout layout);

// A vector is all channels.
int64_t channel_axis(Layout layout, size_t rank);

// None, where there are only a batch and channels.
Sizes spatial_axes(const Tensor& x);

// The graph's form of these options, for the input `x`. The graph checks it.
graph::Window window_over(const Tensor& x, const Extent& stride, const Padding& padding,
                          const Extent& dilation = {});

// Adds `sign` times the border to the pads at the top and the right.
void add_border(graph::Window& window, const InnerBorder& border, int64_t sign);

}  // namespace inlay::dsl
