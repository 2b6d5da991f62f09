#include "ops/cpu/image.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace inlay::ops::cpu {
namespace {

// From this many channels on, a call of memcpy for each pixel beats a plain loop.
constexpr int64_t kMemcpyChannels = 8;

// A transposing copy keeps a line of each of this many pixels in the first-level cache.
constexpr int64_t kTransposePixels = 64;

// With fewer columns than this for each channel, going from plane to plane at every row is slower
// than going through memory in order.
constexpr int64_t kPlanarColumns = 4;

template <size_t Bytes>
void copy_elements(Run from, Run to, int64_t pixels, int64_t channels) {
  for (int64_t first = 0; first < pixels; first += kTransposePixels) {
    const int64_t last = std::min(first + kTransposePixels, pixels);
    for (int64_t c = 0; c < channels; ++c) {
      const std::byte* source = from.data + c * from.channel_stride;
      std::byte* target = to.data + c * to.channel_stride;
#pragma GCC unroll 4
      for (int64_t p = first; p < last; ++p) {
        std::memcpy(target + p * to.pixel_stride, source + p * from.pixel_stride, Bytes);
      }
    }
  }
}

// Transposes a matrix of 32-bit words whose sizes are multiples of kBlock. Every instruction set
// has vectors of four, and memory would not keep up with wider ones.
constexpr int64_t kBlock = 4;

void transpose_words(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
                     int64_t rows, int64_t columns) {
  using Words = uint32_t __attribute__((vector_size(16)));
  const auto low = [](Words a, Words b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
  const auto high = [](Words a, Words b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
  for (int64_t first = 0; first < rows; first += kTransposePixels) {
    for (int64_t j = 0; j < columns; j += kBlock) {
      for (int64_t i = first; i < std::min(first + kTransposePixels, rows); i += kBlock) {
        const auto load = [&](int64_t row) {
          Words words;
          std::memcpy(&words, from + (i + row) * from_stride + j * sizeof(uint32_t), sizeof(words));
          return words;
        };
        const auto store = [&](int64_t row, Words words) {
          std::memcpy(to + (j + row) * to_stride + i * sizeof(uint32_t), &words, sizeof(words));
        };
        const std::array<Words, kBlock> in = {load(0), load(1), load(2), load(3)};
        store(0, low(low(in[0], in[2]), low(in[1], in[3])));
        store(1, high(low(in[0], in[2]), low(in[1], in[3])));
        store(2, low(high(in[0], in[2]), high(in[1], in[3])));
        store(3, high(high(in[0], in[2]), high(in[1], in[3])));
      }
    }
  }
}

// Words whose channels are adjacent in `from`, and whose pixels are in `to`.
void transpose_pixels(Run from, Run to, int64_t pixels, int64_t channels) {
  const int64_t rows = pixels - pixels % kBlock;
  const int64_t columns = channels - channels % kBlock;
  transpose_words(from.data, from.pixel_stride, to.data, to.channel_stride, rows, columns);
  copy_elements<4>(from.from(0, columns), to.from(0, columns), pixels, channels - columns);
  copy_elements<4>(from.from(rows, 0), to.from(rows, 0), pixels - rows, columns);
}

}  // namespace

Axes Axes::spatial(size_t rank) {
  return rank == 3 ? Axes{.image = 0, .x = 2, .channel = 1}
                   : Axes{.image = 0, .y = 2, .x = 3, .channel = 1};
}

Axes Axes::planar(size_t rank) {
  Axes axes = spatial(rank);
  std::swap(axes.x, axes.channel);
  return axes;
}

std::optional<Axes> Axes::of_picture(const Sizes& sizes, const Order& order) {
  const size_t rank = sizes.size();
  if (rank != 3 && rank != 4) return std::nullopt;
  if (sizes[1] > 1 && same_layout(sizes, order, channels_last(rank))) return spatial(rank);
  const bool wide = sizes.back() >= kPlanarColumns * sizes[1];
  if (wide && same_layout(sizes, order, row_major(rank))) return planar(rank);
  return std::nullopt;
}

Axes Axes::innermost(const Order& axes) {
  const auto from_end = [&](size_t i) { return i < axes.size() ? axes.rbegin()[i] : kNone; };
  return {.image = from_end(3), .y = from_end(2), .x = from_end(1), .channel = from_end(0)};
}

Box Axes::whole(const Sizes& sizes) const {
  const auto size = [&](int64_t axis) { return axis == kNone ? 1 : sizes[axis]; };
  return {{0, size(image) * size(y)}, {0, size(x)}, {0, size(channel)}};
}

Order with_innermost(Order order, int64_t axis) {
  std::erase(order, axis);
  order.push_back(axis);
  return order;
}

std::pair<Order, Order> divide_axes(const Order& order, const Sizes& chosen) {
  std::pair<Order, Order> parts;
  for (const int64_t axis : order) {
    const bool is_chosen = std::ranges::count(chosen, axis) > 0 ||
                           std::ranges::count(chosen, axis - std::ssize(order)) > 0;
    (is_chosen ? parts.second : parts.first).push_back(axis);
  }
  return parts;
}

Image Image::of(const View& view, const Axes& axes) {
  const int64_t bytes = size_of(view.dtype);
  const auto stride = [&](int64_t axis, int64_t otherwise) {
    return bytes * (axis == Axes::kNone || view.sizes[axis] == 1 ? otherwise : view.strides[axis]);
  };
  return {.data = view.data,
          .image_stride = stride(axes.image, 0),
          .row_stride = stride(axes.y, 0),
          .pixel_stride = stride(axes.x, 0),
          .channel_stride = stride(axes.channel, 1),
          .ring_rows = static_cast<uint32_t>(view.ring_rows)};
}

Image Image::holding(const Box& box, int64_t height, int64_t channels, DType dtype, void* memory) {
  const int64_t pixel = channels * size_of(dtype);
  const int64_t row = box.columns.size() * pixel;
  return {.data = static_cast<std::byte*>(memory),
          .origin = -box.rows.begin * row - box.columns.begin * pixel,
          .image_stride = height * row,
          .row_stride = row,
          .pixel_stride = pixel,
          .channel_stride = size_of(dtype)};
}

void copy_pixels(Run from, Run to, int64_t pixels, int64_t channels, DType dtype) {
  const int64_t element = size_of(dtype);
  const int64_t bytes = channels * element;
  const bool interleaved = from.channel_stride == element && to.channel_stride == element;
  const auto transposes = [&](Run a, Run b) {
    return element == sizeof(uint32_t) && a.channel_stride == element &&
           b.pixel_stride == element && std::min(pixels, channels) >= kBlock;
  };
  if (interleaved && from.pixel_stride == bytes && to.pixel_stride == bytes) {
    std::memcpy(to.data, from.data, pixels * bytes);
  } else if (interleaved && channels >= kMemcpyChannels) {
    for (int64_t p = 0; p < pixels; ++p) {
      std::memcpy(to.data + p * to.pixel_stride, from.data + p * from.pixel_stride, bytes);
    }
  } else if (transposes(from, to)) {
    transpose_pixels(from, to, pixels, channels);
  } else if (transposes(from.swapped(), to.swapped())) {
    transpose_pixels(from.swapped(), to.swapped(), channels, pixels);
  } else {
    constexpr std::array kBySize = {copy_elements<1>, copy_elements<2>, copy_elements<4>,
                                    copy_elements<8>};
    kBySize[std::countr_zero(static_cast<uint64_t>(element))](from, to, pixels, channels);
  }
}

}  // namespace inlay::ops::cpu
