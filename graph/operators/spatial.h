// The operators that slide a window over the spatial axes, or resample them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;

// How a kernel slides over the one or two spatial axes. An empty list means the default throughout.
struct Window {
  // `same_*` work the pads out from the sizes. Upper puts the odd unit at the end, lower first.
  enum class Padding : uint8_t { given, same_upper, same_lower };

  Sizes strides;
  Sizes dilations;
  Sizes pads_begin;
  Sizes pads_end;
  Padding padding = Padding::given;
  Layout layout = Layout::nchw;  // Of the input and the output. Weights do not depend on it.

  // Where the channel axis, and the first spatial one, are among a tensor's axes.
  size_t channel_axis(size_t rank) const { return layout == Layout::nchw ? 1 : rank - 1; }
  size_t first_spatial_axis() const { return layout == Layout::nchw ? 2 : 1; }

  static void fields(auto& self, auto&& field) {
    field("strides", self.strides);
    field("dilations", self.dilations);
    field("pads_begin", self.pads_begin);
    field("pads_end", self.pads_end);
    field("padding", self.padding);
    field("layout", self.layout);
  }
};

// (x, weights [out, in / groups, k...], bias?, scale?)
struct Conv {
  Window window;
  int64_t groups = 1;

  static constexpr std::string_view kName = "conv";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    Window::fields(self.window, field);
    field("groups", self.groups);
  }
};

// (x, weights [in, out / groups, k...], bias?, scale?). Pads crop; a negative one extends.
struct Deconv {
  Window window;
  int64_t groups = 1;
  Sizes output_padding;
  Sizes output_sizes;  // Of the spatial axes. If given, the pads follow from them.

  static constexpr std::string_view kName = "deconv";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    Window::fields(self.window, field);
    field("groups", self.groups);
    field("output_padding", self.output_padding);
    field("output_sizes", self.output_sizes);
  }
};

// (x). Padding never wins a maximum. Of no elements, the maximum is -infinity and the average 0.
struct Pool {
  enum class Kind : uint8_t { max, average };

  Kind kind = Kind::max;
  Sizes kernel;
  Window window;
  bool ceil_mode = false;
  bool count_padding = false;  // Whether padding counts towards an average's divisor.

  static constexpr std::string_view kName = "pool";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("kernel", self.kernel);
    Window::fields(self.window, field);
    field("ceil_mode", self.ceil_mode);
    field("count_padding", self.count_padding);
  }
};

// (x). Zero-insertion upsampling: input i goes to output `i * stride + pad_begin`, and all else is
// a real zero. The window's pads are the border, and it has no dilation or padding rule.
struct InsertZeros {
  Window window;

  static constexpr std::string_view kName = "insert_zeros";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { Window::fields(self.window, field); }
};

// (x, scales?, sizes?), with at least one of the two, and an entry in it for each axis. Of both,
// the sizes decide the shape and the scales the coordinates.
struct Resize {
  enum class Mode : uint8_t { nearest, linear, cubic };
  enum class Coordinates : uint8_t {
    half_pixel,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    asymmetric_f32,      // Times a step that is rounded to f32, as in TFLite and PyTorch.
    half_pixel_centred,  // As half_pixel, but what rounding the size cuts off comes from both ends.
    pixel_centres,       // As half_pixel, but with no half taken off at the end.
    region,              // As align_corners, but to the corners of `region`.
  };
  enum class Rounding : uint8_t { half_down, half_up, floor, ceil };  // For `nearest`.

  Mode mode = Mode::nearest;
  Coordinates coordinates = Coordinates::half_pixel;
  Rounding rounding = Rounding::half_down;
  float cubic_a = -0.75F;        // The slope of the cubic filter, one pixel from its centre.
  bool antialias = false;        // Whether the filter widens along an axis that shrinks.
  bool exclude_outside = false;  // Whether taps beyond the edge weigh nothing, or repeat the edge.
  std::vector<float> region;     // Every axis's start, then every axis's end, from 0 to 1.
  float fill = 0;                // The result where `region` lies outside the input.

  // Whether each output takes one or two inputs along an axis: a graph::Sample. No other Resize has
  // a quantised form.
  bool has_two_taps() const {
    return mode != Mode::cubic && !antialias && coordinates != Coordinates::region;
  }

  static constexpr std::string_view kName = "resize";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("mode", self.mode);
    field("coordinates", self.coordinates);
    field("rounding", self.rounding);
    field("cubic_a", self.cubic_a);
    field("antialias", self.antialias);
    field("exclude_outside", self.exclude_outside);
    field("region", self.region);
    field("fill", self.fill);
  }
};

// (x [n, channels, spatial...], grid [n, places..., spatial axes]), in floating point. Gives
// [n, channels, places...]. A place's coordinates run from -1 to 1, and the last axis's comes
// first.
struct GridSample {
  enum class Border : uint8_t { zeros, edge, reflect };

  Resize::Mode mode = Resize::Mode::linear;
  Border border = Border::zeros;
  bool align_corners =
      false;  // Whether -1 and 1 are the centres of the outer pixels, or their edges.

  static constexpr std::string_view kName = "grid_sample";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("mode", self.mode);
    field("border", self.border);
    field("align_corners", self.align_corners);
  }
};

}  // namespace inlay::graph
