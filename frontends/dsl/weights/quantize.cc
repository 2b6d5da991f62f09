#include "frontends/dsl/weights/quantize.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"

namespace inlay::dsl {
namespace {

constexpr float kLargestWeight = 127;

// The largest bias that leaves the sums ample room, and is exact in f32.
constexpr float kLargestBias = 1 << 24;

float magnitude(float number) {
  require(std::isfinite(number), "a weight is {}, which cannot be quantised", number);
  return std::abs(number);
}

}  // namespace

Quantized quantize_weights(const graph::Constant& weights, std::optional<int64_t> axis,
                           const std::vector<float>& bias, float input_scale) {
  const Sizes& sizes = weights.sizes();
  const int64_t run = axis ? element_count({sizes.begin() + *axis + 1, sizes.end()}) : 1;
  std::vector<float> scales(axis ? sizes[*axis] : 1);
  const auto scale_of = [&](int64_t index) -> float& {
    return scales[index / run % scales.size()];
  };

  for (int64_t i = 0; i < weights.count(); ++i) {
    scale_of(i) = std::max(scale_of(i), magnitude(weights.at<float>(i)) / kLargestWeight);
  }
  for (size_t channel = 0; channel < bias.size(); ++channel) {
    float& scale = scales[channel % scales.size()];
    scale = std::max(scale, magnitude(bias[channel]) / input_scale / kLargestBias);
  }
  for (float& scale : scales) scale = std::isnormal(scale) ? scale : 1;  // Any will do for zeros.

  std::vector<int8_t> stored(weights.count());
  for (int64_t i = 0; i < weights.count(); ++i) {
    stored[i] = static_cast<int8_t>(std::round(weights.at<float>(i) / scale_of(i)));
  }
  return {graph::Constant::of(sizes, stored),
          {scales, std::vector<int32_t>(scales.size()), axis.value_or(0)}};
}

graph::Constant quantize_bias(const std::vector<float>& bias, const Quantization& weights,
                              float input_scale) {
  std::vector<int32_t> stored(bias.size());
  for (size_t channel = 0; channel < bias.size(); ++channel) {
    const double unit = double{input_scale} * weights.scales[channel % weights.scales.size()];
    const double units = std::round(bias[channel] / unit);
    require(std::abs(units) <= std::numeric_limits<int32_t>::max(),
            "the bias of channel {} is {}, which does not fit in i32 in units of {}", channel,
            bias[channel], unit);
    stored[channel] = static_cast<int32_t>(units);
  }
  return graph::Constant::of({std::ssize(stored)}, stored);
}

}  // namespace inlay::dsl
