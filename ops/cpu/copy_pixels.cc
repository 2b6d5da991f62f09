// Copies between any two layouts. Those that transpose 32-bit words move four at a time: every
// instruction set has such vectors, and memory would not keep up with wider ones.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "ops/cpu/image.h"

namespace inlay::ops::cpu {
namespace {

// From this many channels on, a call of memcpy for each pixel beats a plain loop.
constexpr int64_t kMemcpyChannels = 8;

// A transposing copy keeps a line of each of this many pixels in the first-level cache.
constexpr int64_t kTransposePixels = 64;

using Word = uint32_t;
constexpr int64_t kBlock = 4;
using Words = Word __attribute__((vector_size(kBlock * sizeof(Word))));

constexpr int64_t kColours = 3;

Run at(Run run, int64_t pixel, int64_t channel) {
  run.data += pixel * run.pixel_stride + channel * run.channel_stride;
  return run;
}

// With its pixels as channels, and its channels as pixels.
Run swapped(Run run) { return {run.data, run.channel_stride, run.pixel_stride}; }

Words load(Run from) {
  Words words;
  std::memcpy(&words, from.data, sizeof(words));
  return words;
}

void store(Words words, Run to) { std::memcpy(to.data, &words, sizeof(words)); }

// Interleave the first halves of two vectors, or the second.
Words low(Words a, Words b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
Words high(Words a, Words b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }

std::array<Words, kBlock> transposed(Words a, Words b, Words c, Words d) {
  return {low(low(a, c), low(b, d)), high(low(a, c), low(b, d)), low(high(a, c), high(b, d)),
          high(high(a, c), high(b, d))};
}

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

// From planes of words to pixels of them.
void interleave(Run from, Run to, int64_t pixels, int64_t channels) {
  const int64_t whole_pixels = pixels - pixels % kBlock;
  const int64_t whole_channels = channels - channels % kBlock;
  for (int64_t first = 0; first < whole_channels; first += kTransposePixels) {
    const int64_t last = std::min(first + kTransposePixels, whole_channels);
    for (int64_t p = 0; p < whole_pixels; p += kBlock) {
      for (int64_t c = first; c < last; c += kBlock) {
        const auto plane = [&](int64_t i) { return load(at(from, p, c + i)); };
        const std::array block = transposed(plane(0), plane(1), plane(2), plane(3));
#pragma GCC unroll 4
        for (int64_t i = 0; i < kBlock; ++i) store(block[i], at(to, p + i, c));
      }
    }
  }
  copy_elements<sizeof(Word)>(at(from, 0, whole_channels), at(to, 0, whole_channels), pixels,
                              channels - whole_channels);
  copy_elements<sizeof(Word)>(at(from, whole_pixels, 0), at(to, whole_pixels, 0),
                              pixels - whole_pixels, whole_channels);
}

// The same for three channels with no gaps between pixels, as most networks begin. Each store
// spills a word onto the next pixel, which is written after it.
void interleave_colours(Run from, Run to, int64_t pixels) {
  int64_t p = 0;
  for (; p + kBlock < pixels; p += kBlock) {
    const auto plane = [&](int64_t c) { return load(at(from, p, c)); };
    const std::array block = transposed(plane(0), plane(1), plane(2), plane(2));
#pragma GCC unroll 4
    for (int64_t i = 0; i < kBlock; ++i) store(block[i], at(to, p + i, 0));
  }
  copy_elements<sizeof(Word)>(at(from, p, 0), at(to, p, 0), pixels - p, kColours);
}

}  // namespace

void copy_pixels(Run from, Run to, int64_t pixels, int64_t channels, DType dtype) {
  const int64_t element = size_of(dtype);
  const int64_t bytes = channels * element;
  const bool interleaved = from.channel_stride == element && to.channel_stride == element;
  const bool blocks = std::min(pixels, channels) >= kBlock;
  const auto interleaves = [&](Run source, Run target) {
    return element == sizeof(Word) && source.pixel_stride == element &&
           target.channel_stride == element;
  };
  if (interleaved && from.pixel_stride == bytes && to.pixel_stride == bytes) {
    std::memcpy(to.data, from.data, pixels * bytes);
  } else if (interleaved && channels >= kMemcpyChannels) {
    for (int64_t p = 0; p < pixels; ++p) std::memcpy(at(to, p, 0).data, at(from, p, 0).data, bytes);
  } else if (channels == kColours && to.pixel_stride == bytes && interleaves(from, to)) {
    interleave_colours(from, to, pixels);
  } else if (blocks && interleaves(from, to)) {
    interleave(from, to, pixels, channels);
  } else if (blocks && interleaves(swapped(from), swapped(to))) {
    interleave(swapped(from), swapped(to), /*pixels=*/channels, /*channels=*/pixels);
  } else {
    constexpr std::array kBySize = {copy_elements<1>, copy_elements<2>, copy_elements<4>,
                                    copy_elements<8>};
    kBySize[std::countr_zero(static_cast<uint64_t>(element))](from, to, pixels, channels);
  }
}

}  // namespace inlay::ops::cpu
