#include "inlay/layers/linear.h"

#include <algorithm>
#include <cmath>

#include "frontends/dsl/axes.h"
#include "frontends/dsl/draft.h"
#include "frontends/dsl/weights/quantize.h"

namespace inlay {
namespace {

using dsl::Draft;
using dsl::Wanted;
using graph::Constant;

// Made-up weights are He's: spread over sqrt(6 / fan-in), they keep the power that a ReLU halves.
constexpr float kHeFactor = 6;
constexpr float kBiasSpread = 0.1F;  // Small, but enough that a lost bias shows.

// The weights of a layer, in PyTorch's layout.
struct Filters {
  Sizes sizes;
  int64_t outputs = 0;
  int64_t output_axis = 0;
  int64_t overlap = 1;  // A deconvolution spreads its taps over this many outputs.
};

Wanted wanted_weights(const Draft& draft, const Filters& filters) {
  const int64_t fan_in =
      std::max<int64_t>(element_count(filters.sizes) / filters.outputs / filters.overlap, 1);
  return {.name = draft.name_of("weight"),
          .sizes = filters.sizes,
          .spread = std::sqrt(kHeFactor / static_cast<float>(fan_in)),
          .channel_axis = filters.output_axis};
}

struct Parameters {
  Constant weights;
  std::optional<Quantization> quantization;
  std::optional<Constant> bias;
};

Parameters read_floats(const dsl::WeightReader& reader, const Wanted& weights,
                       const std::optional<Wanted>& bias, DType dtype) {
  Parameters result = {reader.read(weights, dtype)};
  if (bias) result.bias = reader.read(*bias, DType::f32);
  return result;
}

Parameters read_integers(const dsl::WeightReader& reader, const Wanted& weights,
                         const std::optional<Wanted>& bias, float input_scale,
                         WeightScales scales) {
  Parameters result = {reader.stored(weights)};
  const bool float_weights = dsl::is_float(result.weights.dtype());
  std::vector<float> float_bias;
  if (bias) {
    // An integer bias is in units of the weights' scale, so it needs weights that come with one.
    const bool as_stored = !float_weights && reader.stored(*bias).dtype() == DType::i32;
    result.bias = reader.read(*bias, as_stored ? DType::i32 : DType::f32);
    if (!as_stored) float_bias = result.bias->floats();
  }

  if (float_weights) {
    const bool per_channel = scales == WeightScales::per_channel;
    const auto [constant, quantization] = dsl::quantize_weights(
        reader.read(weights, DType::f32),
        per_channel ? std::optional(weights.channel_axis) : std::nullopt, float_bias, input_scale);
    result.weights = constant;
    result.quantization = quantization;
  } else {
    result.quantization = reader.quantization(weights, result.weights.dtype());
  }
  if (!float_bias.empty()) {
    result.bias = dsl::quantize_bias(float_bias, *result.quantization, input_scale);
  }
  return result;
}

template <class Layer>
Tensor finish_linear(const Layer& layer, Draft& draft, const Tensor& x, const Filters& filters) {
  const Parameters parameters = draft.naming_errors([&] {
    const dsl::WeightReader& reader = draft.builder().weights();
    const Wanted weights = wanted_weights(draft, filters);
    std::optional bias = Wanted{draft.name_of("bias"), {filters.outputs}, 0, kBiasSpread};
    if (layer.bias ? !*layer.bias : !reader.find(*bias)) bias.reset();

    if (dsl::is_float(x.dtype())) return read_floats(reader, weights, bias, x.dtype());
    const std::optional<Encoding> input = graph::encoding_of(x.type());
    require(input.has_value(),
            "its input is {}, with no scale; give the net's input, or the layer before, an "
            "encoding",
            to_string(x.dtype()));
    return read_integers(reader, weights, bias, input->scale, layer.weight_scales);
  });
  draft.constant("weight", parameters.weights, parameters.quantization);
  if (parameters.bias) draft.constant("bias", *parameters.bias);
  return draft.finish();
}

// [first, second / groups, kernel...], where `first` and `second` are the two counts of channels.
template <class Layer>
Filters filters_of(const Layer& layer, const Tensor& x, bool transposed) {
  const size_t axes = dsl::spatial_axes(x).size();
  require(axes > 0, "its input is {}, but needs a batch, channels and a spatial axis",
          to_string(x.shape()));
  const int64_t channels = x.channels();
  require(layer.filters > 0, "it has {} filters, but needs at least 1", layer.filters);
  require(layer.groups > 0 && channels % layer.groups == 0 && layer.filters % layer.groups == 0,
          "{} channels and {} filters do not divide into {} groups", channels, layer.filters,
          layer.groups);
  const Sizes kernel = layer.kernel.over(axes);
  require(kernel.size() == axes && std::ranges::min(kernel) > 0,
          "the kernel is {}, but needs a positive size for each of {} spatial axes",
          to_string(kernel), axes);

  Sizes sizes = transposed ? Sizes{channels, layer.filters / layer.groups}
                           : Sizes{layer.filters, channels / layer.groups};
  sizes.insert(sizes.end(), kernel.begin(), kernel.end());
  const bool depthwise = layer.filters == layer.groups && channels == layer.groups;
  return {
      .sizes = sizes, .outputs = layer.filters, .output_axis = transposed && !depthwise ? 1 : 0};
}

}  // namespace

Tensor Conv::operator()(const Tensor& x) const {
  Draft draft(*this, graph::Conv{dsl::window_over(x, stride, padding, dilation), groups}, x);
  const Filters weights =
      draft.naming_errors([&] { return filters_of(*this, x, /*transposed=*/false); });
  return finish_linear(*this, draft, x, weights);
}

Tensor Depthwise::operator()(const Tensor& x) const {
  Draft draft(*this, graph::Conv{dsl::window_over(x, stride, padding, dilation)}, x);
  const Filters weights = draft.naming_errors([&] {
    const Conv grouped = {.filters = element_count({x.channels(), multiplier}),
                          .kernel = kernel,
                          .groups = x.channels()};
    return filters_of(grouped, x, /*transposed=*/false);
  });
  draft.op<graph::Conv>().groups = x.channels();
  return finish_linear(*this, draft, x, weights);
}

Tensor Deconv::operator()(const Tensor& x) const {
  const size_t axes = dsl::spatial_axes(x).size();
  Draft draft(*this,
              graph::Deconv{dsl::window_over(x, stride, padding, dilation), groups,
                            output_padding.over(axes), output_size.over(axes)},
              x);
  draft.check(output_size.empty() || (inner_border.top == 0 && inner_border.right == 0),
              "it cannot have both an output size and an inner border");
  const Filters weights = draft.naming_errors([&] {
    dsl::add_border(draft.op<graph::Deconv>().window, inner_border, /*sign=*/-1);
    Filters result = filters_of(*this, x, /*transposed=*/true);
    result.overlap = std::max<int64_t>(element_count(stride.over(axes)), 1);
    return result;
  });
  return finish_linear(*this, draft, x, weights);
}

Tensor Dense::operator()(const Tensor& x) const {
  Draft draft(*this, graph::MatMul{.transpose_b = true}, x);
  const Shape shape = x.shape();
  draft.check(units > 0, "it has {} units, but needs at least 1", units);
  draft.check(!shape.empty() && shape.back().known(),
              "its input is {}, but the size of the last axis must be known", to_string(shape));
  return finish_linear(*this, draft, x, {.sizes = {units, shape.back().size}, .outputs = units});
}

Tensor MatMul::operator()(const Tensor& a, const Tensor& b) const {
  return Draft(*this, graph::MatMul{transpose_b}, a).operand(b).finish();
}

}  // namespace inlay
