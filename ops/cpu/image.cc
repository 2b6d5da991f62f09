#include "ops/cpu/image.h"

#include <algorithm>

namespace inlay::ops::cpu {
namespace {

// From this many channels on, a call of memcpy for each pixel beats a plain loop.
constexpr int64_t kMemcpyChannels = 8;

// A transposing copy keeps a line of each of this many pixels in the first-level cache.
constexpr int64_t kTransposePixels = 64;

}  // namespace

Axes Axes::spatial(size_t rank) {
  return rank == 3 ? Axes{.image = 0, .x = 2, .channel = 1}
                   : Axes{.image = 0, .y = 2, .x = 3, .channel = 1};
}

Axes Axes::innermost(const Order& axes) {
  const auto from_end = [&](size_t i) { return i < axes.size() ? axes.rbegin()[i] : kNone; };
  return {.image = from_end(3), .y = from_end(2), .x = from_end(1), .channel = from_end(0)};
}

Box Axes::whole(const Sizes& sizes) const {
  const auto size = [&](int64_t axis) { return axis == kNone ? 1 : sizes[axis]; };
  return {{0, size(image) * size(y)}, {0, size(x)}, {0, size(channel)}};
}

Image Image::of(const View& view, const Axes& axes) {
  const auto stride = [&](int64_t axis, int64_t otherwise) {
    return axis == Axes::kNone || view.sizes[axis] == 1 ? otherwise : view.strides[axis];
  };
  return {view.as<float>(),       0, stride(axes.image, 0), stride(axes.y, 0), stride(axes.x, 0),
          stride(axes.channel, 1)};
}

Image Image::holding(const Box& box, int64_t height, int64_t channels, float* memory) {
  const int64_t row = box.columns.size() * channels;
  return {memory, -box.rows.begin * row - box.columns.begin * channels, height * row, row,
          channels};
}

void copy_pixels(Run from, Run to, int64_t pixels, int64_t channels) {
  const bool interleaved = from.channel_stride == 1 && to.channel_stride == 1;
  if (interleaved && from.pixel_stride == channels && to.pixel_stride == channels) {
    std::copy_n(from.data, pixels * channels, to.data);
  } else if (interleaved && channels >= kMemcpyChannels) {
    for (int64_t p = 0; p < pixels; ++p) {
      std::copy_n(from.data + p * from.pixel_stride, channels, to.data + p * to.pixel_stride);
    }
  } else {
    for (int64_t first = 0; first < pixels; first += kTransposePixels) {
      const int64_t last = std::min(first + kTransposePixels, pixels);
      for (int64_t c = 0; c < channels; ++c) {
        const float* source = from.data + c * from.channel_stride;
        float* target = to.data + c * to.channel_stride;
#pragma GCC unroll 4
        for (int64_t p = first; p < last; ++p) {
          target[p * to.pixel_stride] = source[p * from.pixel_stride];
        }
      }
    }
  }
}

}  // namespace inlay::ops::cpu
