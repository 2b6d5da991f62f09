// The picture handling around the two networks. None of it involves Inlay.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

struct Size {
  int64_t width;
  int64_t height;
};

struct Rectangle {
  float left;
  float top;
  float right;
  float bottom;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
};

class Picture {
 public:
  // Reads a PNG file. What is transparent becomes white.
  explicit Picture(const char* path);

  Size size() const { return size_; }

  // A part of the picture as PP-OCR takes it: planes of blue, green and red, from -1 to 1.
  std::vector<float> planes(Rectangle part, Size to) const;

 private:
  float blend(float x, float y, int64_t channel) const;

  Size size_{};
  std::vector<uint8_t> pixels_;
};

// The bounds of each connected patch of a map that is above the threshold.
std::vector<Rectangle> patches_above(float threshold, std::span<const float> map, Size size);
