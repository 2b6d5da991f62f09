// The layers with a weighted sum. inlay/layers.h has the options that all layers share.
//
//   bias           Whether to add "bias". By default, if the weights have one.
//   weight_scales  How float weights are quantised, where the input is. Integer weights come with
//                  their own "weight_scale".

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "inlay/layers/window.h"
#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

enum class WeightScales : uint8_t { per_channel, per_tensor };

// "weight" is [filters, channels / groups, kernel...].
struct Conv {
  std::string name{};
  int64_t filters = 0;
  Extent kernel = 1;
  Extent stride = 1;
  Padding padding{};
  Extent dilation = 1;
  int64_t groups = 1;
  std::optional<bool> bias{};
  std::optional<Encoding> encoding{};
  WeightScales weight_scales = WeightScales::per_channel;
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// A Conv with a group for each channel. "weight" is [channels * multiplier, 1, kernel...].
struct Depthwise {
  std::string name{};
  int64_t multiplier = 1;
  Extent kernel = 1;
  Extent stride = 1;
  Padding padding{};
  Extent dilation = 1;
  std::optional<bool> bias{};
  std::optional<Encoding> encoding{};
  WeightScales weight_scales = WeightScales::per_channel;
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// Transposed convolution. "weight" is [channels, filters / groups, kernel...].
struct Deconv {
  std::string name{};
  int64_t filters = 0;
  Extent kernel = 1;
  Extent stride = 1;
  Padding padding{};        // Crops the result.
  Extent output_padding{};  // Extends its end.
  Extent output_size{};     // If given, the cropping follows from it.
  InnerBorder inner_border{};
  Extent dilation = 1;
  int64_t groups = 1;
  std::optional<bool> bias{};
  std::optional<Encoding> encoding{};
  WeightScales weight_scales = WeightScales::per_channel;
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// Along the last axis, whatever the layout. "weight" is [units, that axis's size].
struct Dense {
  std::string name{};
  int64_t units = 0;
  std::optional<bool> bias{};
  std::optional<Encoding> encoding{};
  WeightScales weight_scales = WeightScales::per_channel;
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// The product of two tensors, as stacks of matrices: `MatMul{}(a, b)`.
struct MatMul {
  std::string name{};
  bool transpose_b = false;
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& a, const Tensor& b) const;
};

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
