// Quantises the float weights and bias of a layer whose input is quantised.
//
// Weights become i8 in [-127, 127] with no zero point, as TFLite's converter and ONNX Runtime make
// them. Where there are fewer scales than the bias has channels, as in a deconvolution with groups,
// the scales repeat.

#pragma once

#include <cstdint>
#include <optional>

#include "graph/constant.h"

namespace inlay::dsl {

struct Quantized {
  graph::Constant constant;
  Quantization quantization;
};

// With a scale for each index of `axis`, or else one for all. A scale is widened where the bias,
// which may be empty, would otherwise be too large for the sums.
Quantized quantize_weights(const graph::Constant& weights, std::optional<int64_t> axis,
                           const std::vector<float>& bias, float input_scale);

// To i32, in units of the input's scale times the weights'.
graph::Constant quantize_bias(const std::vector<float>& bias, const Quantization& weights,
                              float input_scale);

}  // namespace inlay::dsl
