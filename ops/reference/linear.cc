// Conv, Deconv and MatMul. Each output element is a sum of dot products, scaled and biased.
// Padding is left out of the sums, which is the same as its holding the zero point.

#include <optional>
#include <vector>

#include "graph/geometry.h"
#include "ops/quantization.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Axis;

// Elements that lie `stride` bytes apart.
struct Line {
  const std::byte* start;
  int64_t stride;
};

Line line_from(const Strided& tensor, const Index& index, size_t axis) {
  return {tensor.at(index), tensor.strides[axis]};
}

// The dot product of centred elements. Of bytes, it is exact.
template <class A, class B>
double dot(Line a, double a_zero, Line b, double b_zero, int64_t count) {
  const auto product = [&](int64_t i) {
    return (static_cast<double>(widen(load<A>(a.start + i * a.stride))) - a_zero) *
           (static_cast<double>(widen(load<B>(b.start + i * b.stride))) - b_zero);
  };
  double sum = 0;
  int64_t i = 0;
  // Four products at a time, so that the processor need not wait for each addition.
  for (; i + 4 <= count; i += 4) {
    sum += (product(i) + product(i + 1)) + (product(i + 2) + product(i + 3));
  }
  for (; i < count; ++i) sum += product(i);
  return sum;
}

using Dot = decltype(&dot<float, float>);

Dot dot_for(DType x, DType weights) {
  if (x == DType::f32) return dot<float, float>;
  if (x == DType::f16) return dot<hwy::float16_t, hwy::float16_t>;
  if (x == DType::u8) return weights == DType::u8 ? dot<uint8_t, uint8_t> : dot<uint8_t, int8_t>;
  return weights == DType::u8 ? dot<int8_t, uint8_t> : dot<int8_t, int8_t>;
}

// All that depends on a layer's types: how it multiplies, and what becomes of a sum.
class Arithmetic {
 public:
  explicit Arithmetic(const Site& site)
      : dot_(dot_for(site.type(graph::kInput).dtype, site.type(graph::kWeights).dtype)),
        quantized_(site.quantized()),
        has_bias_(site.has(graph::kBias)),
        has_scale_(site.has(graph::kScale)),
        zero_point_(site.zero_point(graph::kInput)) {
    if (!quantized_) return;
    weight_zero_points_ = weight_quantization(site.graph, site.node).zero_points;
    stage_ = output_stage(site.graph, site.node);
  }

  double sum(Line x, Line weights, int64_t count, int64_t channel) const {
    return dot_(x, zero_point_, weights, channel_entry(weight_zero_points_, channel), count);
  }

  double finish(double sum, Inputs inputs, int64_t channel) const {
    const auto element = [&](const View& vector) {
      return read(vector.dtype, Strided(vector).at({channel}));
    };
    if (has_scale_) sum *= element(inputs[graph::kScale]);
    if (has_bias_) sum += element(inputs[graph::kBias]);
    if (!quantized_) return sum;
    const auto wrapped = static_cast<int32_t>(static_cast<int64_t>(sum));
    return stage_ ? stage_->apply(wrapped, channel) : wrapped;
  }

 private:
  Dot dot_;
  bool quantized_;
  bool has_bias_;
  bool has_scale_;
  int32_t zero_point_;
  std::vector<int32_t> weight_zero_points_ = {0};
  std::optional<OutputStage> stage_;
};

// What sets a convolution apart from a deconvolution: which input position a tap brings to an
// output position, and where the weights of a group's input channel and filter are.
struct Forward {
  static constexpr size_t kDepthAxis = 1;

  static int64_t source(const Axis& axis, int64_t output, int64_t tap) {
    return output * axis.stride + tap * axis.dilation - axis.begin;
  }
  static Index first_weight(int64_t group, int64_t filter, int64_t filters, int64_t /*depth*/) {
    return {group * filters + filter, 0};
  }
};

