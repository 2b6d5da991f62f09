// A tensor as the CPU kernels address it: images, rows, pixels and channels.
//
// Code reaches memory a row at a time, through `pixel()` and the pixel stride, and never assumes
// that rows touch. So an image can as well be a slice of a concatenation, one phase of a
// deconvolution's output, or a rolling buffer for a tensor that never exists whole.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include "ops/box.h"
#include "ops/lattice.h"
#include "ops/view.h"

namespace inlay::ops::cpu {

// Which axis of a tensor plays each part. A part that none plays has size 1, or is broadcast.
struct Axes {
  static constexpr int64_t kNone = -1;
  static constexpr size_t kMost = 4;

  int64_t image = kNone;
  int64_t y = kNone;
  int64_t x = kNone;
  int64_t channel = kNone;

  // For a batch of 1-D or 2-D feature maps.
  static Axes spatial(size_t rank);

  // The same for maps that lie a channel after another: vectors run along their rows.
  static Axes planar(size_t rank);

  // One of those two, if it suits a tensor in this order.
  static std::optional<Axes> of_picture(const Sizes& sizes, const Order& order);

  // The last of `axes` is the channel, the one before it x, and so on. There are at most four.
  static Axes innermost(const Order& axes);

  int64_t height(const Sizes& sizes) const { return y == kNone ? 1 : sizes[y]; }
  Box whole(const Sizes& sizes) const;
  bool operator==(const Axes&) const = default;
};

// `order`, with `axis` moved to the end.
Order with_innermost(Order order, int64_t axis);

// The axes of `order` that are not among `chosen`, and those that are. Negative ones count.
std::pair<Order, Order> divide_axes(const Order& order, const Sizes& chosen);

// Pixels along a row. Here and in Image, strides are in bytes.
struct Run {
  std::byte* data;
  int64_t pixel_stride;
  int64_t channel_stride;
};

// Filling tables of pointers is a tenth of a narrow layer's time, so it goes two at a time.
template <class Pointer>
void point_along(Run run, int64_t pixels, Pointer* table) {
  using Pair = intptr_t __attribute__((vector_size(2 * sizeof(intptr_t))));
  Pair pair = Pair{0, run.pixel_stride} + reinterpret_cast<intptr_t>(run.data);
#pragma GCC unroll 4
  for (int64_t i = 0; i + 1 < pixels; i += 2, pair += 2 * run.pixel_stride) {
    std::memcpy(static_cast<void*>(table + i), &pair, sizeof(pair));
  }
  if (pixels % 2 == 1) table[pixels - 1] = run.data + (pixels - 1) * run.pixel_stride;
}

void copy_pixels(Run from, Run to, int64_t pixels, int64_t channels, DType dtype);

struct Image {
  std::byte* data = nullptr;
  int64_t origin = 0;  // Of pixel (0, 0, 0), which need not exist.
  int64_t image_stride = 0;
  int64_t row_stride = 0;
  int64_t pixel_stride = 0;
  int64_t channel_stride = 0;  // Only copies read it: for vector kernels, channels are adjacent.
  Lattice rows;                // Which rows of the tensor are this image's.
  uint32_t ring_rows = 0;      // As in View.

  static Image of(const View& view, const Axes& axes);

  // Dense memory for just the pixels of `box`, which keep their coordinates.
  static Image holding(const Box& box, int64_t height, int64_t channels, DType dtype, void* memory);

  std::byte* pixel(int64_t image, int64_t y, int64_t x) const { return data + offset(image, y, x); }

  Run run(int64_t image, int64_t y, Lattice x, int64_t channel = 0) const {
    return {pixel(image, y, x.first) + channel * channel_stride, pixel_stride * x.step,
            channel_stride};
  }

  Image subsample(Lattice y, Lattice x) const {
    Image part = *this;
    part.origin += x.first * pixel_stride;
    part.rows = {rows.at(y.first), rows.step * y.step};
    part.pixel_stride *= x.step;
    return part;
  }

  int64_t offset(int64_t image, int64_t y, int64_t x) const {
    const int64_t row = ring_rows == 0 ? rows.at(y) : static_cast<uint32_t>(rows.at(y)) % ring_rows;
    return origin + image * image_stride + row * row_stride + x * pixel_stride;
  }
};

// Calls `visit(image, y, index)` for each of `rows`, where `index` counts from the first.
template <class Visit>
void for_each_row(Range rows, int64_t height, const Visit& visit) {
  int64_t image = rows.begin / height;
  int64_t y = rows.begin % height;
  for (int64_t index = 0; index < rows.size(); ++index) {
    visit(image, y, index);
    if (++y == height) {
      y = 0;
      ++image;
    }
  }
}

// Calls `visit(image, part)` for each image that `box` touches. The part's rows are the image's.
template <class Visit>
void for_each_image(const Box& box, int64_t height, const Visit& visit) {
  for (int64_t top = box.rows.begin / height * height; top < box.rows.end; top += height) {
    const Range rows = box.rows.within({top, top + height});
    visit(top / height, Box{{rows.begin - top, rows.end - top}, box.columns, box.channels});
  }
}

// Bounds on the pieces that a kernel cuts its box into, so that its working set fits a cache and
// its scratch does not grow with the picture.
struct ChunkLimit {
  int64_t pixels;

  // Cuts fall between whole tiles of this size, counted from the box's corner.
  int64_t tile_rows = 1;
  int64_t tile_columns = 1;
};

template <class Visit>
void for_each_chunk(const Box& box, ChunkLimit limit, const Visit& visit) {
  if (box.rows.empty() || box.columns.empty() || box.channels.empty()) return;
  const int64_t most = limit.pixels / (limit.tile_rows * limit.tile_columns);
  const int64_t width = ceil_div(box.columns.size(), limit.tile_columns);
  const int64_t across = ceil_div(width, most);
  const int64_t down =
      ceil_div(ceil_div(box.rows.size(), limit.tile_rows), most / ceil_div(width, across));
  for (int64_t i = 0; i < down; ++i) {
    for (int64_t j = 0; j < across; ++j) {
      visit(Box{box.rows.part(i, down, limit.tile_rows),
                box.columns.part(j, across, limit.tile_columns), box.channels});
    }
  }
}

}  // namespace inlay::ops::cpu
