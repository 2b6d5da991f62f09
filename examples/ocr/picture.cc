#include "examples/ocr/picture.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace {

constexpr int64_t kChannels = 3;

}  // namespace

Picture::Picture(const char* path) {
  png_image file = {.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&file, path) != 0) {
    file.format = PNG_FORMAT_BGR;
    size_ = {file.width, file.height};
    pixels_.assign(size_.width * size_.height * kChannels, 255);
    if (png_image_finish_read(&file, nullptr, pixels_.data(), 0, nullptr) != 0) return;
  }
  throw std::runtime_error(std::string(path) + ": " + file.message);
}

std::vector<float> Picture::planes(Rectangle part, Size to) const {
  const auto centre = [](int64_t index, int64_t count, float first, float last) {
    return std::lerp(first, last, (static_cast<float>(index) + 0.5F) / static_cast<float>(count));
  };
  std::vector<float> planes;
  for (int64_t channel = 0; channel < kChannels; ++channel) {
    for (int64_t row = 0; row < to.height; ++row) {
      for (int64_t column = 0; column < to.width; ++column) {
        const float x = centre(column, to.width, part.left, part.right);
        const float y = centre(row, to.height, part.top, part.bottom);
        planes.push_back(blend(x - 0.5F, y - 0.5F, channel) / 127.5F - 1);
      }
    }
  }
  return planes;
}

float Picture::blend(float x, float y, int64_t channel) const {
  const float left = std::floor(x);
  const float top = std::floor(y);
  const auto at = [&](int64_t right, int64_t down) -> float {
    const auto column = std::clamp<int64_t>(std::lround(left) + right, 0, size_.width - 1);
    const auto row = std::clamp<int64_t>(std::lround(top) + down, 0, size_.height - 1);
    return pixels_[(row * size_.width + column) * kChannels + channel];
  };
  return std::lerp(std::lerp(at(0, 0), at(1, 0), x - left), std::lerp(at(0, 1), at(1, 1), x - left),
                   y - top);
}

std::vector<Rectangle> patches_above(float threshold, std::span<const float> map, Size size) {
  std::vector<bool> seen(map.size());
  std::vector<int64_t> frontier;
  const auto reach = [&](int64_t x, int64_t y) {
    const int64_t at = y * size.width + x;
    if (x < 0 || x == size.width || y < 0 || y == size.height || seen[at]) return;
    seen[at] = true;
    if (map[at] > threshold) frontier.push_back(at);
  };

  std::vector<Rectangle> patches;
  for (int64_t start = 0; start < std::ssize(map); ++start) {
    reach(start % size.width, start / size.width);
    if (frontier.empty()) continue;
    Rectangle bounds = {INFINITY, INFINITY, 0, 0};
    while (!frontier.empty()) {
      const int64_t x = frontier.back() % size.width;
      const int64_t y = frontier.back() / size.width;
      frontier.pop_back();
      bounds = {std::min(bounds.left, static_cast<float>(x)),
                std::min(bounds.top, static_cast<float>(y)),
                std::max(bounds.right, static_cast<float>(x + 1)),
                std::max(bounds.bottom, static_cast<float>(y + 1))};
      for (const int64_t step : {-1, 1}) {
        reach(x + step, y);
        reach(x, y + step);
      }
    }
    patches.push_back(bounds);
  }
  return patches;
}
