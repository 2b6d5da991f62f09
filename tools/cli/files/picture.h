// Pictures on their way in, a pixel at a time, and on their way out, a row at a time.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace inlay::cli {

// Red, green, blue and alpha as the file has them, with no gamma or colour profile applied.
using Pixel = std::array<uint16_t, 4>;

// The 8-bit level `n` is the sample `n * kSamplesPerLevel`, so that white is 65535.
inline constexpr int kSamplesPerLevel = 257;

// Takes each pixel once, in any order.
using PixelSink = std::function<void(int64_t y, int64_t x, const Pixel& pixel)>;

// What every kind of picture file decodes to. It is told the size, and says where the pixels go.
using Canvas = std::function<PixelSink(int64_t height, int64_t width)>;

// Refuses an absurd size, as a damaged header may give.
void check_picture_size(int64_t height, int64_t width);

// A whole picture in memory.
class Picture {
 public:
  Picture(int64_t height, int64_t width);

  int64_t height() const { return height_; }
  int64_t width() const { return width_; }

  Pixel& at(int64_t y, int64_t x) { return pixels_[y * width_ + x]; }
  const Pixel& at(int64_t y, int64_t x) const { return pixels_[y * width_ + x]; }

 private:
  int64_t height_;
  int64_t width_;
  std::vector<Pixel> pixels_;
};

struct PictureSize {
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;  // 1 for grey, 3 for RGB, 4 for RGBA.
};

// Fills `row` with the interleaved 8-bit levels of row `y`.
using RowSource = std::function<void(int64_t y, std::span<uint8_t> row)>;

}  // namespace inlay::cli
