#include "graph/passes/integer_layers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "graph/passes/quantized_forms.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

// A bias may take half of an i32's range unchecked. The other half is for the products.
constexpr double kMaxSafeBias = 1 << 30;

constexpr double kMaxCentredByte = 255;  // A stored number less its zero point.

// How far fitting a bias into an i32 may move the result, in the result's steps. Where the sums'
// unit is finer than an eighth of a step, as it nearly always is, rounding alone never does more.
constexpr double kMaxBiasError = 1.0 / 16;

// The weights' scale and zero point for each output channel, or one pair for all.
Quantization by_output_channel(const Graph& graph, const Node& layer) {
  const TensorType& weights = graph.value(bytes_behind(graph, layer.inputs[kWeights])).type;
  const Quantization& given = weights.quantization.value();
  const auto* deconv = op_if<Deconv>(&layer);
  if (deconv == nullptr || encoding_of(weights)) return given;

  const int64_t group_size = weights.shape[1].size;
  const bool by_group = is_quantized_by_group(graph, layer);
  Quantization spread;
  for (int64_t channel = 0; channel < deconv->groups * group_size; ++channel) {
    const int64_t source = by_group ? channel / group_size : channel % group_size;
    spread.scales.push_back(given.scales[source]);
    spread.zero_points.push_back(given.zero_points[source]);
  }
  return spread;
}

// What 1 in a sum stands for.
std::vector<float> units_of(const Graph& graph, const Node& layer, const Quantization& weights) {
  const float input_scale = encoding_behind(graph, layer.inputs[kInput]).value().scale;
  std::vector<float> units = weights.scales;
  for (float& unit : units) unit *= input_scale;
  return units;
}

// The same weights with the layer's scale multiplied into their own, if that leaves those valid.
std::optional<ValueId> add_scaled_weights(Graph& graph, const Node& layer) {
  const Value weights = graph.value(bytes_behind(graph, layer.inputs[kWeights]));
  const Constant* scale = graph.constant(layer.inputs[kScale]);
  Quantization scaled{.axis = output_channel_axis(graph, layer)};
  if (scale == nullptr || !weights.constant || weights.type.shape[scaled.axis] != scale->count()) {
    return std::nullopt;
  }
  const Quantization given = by_output_channel(graph, layer);
  for (const float factor : scale->floats()) {
    const size_t source = scaled.scales.size() % given.scales.size();
    const float product = given.scales[source] * factor;
    if (!std::isnormal(product) || product < 0) return std::nullopt;
    scaled.scales.push_back(product);
    scaled.zero_points.push_back(given.zero_points[source]);
  }
  const Constant& bytes = *weights.constant;
  return graph.add_constant(weights.name, {bytes.dtype(), bytes.sizes(), bytes.bytes()}, scaled);
}

// The largest bias with which no input can make the channel's sum overflow. Quantisers give nearly
// all of the range to the bias of a channel whose weights are tiny.
double bias_limit(const Graph& graph, const Node& layer, int64_t channel, int32_t weight_zero) {
  const Constant* weights = graph.constant(bytes_behind(graph, layer.inputs[kWeights]));
  if (weights == nullptr) return kMaxSafeBias;
  const Sizes& sizes = weights->sizes();
  const int64_t axis = output_channel_axis(graph, layer);
  const int64_t run = element_count({sizes.begin() + axis + 1, sizes.end()});
  double magnitudes = 0;
  for (int64_t start = channel % sizes[axis] * run; start < weights->count();
       start += sizes[axis] * run) {
    for (int64_t i = start; i < start + run; ++i) {
      const int stored =
          weights->dtype() == DType::u8 ? weights->at<uint8_t>(i) : weights->at<int8_t>(i);
      magnitudes += std::abs(stored - weight_zero);
    }
  }
  return std::max(0.0, std::numeric_limits<int32_t>::max() - kMaxCentredByte * magnitudes);
}

