#include "tests/support/random_layers.h"

#include <cmath>

#include "inlay/error.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;
using UnaryKind = graph::Unary::Kind;

struct Channels {
  int64_t groups;
  int64_t inputs;  // In a group.
  int64_t outputs;
};

Channels random_channels(Network& net) {
  if (net.chance(0.25)) return {net.one_of({1, 3, 8, 20, 35}), 1, 1};
  if (net.chance(0.25)) return {net.between(2, 4), net.between(1, 9), net.between(1, 20)};
  if (net.chance(0.1)) return {1, net.one_of({130, 600}), net.one_of({17, 70})};  // Several blocks.
  return {1, net.one_of({1, 2, 3, 7, 16, 33}), net.one_of({1, 2, 3, 8, 12, 24, 40, 67})};
}

// Of the spatial axes.
struct Extents {
  graph::Window window;
  Sizes input;
  Sizes kernel;
  Sizes output_padding;
  Sizes output_sizes;
};

void add_random_axis(Network& net, Extents& to, int64_t size, bool transposed, bool plain) {
  const int64_t stride = plain && !transposed ? 1 : net.one_of({1, 1, 2, 2, 3, 4});
  to.input.push_back(size);
  to.window.strides.push_back(stride);
  to.window.dilations.push_back(plain ? 1 : net.one_of({1, 1, 1, 2, 3}));
  to.kernel.push_back(plain ? stride : net.one_of({1, 2, 3, 3, 4, 5}));
  to.output_padding.push_back(net.between(0, stride - 1));
  to.output_sizes.push_back(size * stride + net.between(-1, 2));
  if (to.window.padding != graph::Window::Padding::given) return;
  const int64_t most = plain && net.chance(0.8) ? 0 : 3;
  to.window.pads_begin.push_back(net.between(transposed ? -most / 3 : 0, most));
  to.window.pads_end.push_back(net.between(transposed ? -most / 3 : 0, most));
}

Extents random_extents(Network& net, bool transposed, int64_t channels) {
  Extents drawn = {{.layout = net.chance(0.3) ? Layout::nhwc : Layout::nchw}};
  if (net.chance(0.3))
    drawn.window.padding = static_cast<graph::Window::Padding>(net.between(1, 2));
  const bool plain = net.chance(0.25);  // 1x1, or with kernel = stride.
  const int64_t most = channels > 100 ? 5 : 13;
  if (net.chance(0.75)) add_random_axis(net, drawn, net.between(1, most), transposed, plain);
  const bool wide = channels < 8 && net.chance(0.1);
  add_random_axis(net, drawn, wide ? net.between(60, 300) : net.between(1, most), transposed,
                  plain);
  if (net.chance(0.6)) drawn.output_padding.clear();
  if (net.chance(0.85)) drawn.output_sizes.clear();
  return drawn;
}

// Something for the epilogue to do, with a residual that may be overwritten in place.
ValueId random_followers(Network& net, ValueId y, Layout layout) {
  const Sizes sizes = net.graph.sizes(y);
  if (net.dtype(y) == DType::i32) return y;
  if (net.chance(0.4)) {
    const ValueId residual = net.input(sizes, net.dtype(y));
    y = net.binary(BinaryKind::add, y, residual);
  }
  if (net.chance(0.3)) {
    Sizes slopes(layout == Layout::nchw ? sizes.size() - 1 : 1, 1);
    slopes[0] = layout == Layout::nchw ? sizes[1] : sizes.back();
    y = net.binary(BinaryKind::prelu, y, net.constant(slopes, 1, net.dtype(y)));
  }
  if (net.chance(0.3)) y = net.unary(net.chance(0.5) ? UnaryKind::relu : UnaryKind::sigmoid, y);
  return y;
}

ValueId quantized_weights(Network& net, const Sizes& sizes, float bound, int64_t channel_axis) {
  const DType dtype = net.chance(0.5) ? DType::u8 : DType::i8;
  const bool symmetric = net.chance(0.6);
  const bool per_channel = net.chance(0.6);
  Quantization quantization = {.axis = per_channel ? channel_axis : 0};
  for (int64_t left = per_channel ? sizes[channel_axis] : 1; left > 0; --left) {
    const Encoding encoding = net.encoding(dtype);
    quantization.scales.push_back(encoding.scale * bound / 2);
    quantization.zero_points.push_back(!symmetric           ? encoding.zero_point
                                       : dtype == DType::u8 ? 128
                                                            : 0);
  }
  const graph::Constant elements = *net.graph.constant(net.constant(sizes, 1, dtype));
  return net.graph.add_constant("weights", elements, quantization);
}

}  // namespace

ValueId add_linear(Network& net, const graph::Op& op, ValueId x, const Sizes& weights,
                   int64_t filters, int64_t channel_axis) {
  const DType dtype = net.dtype(x);
  const auto depth = static_cast<float>(element_count(weights)) / static_cast<float>(filters);
  const float bound = 2 / std::sqrt(depth);
  if (!net.graph.value(x).type.quantization) {
    const ValueId w = net.constant(weights, bound, dtype);
    const ValueId bias = net.chance(0.7) ? net.constant({filters}, 1, dtype) : graph::kAbsent;
    const ValueId scale = net.chance(0.3) ? net.constant({filters}) : graph::kAbsent;
    return net.add(op, {x, w, bias, scale});
  }
  const ValueId w = quantized_weights(net, weights, bound, channel_axis);
  const ValueId bias =
      net.chance(0.7) ? net.constant({filters}, 20'000, DType::i32) : graph::kAbsent;
  if (net.chance(0.1)) return net.add(op, {x, w, bias});  // The plain sums.

  // Now and then the multiplier is above 1, or vanishingly small.
  Encoding encoding = net.encoding(net.chance(0.8) ? dtype : DType::u8);
  if (net.chance(0.1)) encoding.scale *= net.chance(0.5) ? 1e-5F : 1e12F;
  return net.add(op, {x, w, bias}, encoding);
}

std::optional<Network> random_convolution(uint32_t seed, bool transposed, DType dtype) {
  Network net(seed);
  net.graph = graph::Graph("layer", net.chance(0.5) ? Rounding::floating : Rounding::fixed_point);
  const auto [groups, inputs, outputs] = random_channels(net);
  Extents drawn = random_extents(net, transposed, inputs);
  auto& [window, input, weights, output_padding, output_sizes] = drawn;
  input.insert(input.begin(), net.one_of({1, 1, 2, 3}));
  input.insert(window.layout == Layout::nchw ? input.begin() + 1 : input.end(), groups * inputs);
  weights.insert(weights.begin(),
                 {groups * (transposed ? inputs : outputs), transposed ? outputs : inputs});

  const ValueId x = net.input(input, dtype);
  const int64_t channel_axis = transposed ? 1 : 0;
  const graph::Op op = transposed
                           ? graph::Op(graph::Deconv{window, groups, output_padding, output_sizes})
                           : graph::Conv{window, groups};
  try {
    net.output(random_followers(
        net, add_linear(net, op, x, weights, groups * outputs, channel_axis), window.layout));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid) throw;
    return std::nullopt;
  }
  return net;
}

}  // namespace inlay::testing
