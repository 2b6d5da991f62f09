// How a picture's levels, 0 to 255, correspond to a tensor's values.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inlay/types.h"
#include "tools/cli/files/picture.h"
#include "tools/cli/files/picture_geometry.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {

// What the first three channels hold. A fourth is alpha, and a lone channel is luma.
enum class ChannelOrder : uint8_t {
  rgb,
  bgr,
  ycbcr,  // As in JPEG: full range, with the colour differences centred on 128.
};

// value = (level * scale - mean) / deviation. A plain u8 tensor holds the levels themselves.
struct PixelFormat {
  ChannelOrder order = ChannelOrder::rgb;
  double scale = 1.0 / 255;
  std::vector<double> mean = {0};  // One for all channels, or one for each in the tensor's order.
  std::vector<double> deviation = {1};
};

// Converts both ways between pictures and tensors of one geometry.
class PixelConverter {
 public:
  // Refuses a format that does not suit the number of channels.
  PixelConverter(PictureGeometry geometry, const PixelFormat& format);

  const PictureSize& size() const { return geometry_.picture; }
  const TensorType& type() const { return geometry_.type; }

  void set_pixel(Tensor& tensor, int64_t y, int64_t x, const Pixel& pixel) const;

  // Rounds to the nearest level, and clamps.
  void to_row(const Tensor& tensor, int64_t y, std::span<uint8_t> row) const;

 private:
  // value = level * gain + bias
  struct Line {
    double gain = 1;
    double bias = 0;
  };

  PictureGeometry geometry_;
  ChannelOrder order_;
  std::vector<Line> lines_;  // For each channel.
};

}  // namespace inlay::cli
