// The layers that change a picture's size without weights. inlay/layers.h has the common options.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inlay/layers/window.h"
#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

struct MaxPool {
  std::string name{};
  Extent kernel{};
  Extent stride{};  // By default, the kernel.
  Padding padding{};
  Extent dilation = 1;
  bool ceil_mode = false;  // Whether a window may hang over the end.
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

struct AveragePool {
  std::string name{};
  Extent kernel{};
  Extent stride{};  // By default, the kernel.
  Padding padding{};
  Extent dilation = 1;
  bool ceil_mode = false;
  bool count_padding = true;  // Whether padding counts towards the divisor, as it does in PyTorch.
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// Give one of `scale`, `size`, `like` and `axis_scales`.
struct Resize {
  enum class Mode : uint8_t { nearest, linear, cubic };
  enum class Coordinates : uint8_t {
    half_pixel,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    asymmetric_f32,
    half_pixel_centred,
    pixel_centres,
  };
  enum class Rounding : uint8_t { half_down, half_up, floor, ceil };

  std::string name{};
  PerAxis<float> scale{};
  Extent size{};
  std::optional<Tensor> like{};      // Takes this tensor's spatial sizes, even if they are open.
  std::vector<float> axis_scales{};  // One for every axis, spatial or not.
  Mode mode = Mode::nearest;

  // By default as in PyTorch: `asymmetric_f32` and `floor` for nearest, `half_pixel` for linear.
  // Other coordinates round `half_down`.
  std::optional<Coordinates> coordinates{};
  std::optional<Rounding> rounding{};

  std::optional<Encoding> encoding{};
  std::string method{};

  float cubic_a = -0.75F;
  bool antialias = false;
  bool exclude_outside = false;  // Whether taps beyond the edge weigh nothing, or repeat the edge.

  // The part to resize, corner to corner: every axis's start, then every axis's end, from 0 to 1.
  std::vector<float> region{};
  float fill = 0;  // Where the region lies outside the input.

  Tensor operator()(const Tensor& x) const;
};

// Samples a channels-first picture at the places in `grid`, as PyTorch's grid_sample does.
struct GridSample {
  enum class Border : uint8_t { zeros, edge, reflect };

  std::string name{};
  Resize::Mode mode = Resize::Mode::linear;
  Border border = Border::zeros;
  bool align_corners = false;

  Tensor operator()(const Tensor& x, const Tensor& grid) const;
};

// Zero-insertion upsampling: pixels end up `stride` apart, inside a border of zeros. With a padding
// of `kernel - 1`, and then a Conv with the flipped kernel, it equals a Deconv.
struct InsertZeros {
  std::string name{};
  Extent stride = 1;
  Padding padding{};
  InnerBorder inner_border{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
