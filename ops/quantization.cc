#include "ops/quantization.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <variant>

#include "graph/encoding.h"
#include "ops/activation.h"

namespace inlay::ops {
namespace {

using graph::Graph;
using graph::Node;
using graph::Requantize;

constexpr int kMantissaBits = 31;
constexpr int kLowestExponent = -31;
constexpr int kHighestExponent = 30;

constexpr float kBlendUnit = 1 << 16;

// A factor of a weighted sum has this many significant bits, which leaves 8 for a centred byte.
// Beyond its range, it gives nothing or saturates just the same.
constexpr int kFactorBits = 16;
constexpr double kSmallestFactor = 0x1p-40;
constexpr double kLargestFactor = 0x1p40;

// The largest share of a softmax: rounding 50,000 shares then moves a byte by under half a step.
// The unit is capped so that its product with a share stays within 63 bits.
constexpr double kWholeShare = 1 << 24;
constexpr double kLargestUnit = int64_t{1} << 38;

int32_t saturate(int64_t value, const Bounds& bounds) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, bounds.low, bounds.high));
}

// Of a value that is quantised per tensor.
Encoding encoding(const Graph& graph, graph::ValueId id) {
  return graph::encoding_of(graph.value(id).type).value_or(Encoding{});
}

double scale_of(const Graph& graph, graph::ValueId id) { return encoding(graph, id).scale; }

// The rescaling of values that count in units of `unit`.
Rescale rescale_from(double unit, const Encoding& result) {
  return {static_cast<float>(unit / result.scale), Bounds::of(result)};
}

Sizes integers_or(const Graph& graph, graph::ValueId id, const Sizes& absent) {
  return id == graph::kAbsent ? absent : graph.constant(id)->integers();
}

OutputStage stage_of_requantize(const Graph& graph, const Node& node, const Requantize& op) {
  const Bounds whole = Bounds::of(encoding(graph, node.output));
  OutputStage stage{
      .kind = op.kind,
      .offset = static_cast<int32_t>(op.offset),
      .bounds = {whole.zero_point, saturate(op.low, whole), saturate(op.high, whole)}};
  for (const int64_t bias : integers_or(graph, node.input(1), {})) {
    stage.bias.push_back(static_cast<int32_t>(bias));
  }
  const graph::Constant& multiplier = *graph.constant(node.input(2));
  if (op.kind == Requantize::Kind::floating) {
    stage.scales = multiplier.floats();
    return stage;
  }
  const Sizes mantissas = multiplier.integers();
  const Sizes shifts = integers_or(graph, node.input(3), {0});
  for (int64_t i = 0; i < std::ssize(mantissas.size() == 1 ? shifts : mantissas); ++i) {
    const Multiplier given{static_cast<int32_t>(channel_entry(mantissas, i)),
                           static_cast<int32_t>(channel_entry(shifts, i))};
    stage.multipliers.push_back(given.exponent < kLowestExponent ? Multiplier{} : given);
  }
  return stage;
}

OutputStage stage_of_layer(const Graph& graph, const Node& node, const Encoding& result) {
  const Encoding x = encoding(graph, node.input(graph::kInput));
  const std::vector<float> scales = weight_quantization(graph, node).scales;
  if (graph.rounding() == Rounding::floating) {
    OutputStage stage{.kind = Requantize::Kind::floating, .bounds = Bounds::of(result)};
    for (const float scale : scales) stage.scales.push_back(x.scale * scale / result.scale);
    return stage;
  }
  // TFLite rounds the product of the scales to f32 in its older, uint8 kernels.
  const bool product_in_f32 = scales.size() == 1 && x.dtype == DType::u8;
  OutputStage stage{.kind = Requantize::Kind::fixed_point, .bounds = Bounds::of(result)};
  for (const float scale : scales) {
    const double product = product_in_f32 ? double{x.scale * scale} : double{x.scale} * scale;
    stage.multipliers.push_back(Multiplier::of(product / result.scale));
  }
  return stage;
}

// The stored number at which a Clamp cuts off. As in TFLite, a tie goes away from zero.
int32_t stored_bound(float bound, const Encoding& result) {
  return Rescale{.bounds = Bounds::of(result)}.apply(std::round(bound / result.scale));
}

}  // namespace

Bounds Bounds::of(const Encoding& encoding) {
  const auto [low, high] = graph::stored_range(encoding.dtype);
  return {encoding.zero_point, low, high};
}

Multiplier Multiplier::of(double real) {
  constexpr int64_t kOne = int64_t{1} << kMantissaBits;
  constexpr Multiplier kLargest = {kOne - 1, kHighestExponent};
  if (std::isinf(real)) return kLargest;
  int exponent = 0;
  int64_t mantissa = std::llround(std::ldexp(std::frexp(real, &exponent), kMantissaBits));
  if (mantissa == kOne) {
    mantissa /= 2;
    ++exponent;
  }
  if (exponent < kLowestExponent) return {};
  if (exponent > kHighestExponent) return kLargest;
  return {static_cast<int32_t>(mantissa), exponent};
}

int32_t Multiplier::apply(int32_t sum) const {
  const int64_t shifted =
      std::clamp<int64_t>(int64_t{sum} << std::max(exponent, 0), INT32_MIN, INT32_MAX);
  const int64_t product = (shifted * mantissa + (1 << (kMantissaBits - 1))) >> kMantissaBits;
  const int64_t divisor = int64_t{1} << std::max(-exponent, 0);
  const int64_t half = product < 0 ? -divisor / 2 : divisor / 2;
  return static_cast<int32_t>((product + half) / divisor);
}

