#include "tools/cli/files/pixel_format.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

using Levels = std::array<double, 4>;

// The shares of luma in ITU-R BT.601, and the factors that fit each colour difference in 8 bits.
constexpr double kRedShare = 0.299;
constexpr double kBlueShare = 0.114;
constexpr double kGreenShare = 1 - kRedShare - kBlueShare;
constexpr double kRedRange = 2 * (1 - kRedShare);
constexpr double kBlueRange = 2 * (1 - kBlueShare);
constexpr double kNeutral = 128;

Levels from_rgba(ChannelOrder order, const Levels& rgba) {
  const auto [red, green, blue, alpha] = rgba;
  if (order == ChannelOrder::rgb) return rgba;
  if (order == ChannelOrder::bgr) return {blue, green, red, alpha};
  // In this form a grey pixel keeps its level exactly.
  const double luma = green + kRedShare * (red - green) + kBlueShare * (blue - green);
  return {luma, kNeutral + (blue - luma) / kBlueRange, kNeutral + (red - luma) / kRedRange, alpha};
}

Levels to_rgba(ChannelOrder order, const Levels& channels) {
  if (order != ChannelOrder::ycbcr) return from_rgba(order, channels);  // Its own inverse.
  const auto [luma, blue_difference, red_difference, alpha] = channels;
  const double red = luma + kRedRange * (red_difference - kNeutral);
  const double blue = luma + kBlueRange * (blue_difference - kNeutral);
  return {red, (luma - kRedShare * red - kBlueShare * blue) / kGreenShare, blue, alpha};
}

// NaN becomes black.
uint8_t round_level(double level) {
  return level > 0 ? static_cast<uint8_t>(std::lround(std::min(level, 255.0))) : 0;
}

std::vector<double> per_channel(std::vector<double> values, size_t channels,
                                std::string_view what) {
  if (values.size() != 1 && values.size() != channels) {
    refuse("the {} has {} values for {} channel(s); give one for all, or one for each", what,
           values.size(), channels);
  }
  values.resize(channels, values.front());
  return values;
}

}  // namespace

PixelConverter::PixelConverter(PictureGeometry geometry, const PixelFormat& format)
    : geometry_(std::move(geometry)),
      order_(size().channels == 1 ? ChannelOrder::ycbcr : format.order),
      lines_(size().channels) {
  if (holds_levels(geometry_.type)) return;
  const std::vector<double> mean = per_channel(format.mean, lines_.size(), "mean");
  const std::vector<double> deviation = per_channel(format.deviation, lines_.size(), "deviation");
  for (size_t c = 0; c < lines_.size(); ++c) {
    if (format.scale == 0 || deviation[c] == 0) refuse("neither scale nor deviation may be 0");
    lines_[c] = {.gain = format.scale / deviation[c], .bias = -mean[c] / deviation[c]};
  }
}

void PixelConverter::set_pixel(Tensor& tensor, int64_t y, int64_t x, const Pixel& pixel) const {
  Levels rgba;
  std::ranges::transform(pixel, rgba.begin(),
                         [](double sample) { return sample / kSamplesPerLevel; });
  const Levels levels = from_rgba(order_, rgba);
  for (int64_t c = 0; c < size().channels; ++c) {
    tensor.set_value(geometry_.offset(y, x, c), levels[c] * lines_[c].gain + lines_[c].bias);
  }
}

void PixelConverter::to_row(const Tensor& tensor, int64_t y, std::span<uint8_t> row) const {
  const int64_t channels = size().channels;
  for (int64_t x = 0; x < size().width; ++x) {
    Levels levels = {0, kNeutral, kNeutral, 0};  // A lone channel is luma with no colour.
    for (int64_t c = 0; c < channels; ++c) {
      const double value = tensor.value(geometry_.offset(y, x, c));
      levels[c] = (value - lines_[c].bias) / lines_[c].gain;
    }
    const Levels rgba = to_rgba(order_, levels);
    for (int64_t c = 0; c < channels; ++c) row[x * channels + c] = round_level(rgba[c]);
  }
}

}  // namespace inlay::cli
