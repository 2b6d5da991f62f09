// The tensors of a node with a window, as batch x channels x rows x columns.

#pragma once

#include "inlay/types.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {

// A 1-D tensor becomes a single row, as in graph::Geometry.
inline Strided as_image(const View& view, Layout layout = Layout::nchw) {
  Strided image(view);
  const bool channels_last = layout == Layout::nhwc;
  if (image.rank == 3) image = image.with_axis(channels_last ? 1 : 2);
  return channels_last ? image.transposed({0, 3, 1, 2}) : image;
}

}  // namespace inlay::ops::reference
