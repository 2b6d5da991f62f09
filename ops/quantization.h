// The arithmetic of quantised operators, written once for every back end.
//
// Each function here turns a node into a few numbers or a table, on the host. What is left for a
// kernel is integer arithmetic, lookups, and single f32 multiplications, which IEEE 754 defines to
// the bit. So every method, instruction set and device gives the same bytes. The `apply` members
// are the definitions; the reference calls them, and the other kernels must match them.
//
// "Centred" means a stored number less its zero point.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/graph.h"

namespace inlay::ops {

// An entry of a list that has one for each channel, or one for them all.
template <class T>
const T& channel_entry(const std::vector<T>& list, int64_t channel) {
  return list[list.size() == 1 ? 0 : channel];
}

// The stored numbers that a result may take.
struct Bounds {
  int32_t zero_point = 0;
  int32_t low = 0;
  int32_t high = 0;

  static Bounds of(const Encoding& encoding);  // All of the type's range.
};

// The real number `mantissa * 2^(exponent - 31)`, with the exponent in [-31, 30].
struct Multiplier {
  int32_t mantissa = 0;
  int32_t exponent = 0;

  // The mantissa is in [2^30, 2^31), or 0 for a vanishingly small number.
  static Multiplier of(double real);

  // Shifts left by a positive exponent, saturating; takes floor((sum * mantissa + 2^30) / 2^31);
  // then divides by 2^-exponent if that is negative, with ties away from zero.
  int32_t apply(int32_t sum) const;
};

// From int32 sums to stored numbers. Sums wrap around. Each list that is in use has one entry, or
// one for each channel.
struct OutputStage {
  graph::Requantize::Kind kind;
  std::vector<int32_t> bias;  // Of a Requantize, or empty. A layer's is in its sums.
  // For `fixed_point`; and for `integer`, where the exponent is the shift to the right.
  std::vector<Multiplier> multipliers;
  std::vector<float> scales;  // For `floating`.
  int32_t offset = 0;         // For `integer`, which does not add the zero point.
  Bounds bounds;

  int32_t apply(int32_t sum, int64_t channel) const;
};

// Of a quantised Conv, Deconv or MatMul: one pair for all its weights, or one for each output
// channel, however the weights are grouped.
Quantization weight_quantization(const graph::Graph& graph, const graph::Node& node);

// Of a Requantize, or of a quantised Conv, Deconv or MatMul under the graph's rounding rule.
// Empty for a layer that gives its sums as they are.
std::optional<OutputStage> output_stage(const graph::Graph& graph, const graph::Node& node);

// How all other quantised operators end: round(value * scale), ties to even, plus the zero point,
// within bounds. A NaN gives the zero point.
struct Rescale {
  float scale = 1;
  Bounds bounds;

  int32_t apply(float value) const;
};

// The value that each of these nodes rescales is:
//   Quantize from floating point   the input
//   multiply                       the product of the centred operands
//   prelu                          the centred input; if negative, times the dequantised slope
//   linear Resize                  the sum of its four centred inputs, each times its blend_weight
//   average Pool; Reduce sum, mean the sum of the centred inputs, `count` of them for an average
Rescale rescale_of(const graph::Graph& graph, const graph::Node& node, int64_t count = 1);

// Of an input pixel in a linear Resize, from its weights along the two axes: a whole number, in
// units of 2^-16. A blend of centred bytes is then below 2^24, and so is exact in f32 too.
float blend_weight(float weight_y, float weight_x);

// An add or a subtract rescales `first * a + second * b`, for centred a and b. Both products are
// exact in f32, so the sum is rounded once whether or not it is fused with one.
struct WeightedSum {
  float first = 0;
  float second = 0;
  Rescale rescale;
};
WeightedSum weighted_sum_of(const graph::Graph& graph, const graph::Node& node);

// For a Unary, a Clamp or a Quantize of a quantised input: the stored result for each stored
// input, from the lowest up.
using Table = std::array<int32_t, 256>;
Table table_of(const graph::Graph& graph, const graph::Node& node);

// An element's share is looked up by its distance below the largest, and divided by all shares.
struct SoftmaxTable {
  static constexpr int kUnitFractionBits = 16;

  Table shares;
  int64_t unit = 0;  // The reciprocal of the output's scale, in fixed point.
  Bounds bounds;

  int32_t apply(int32_t share, int64_t total) const;
};
SoftmaxTable softmax_table_of(const graph::Graph& graph, const graph::Node& node);

}  // namespace inlay::ops