int32_t OutputStage::apply(int32_t sum, int64_t channel) const {
  if (!bias.empty()) sum = static_cast<int32_t>(int64_t{sum} + channel_entry(bias, channel));
  if (kind == Requantize::Kind::floating) {
    return Rescale{channel_entry(scales, channel), bounds}.apply(static_cast<float>(sum));
  }
  const Multiplier& multiplier = channel_entry(multipliers, channel);
  if (kind == Requantize::Kind::fixed_point) {
    return saturate(int64_t{multiplier.apply(sum)} + bounds.zero_point, bounds);
  }
  return saturate(((int64_t{sum} + offset) * multiplier.mantissa) >> multiplier.exponent, bounds);
}

Quantization weight_quantization(const Graph& graph, const Node& node) {
  const TensorType& type = graph.value(node.input(graph::kWeights)).type;
  const Quantization stored = type.quantization.value_or(Quantization{});
  const auto* deconv = std::get_if<graph::Deconv>(&node.op);
  if (deconv == nullptr || stored.scales.size() == 1) return {stored.scales, stored.zero_points};

  // Along axis 1 the groups share one list. Axis 0 has an entry for each group.
  const int64_t filters = type.shape[1].size;
  Quantization result;
  for (int64_t channel = 0; channel < deconv->groups * filters; ++channel) {
    const int64_t entry = stored.axis == 1 ? channel % filters : channel / filters;
    result.scales.push_back(stored.scales[entry]);
    result.zero_points.push_back(stored.zero_points[entry]);
  }
  return result;
}

std::optional<OutputStage> output_stage(const Graph& graph, const Node& node) {
  if (const auto* op = std::get_if<Requantize>(&node.op)) {
    return stage_of_requantize(graph, node, *op);
  }
  if (!node.encoding) return std::nullopt;
  return stage_of_layer(graph, node, *node.encoding);
}

int32_t Rescale::apply(float value) const {
  const float product = value * scale;
  const double steps = std::isnan(product) ? 0 : std::nearbyint(product);
  return static_cast<int32_t>(
      std::clamp<double>(steps + bounds.zero_point, bounds.low, bounds.high));
}

Rescale rescale_of(const Graph& graph, const Node& node, int64_t count) {
  const Encoding result = encoding(graph, node.output);
  if (graph::is_any_of<graph::Quantize>(node.op)) return rescale_from(1, result);
  double unit = scale_of(graph, node.input(0)) / static_cast<double>(std::max<int64_t>(count, 1));
  if (graph::is_any_of<graph::Resize>(node.op)) unit /= kBlendUnit;
  const auto* binary = std::get_if<graph::Binary>(&node.op);
  if (binary != nullptr && binary->kind == graph::Binary::Kind::multiply) {
    unit *= scale_of(graph, node.input(1));
  }
  return rescale_from(unit, result);
}

float blend_weight(float weight_y, float weight_x) {
  return std::nearbyint(weight_y * weight_x * kBlendUnit);
}

WeightedSum weighted_sum_of(const Graph& graph, const Node& node) {
  const Encoding result = encoding(graph, node.output);
  const auto factor = [&](graph::ValueId operand) {
    const double ratio = scale_of(graph, operand) / result.scale;
    int exponent = 0;
    const double fraction =
        std::frexp(std::clamp(ratio, kSmallestFactor, kLargestFactor), &exponent);
    const double digits = std::round(std::ldexp(fraction, kFactorBits));
    return static_cast<float>(std::ldexp(digits, exponent - kFactorBits));
  };
  const bool subtracts = std::get<graph::Binary>(node.op).kind == graph::Binary::Kind::subtract;
  return {.first = factor(node.input(0)),
          .second = subtracts ? -factor(node.input(1)) : factor(node.input(1)),
          .rescale = {.bounds = Bounds::of(result)}};
}

Table table_of(const Graph& graph, const Node& node) {
  const Encoding x = encoding(graph, node.input(0));
  const Encoding result = encoding(graph, node.output);
  Rescale rounding{.bounds = Bounds::of(result)};
  if (const auto* clamp = std::get_if<graph::Clamp>(&node.op)) {
    rounding.bounds.high = stored_bound(clamp->high, result);
    rounding.bounds.low = std::min(stored_bound(clamp->low, result), rounding.bounds.high);
  }
  const auto* unary = std::get_if<graph::Unary>(&node.op);
  int32_t centred = Bounds::of(x).low - x.zero_point;
  Table table;
  for (int32_t& entry : table) {
    const double real = double{x.scale} * centred++;
    const double wanted = unary != nullptr ? activate(*unary, real) : real;
    entry = rounding.apply(static_cast<float>(wanted / result.scale));
  }
  return table;
}

int32_t SoftmaxTable::apply(int32_t share, int64_t total) const {
  const int64_t steps =
      (share * unit / total + (1 << (kUnitFractionBits - 1))) >> kUnitFractionBits;
  return saturate(steps + bounds.zero_point, bounds);
}

SoftmaxTable softmax_table_of(const Graph& graph, const Node& node) {
  const Encoding result = encoding(graph, node.output);
  const double unit = std::ldexp(1.0 / result.scale, SoftmaxTable::kUnitFractionBits);
  SoftmaxTable table{.unit = std::llround(std::min(unit, kLargestUnit)),
                     .bounds = Bounds::of(result)};
  const double step = scale_of(graph, node.input(0));
  int distance = 0;
  for (int32_t& share : table.shares) {
    share = static_cast<int32_t>(std::lround(kWholeShare * std::exp(-step * distance++)));
  }
  return table;
}

}  // namespace inlay::ops