std::optional<Constant> integer_bias(const Graph& graph, const Node& layer,
                                     const Quantization& weights, const Encoding& result) {
  const Constant* bias = graph.constant(layer.inputs[kBias]);
  if (bias == nullptr) return std::nullopt;
  const std::vector<float> units = units_of(graph, layer, weights);
  std::vector<int32_t> stored;
  for (const double real : bias->floats()) {
    const size_t entry = stored.size() % units.size();
    double count = std::nearbyint(real / units[entry]);
    if (std::abs(count) > kMaxSafeBias) {
      const double limit = bias_limit(graph, layer, std::ssize(stored), weights.zero_points[entry]);
      count = std::clamp(count, -limit, limit);
    }
    const double error = std::abs(count * units[entry] - real);
    if (std::isnan(error) || error > kMaxBiasError * result.scale) return std::nullopt;
    stored.push_back(static_cast<int32_t>(count));
  }
  return Constant::of(bias->sizes(), stored);
}

// The whole layer as one quantised node, unless its scale or its bias has no integer form.
std::optional<ValueId> add_with_output_stage(Graph& graph, const Node& layer, Node integer,
                                             const Encoding& encoding) {
  integer.encoding = encoding;
  Quantization weights = by_output_channel(graph, layer);
  if (layer.input(kScale) != kAbsent) {
    const std::optional<ValueId> scaled = add_scaled_weights(graph, layer);
    if (!scaled) return std::nullopt;
    integer.inputs[kWeights] = *scaled;
    weights = graph.value(*scaled).type.quantization.value();
  }
  if (const ValueId bias = layer.input(kBias); bias != kAbsent) {
    const std::optional<Constant> stored = integer_bias(graph, layer, weights, encoding);
    if (!stored) return std::nullopt;
    integer.inputs.push_back(graph.add_constant(graph.value(bias).name, *stored));
  }
  return add_dequantized(graph, layer, std::move(integer));
}

// `x op list`, in f32, where the list runs along the layer's output channels.
ValueId add_per_channel(Graph& graph, const Node& layer, ValueId x, Binary op, ValueId list) {
  const std::string name = layer.name + "/" + std::string(name_of(op));
  const size_t rank = graph.value(x).type.shape.size();
  const Window* window = window_of(layer.op);
  Sizes later_axes;
  for (size_t axis = window != nullptr ? window->channel_axis(rank) + 1 : rank; axis < rank;
       ++axis) {
    later_axes.push_back(std::ssize(later_axes) + 1);
  }
  list = graph.add_node(name, Unsqueeze{later_axes}, {graph.add_node(name, Cast{}, {list})});
  return graph.add_node(name, op, {x, list});
}

// The products are summed as integers, and the scale and the bias are applied in floating point.
ValueId add_with_float_ending(Graph& graph, const Node& layer, const Node& integer) {
  const std::vector<float> units = units_of(graph, layer, by_output_channel(graph, layer));
  const Binary multiply{Binary::Kind::multiply};
  ValueId result = graph.add_node(layer.name + "/cast", Cast{}, {graph.add_node(integer)});
  result = add_per_channel(
      graph, layer, result, multiply,
      graph.add_constant(layer.name + "/units", Constant::of({std::ssize(units)}, units)));
  if (layer.input(kScale) != kAbsent) {
    result = add_per_channel(graph, layer, result, multiply, layer.input(kScale));
  }
  if (layer.input(kBias) != kAbsent) {
    result = add_per_channel(graph, layer, result, Binary{Binary::Kind::add}, layer.input(kBias));
  }
  const DType dtype = graph.value(layer.output).type.dtype;
  return dtype == DType::f32 ? result : graph.add_node(layer.name + "/cast", Cast{dtype}, {result});
}

}  // namespace

ValueId add_integer_layer(Graph& graph, const Node& layer, const std::optional<Encoding>& wanted) {
  Node integer = layer;
  integer.inputs = {bytes_behind(graph, layer.inputs[kInput]),
                    bytes_behind(graph, layer.inputs[kWeights])};
  if (wanted) {
    if (const auto result = add_with_output_stage(graph, layer, integer, *wanted)) return *result;
  }
  return add_with_float_ending(graph, layer, integer);
}

}  // namespace inlay::graph
