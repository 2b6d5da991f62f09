// Conv, Deconv and MatMul. Each output element is a sum of dot products, scaled and biased.

#include "graph/geometry.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Axis;

// Floats that lie `stride` bytes apart.
struct Line {
  const std::byte* start;
  int64_t stride;

  double operator[](int64_t i) const { return load<float>(start + i * stride); }
};

Line line_from(const Strided& tensor, const Index& index, size_t axis) {
  return {tensor.at(index), tensor.strides[axis]};
}

double dot(Line a, Line b, int64_t count) {
  double sum = 0;
  int64_t i = 0;
  // Four products at a time, so that the processor need not wait for each addition.
  for (; i + 4 <= count; i += 4) {
    sum += (a[i] * b[i] + a[i + 1] * b[i + 1]) + (a[i + 2] * b[i + 2] + a[i + 3] * b[i + 3]);
  }
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

class Epilogue {
 public:
  explicit Epilogue(const Site& site)
      : has_bias_(site.has(graph::kBias)), has_scale_(site.has(graph::kScale)) {}

  float operator()(double sum, Inputs inputs, int64_t channel) const {
    const auto element = [&](const View& vector) {
      return load<float>(vector.data + channel * vector.strides[0] * int64_t{sizeof(float)});
    };
    if (has_scale_) sum *= element(inputs[graph::kScale]);
    if (has_bias_) sum += element(inputs[graph::kBias]);
    return static_cast<float>(sum);
  }

 private:
  bool has_bias_;
  bool has_scale_;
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
          epilogue = Epilogue(site)](Inputs inputs, const View& output) {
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
          sum += dot(line_from(x, {image, group * depth, input_y, input_x}, 1),
                     line_from(weights, {first[0], first[1], tap_y, tap_x}, Direction::kDepthAxis),
                     depth);
        });
      });
      return sum;
    };
    for_each_index(y, [&](const Index& at) {
      const double sum = x.empty() ? 0 : sum_at(at[0], at[1], at[2], at[3]);
      store(y.at(at), epilogue(sum, inputs, at[1]));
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
  return [matmul, epilogue = Epilogue(site)](Inputs inputs, const View& output) {
    const Strided y(output);
    const Strided a(inputs[graph::kInput]);
    const Strided b(inputs[graph::kWeights]);
    const size_t a_depth_axis = a.rank - 1;
    const size_t b_depth_axis = b.rank - (matmul.transpose_b ? 1 : 2);

    // For each output element, where its row of a and its column of b start.
    const Strided rows = a.without_axis(a_depth_axis).with_axis(a.rank - 1).broadcast_to(y);
    const Strided columns = b.without_axis(b_depth_axis).with_axis(b.rank - 2).broadcast_to(y);
    const auto sum_at = [&](const Index& at) {
      return dot({rows.at(at), a.strides[a_depth_axis]}, {columns.at(at), b.strides[b_depth_axis]},
                 a.sizes[a_depth_axis]);
    };
    for_each_index(y, [&](const Index& at) {
      store(y.at(at), epilogue(a.empty() ? 0 : sum_at(at), inputs, at[y.rank - 1]));
    });
  };
}

}  // namespace inlay::ops::reference
