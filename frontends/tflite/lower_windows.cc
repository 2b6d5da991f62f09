// Convolutions, deconvolutions and pooling. Images are NHWC, and weights are OHWI.

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "frontends/tflite/lowerings.h"
#include "graph/geometry.h"

namespace inlay::tflite {
namespace {

using graph::Conv;
using graph::Deconv;
using graph::Pool;
using graph::Window;

constexpr int64_t kChannelAxis = 3;

Window read_window(const auto& options) {
  const schema::Padding padding = options.padding();
  require(padding == schema::Padding::SAME || padding == schema::Padding::VALID,
          "padding cannot be {}", static_cast<int>(padding));
  Window window{.strides = {options.stride_h(), options.stride_w()}, .layout = Layout::nhwc};
  if (padding == schema::Padding::SAME) window.padding = Window::Padding::same_upper;
  if constexpr (requires { options.dilation_h(); }) {
    window.dilations = {options.dilation_h(), options.dilation_w()};
  }
  return window;
}

// The weights, with the file's axes in this order.
ValueId reordered_weights(Node& node, ValueId x, const Sizes& axes) {
  return node.add(graph::Transpose{axes}, {weights_for(node, x, node.image(1))});
}

void conv(Node& node) {
  const auto& options = node.options<schema::Conv2DOptions>();
  node.fuse(options.activation());
  check_sum_type(node, options.quantized_bias_type());
  Conv conv{.window = read_window(options)};
  const ValueId x = node.image(0);
  const ValueId weights = reordered_weights(node, x, {0, 3, 1, 2});
  const Dim channels = node.type(x).shape[kChannelAxis];
  const int64_t group_channels = node.known_size(weights, 1);
  if (channels.size > group_channels && group_channels > 0) {
    conv.groups = channels.size / group_channels;
  }
  node.produce(node.compute(conv, {x, weights, node.optional_input(2)}));
}

// The weights are 1HWO. Some converters leave `depth_multiplier` wrong, so the shapes come first.
void depthwise_conv(Node& node) {
  const auto& options = node.options<schema::DepthwiseConv2DOptions>();
  node.fuse(options.activation());
  Conv conv{.window = read_window(options)};
  const ValueId x = node.image(0);
  const ValueId weights = reordered_weights(node, x, {3, 0, 1, 2});
  const Dim channels = node.type(x).shape[kChannelAxis];
  conv.groups = channels.known()
                    ? channels.size
                    : node.known_size(weights, 0) / std::max(options.depth_multiplier(), 1);
  node.produce(node.compute(conv, {x, weights, node.optional_input(2)}));
}

template <Pool::Kind kKind>
void pool(Node& node) {
  const auto& options = node.options<schema::Pool2DOptions>();
  node.fuse(options.activation());
  const Pool pool{.kind = kKind,
                  .kernel = {options.filter_height(), options.filter_width()},
                  .window = read_window(options)};
  node.produce(node.select(pool, {node.image(0)}));
}

// A deconvolution that crops nothing, and its two spatial axes.
struct Uncropped {
  Deconv deconv;
  std::array<graph::Axis, 2> axes;
};

Uncropped uncropped(Node& node, const Sizes& strides, ValueId x, ValueId weights) {
  for (const int64_t stride : strides) {
    require(stride > 0 && std::in_range<uint16_t>(stride), "a stride cannot be {}", stride);
  }
  Uncropped result{.deconv = {.window = {.strides = strides, .layout = Layout::nhwc}}};
  for (int i = 0; i < 2; ++i) {
    result.axes[i] = graph::axis_of(result.deconv, i, node.known_size(x, 1 + i),
                                    node.known_size(weights, 2 + i));
  }
  return result;
}

// The output starts where a convolution over it would stop padding.
Deconv deconv_to(Node& node, const Sizes& output, const Window& window, ValueId x,
                 ValueId weights) {
  const Dim channels = node.type(weights).shape[1];
  require(output.size() == 4 && element_count(output) > 0 && output[kChannelAxis] == channels.size,
          "'output_shape' is {}, but must be of an image with {} channels", to_string(output),
          channels.size);
  auto [deconv, axes] = uncropped(node, window.strides, x, weights);
  for (int i = 0; i < 2; ++i) {
    const int64_t begin = graph::axis_of(Conv{window}, i, output[1 + i], axes[i].kernel).begin;
    deconv.window.pads_begin.push_back(begin);
    deconv.window.pads_end.push_back(axes[i].output - begin - output[1 + i]);
  }
  return deconv;
}

void transpose_conv(Node& node) {
  const auto& options = node.options<schema::TransposeConvOptions>();
  node.fuse(options.activation());
  check_sum_type(node, options.quantized_bias_type());
  const Window window = read_window(options);
  const ValueId output_shape = node.input(0);
  const ValueId x = node.image(2);
  const ValueId weights = reordered_weights(node, x, {3, 0, 1, 2});
  const std::vector<ValueId> operands = {x, weights, node.optional_input(3)};
  if (node.is_constant(output_shape)) {
    const Deconv deconv = deconv_to(node, node.integers(0, "output_shape"), window, x, weights);
    node.produce(node.compute(deconv, operands));
    return;
  }

  // Keras computes the shape that the padding rule implies. Should it be any other, the Reshape
  // fails once sizes are known.
  Deconv deconv{.window = window};
  for (int i = 0; i < 2 && window.padding == Window::Padding::given; ++i) {
    deconv.output_padding.push_back(
        std::max<int64_t>(window.strides[i] - node.known_size(weights, 2 + i), 0));
  }
  node.produce(node.add(graph::Reshape{}, {node.compute(deconv, operands), output_shape}));
}

// MediaPipe's. Its options are a C struct, whose paddings are not numbered as the schema's are.
void convolution_2d_transpose_bias(Node& node) {
  constexpr int32_t kSame = 1;
  constexpr int32_t kValid = 2;
  struct {
    int32_t padding, stride_w, stride_h;
  } options{};
  const Bytes bytes = node.custom_options();
  require(bytes.size() >= sizeof options, "its options have {} bytes, but must have {}",
          bytes.size(), sizeof options);
  if (bytes.size() > sizeof options) node.refuse("options beyond the padding and the strides");
  std::memcpy(&options, bytes.data(), sizeof options);
  require(options.padding == kSame || options.padding == kValid, "padding cannot be {}",
          options.padding);

  const ValueId x = node.image(0);
  const ValueId weights = reordered_weights(node, x, {3, 0, 1, 2});
  auto [deconv, axes] = uncropped(node, {options.stride_h, options.stride_w}, x, weights);
  for (const graph::Axis& axis : axes) {
    const int64_t overhang = axis.kernel - (axis.input - 1) % axis.stride - 1;
    const int64_t crop = options.padding == kSame ? std::max<int64_t>(overhang, 0) : 0;
    deconv.window.pads_begin.push_back(crop / 2);
    deconv.window.pads_end.push_back(crop - crop / 2);
  }
  node.produce(node.compute(deconv, {x, weights, node.input(2)}));
}

}  // namespace

Lowerings window_lowerings() {
  return {
      {"AVERAGE_POOL_2D", pool<Pool::Kind::average>},
      {"CONV_2D", conv},
      {"DEPTHWISE_CONV_2D", depthwise_conv},
      {"MAX_POOL_2D", pool<Pool::Kind::max>},
      {"TRANSPOSE_CONV", transpose_conv},
      {"custom Convolution2DTransposeBias", convolution_2d_transpose_bias},
  };
}

}  // namespace inlay::tflite