struct Transposed {
  static constexpr size_t kDepthAxis = 0;

  static int64_t source(const Axis& axis, int64_t output, int64_t tap) {
    const int64_t spread = output + axis.begin - tap * axis.dilation;
    return spread % axis.stride == 0 ? spread / axis.stride : -1;
  }
  static Index first_weight(int64_t group, int64_t filter, int64_t /*filters*/, int64_t depth) {
    return {group * depth, filter};
  }
};

// Calls `visit(tap, input)` for each tap that brings an input position to `output`.
template <class Direction, class Visit>
void for_each_tap(const Axis& axis, int64_t output, const Visit& visit) {
  for (int64_t tap = 0; tap < axis.kernel; ++tap) {
    const int64_t input = Direction::source(axis, output, tap);
    if (input >= 0 && input < axis.input) visit(tap, input);
  }
}

template <class Direction, class Layer>
Function convolution(const Layer& layer, const Site& site) {
  return [geometry = graph::geometry_of(site.graph, site.node), groups = layer.groups,
          layout = layer.window.layout,
          arithmetic = Arithmetic(site)](Inputs inputs, const View& output) {
    const Strided x = as_image(inputs[graph::kInput], layout);
    const Strided weights = as_image(inputs[graph::kWeights]);
    const Strided y = as_image(output, layout);
    const int64_t depth = x.sizes[1] / groups;
    const int64_t filters = y.sizes[1] / groups;

    const auto sum_at = [&](int64_t image, int64_t channel, int64_t row, int64_t column) {
      const int64_t group = channel / filters;
      const Index first = Direction::first_weight(group, channel % filters, filters, depth);
      double sum = 0;
      for_each_tap<Direction>(geometry.y, row, [&](int64_t tap_y, int64_t input_y) {
        for_each_tap<Direction>(geometry.x, column, [&](int64_t tap_x, int64_t input_x) {
          sum += arithmetic.sum(
              line_from(x, {image, group * depth, input_y, input_x}, 1),
              line_from(weights, {first[0], first[1], tap_y, tap_x}, Direction::kDepthAxis), depth,
              channel);
        });
      });
      return sum;
    };
    for_each_index(y, [&](const Index& at) {
      const double sum = x.empty() ? 0 : sum_at(at[0], at[1], at[2], at[3]);
      y.write(y.at(at), arithmetic.finish(sum, inputs, at[1]));
    });
  };
}

}  // namespace

Function kernel_for(const graph::Conv& conv, const Site& site) {
  return convolution<Forward>(conv, site);
}

Function kernel_for(const graph::Deconv& deconv, const Site& site) {
  return convolution<Transposed>(deconv, site);
}

Function kernel_for(const graph::MatMul& matmul, const Site& site) {
  return [matmul, arithmetic = Arithmetic(site)](Inputs inputs, const View& output) {
    const Strided y(output);
    const Strided a(inputs[graph::kInput]);
    const Strided b(inputs[graph::kWeights]);
    const size_t a_depth_axis = a.rank - 1;
    const size_t b_depth_axis = b.rank - (matmul.transpose_b ? 1 : 2);

    // For each output element, where its row of a and its column of b start.
    const Strided rows = a.without_axis(a_depth_axis).with_axis(a.rank - 1).broadcast_to(y);
    const Strided columns = b.without_axis(b_depth_axis).with_axis(b.rank - 2).broadcast_to(y);
    const auto sum_at = [&](const Index& at) {
      return arithmetic.sum({rows.at(at), a.strides[a_depth_axis]},
                            {columns.at(at), b.strides[b_depth_axis]}, a.sizes[a_depth_axis],
                            at[y.rank - 1]);
    };
    for_each_index(y, [&](const Index& at) {
      y.write(y.at(at), arithmetic.finish(a.empty() ? 0 : sum_at(at), inputs, at[y.rank - 1]));
    });
  };
}

}  // namespace inlay::ops::reference
