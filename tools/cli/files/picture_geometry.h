// Where a picture's rows, columns and channels lie in a tensor.
//
// A tensor of one picture has the axes NCHW or NHWC, with a batch of 1, and may leave out leading
// axes: CHW, HWC, HW. The channel axis is the one that the model declares as 1, 3 or 4.

#pragma once

#include <cstdint>

#include "inlay/types.h"
#include "tools/cli/files/picture.h"

namespace inlay::cli {

struct PictureGeometry {
  TensorType type;  // The tensor's, with every dimension known.
  Layout layout = Layout::nchw;
  PictureSize picture;

  int64_t offset(int64_t y, int64_t x, int64_t channel) const {
    return layout == Layout::nchw ? (channel * picture.height + y) * picture.width + x
                                  : (y * picture.width + x) * picture.channels + channel;
  }
};

// Whether a tensor's elements are a picture's levels as they are, rather than real numbers.
inline bool holds_levels(const TensorType& type) {
  return type.dtype == DType::u8 && !type.quantization;
}

// These refuse a tensor that is not one picture, of levels or of real numbers.

// The dimensions that `input` leaves open are taken from the picture's.
PictureGeometry input_geometry(const TensorInfo& input, int64_t height, int64_t width);

// `output` is the plan's, and `declared` is its shape in the model.
PictureGeometry output_geometry(const TensorInfo& output, const Shape& declared);

}  // namespace inlay::cli
