#include "tools/cli/files/resize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace inlay::cli {
namespace {

constexpr double kCubicRadius = 2;

// The Catmull-Rom spline.
double cubic(double distance) {
  const double x = std::abs(distance);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < kCubicRadius ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

// The run of source pixels that one new pixel is a weighted sum of.
struct Filter {
  int64_t first = 0;
  std::vector<double> weights;  // They sum to 1, even where the picture's edge cuts them short.
};

Filter make_filter(int64_t position, int64_t old_size, int64_t new_size) {
  const double step = static_cast<double>(old_size) / static_cast<double>(new_size);
  const double stretch = std::max(step, 1.0);
  const double center = (static_cast<double>(position) + 0.5) * step;
  const double reach = kCubicRadius * stretch;

  Filter filter{.first = std::max<int64_t>(std::llround(center - reach), 0)};
  const int64_t end = std::min<int64_t>(std::llround(center + reach), old_size);
  double total = 0;
  for (int64_t i = filter.first; i < end; ++i) {
    total += filter.weights.emplace_back(cubic((static_cast<double>(i) + 0.5 - center) / stretch));
  }
  for (double& weight : filter.weights) weight /= total;
  return filter;
}

Pixel apply(const Filter& filter, const Pixel* row) {
  std::array<double, 4> sums{};
  const Pixel* source = row + filter.first;
  for (size_t i = 0; i < filter.weights.size(); ++i) {
    for (size_t c = 0; c < sums.size(); ++c) sums[c] += filter.weights[i] * source[i][c];
  }
  Pixel pixel;
  std::ranges::transform(sums, pixel.begin(), [](double sum) {
    return static_cast<uint16_t>(std::clamp<int64_t>(std::llround(sum), 0, UINT16_MAX));
  });
  return pixel;
}

// Each row becomes a column of `length` pixels, so that doing this twice resizes both axes.
void resize_rows_into_columns(const Picture& picture, int64_t length, const PixelSink& paint) {
  for (int64_t x = 0; x < length; ++x) {
    const Filter filter = make_filter(x, picture.width(), length);
    for (int64_t y = 0; y < picture.height(); ++y) paint(x, y, apply(filter, &picture.at(y, 0)));
  }
}

}  // namespace

void resize(const Picture& picture, int64_t height, int64_t width, const PixelSink& paint) {
  Picture halfway(width, picture.height());
  resize_rows_into_columns(
      picture, width, [&](int64_t y, int64_t x, const Pixel& pixel) { halfway.at(y, x) = pixel; });
  resize_rows_into_columns(halfway, height, paint);
}

}  // namespace inlay::cli
