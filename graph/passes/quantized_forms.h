// Which float nodes can compute on quantised tensors instead, and what stops the others.
//
// make_integer asks in order to rewrite a graph, and the planner in order to explain it. Nothing is
// recorded in between, so a model explains itself whatever file it came from.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace inlay::graph {

bool has_quantized_parts(const Graph& graph);

// If each element of the result is a copy of an operand's, the positions of those operands.
// Otherwise empty. Such an operator commutes with quantisation, which keeps the order of numbers.
std::vector<size_t> picked_operands(const Op& op, const std::vector<ValueId>& operands);

// The bounds of a relu or a clamp, which commute with quantisation too.
std::optional<Clamp> as_clamp(const Op& op);

// The quantised bytes that a Dequantize made `real` from, or kAbsent.
ValueId bytes_behind(const Graph& graph, ValueId real);

// Their encoding, if they have one for the whole tensor.
std::optional<Encoding> encoding_behind(const Graph& graph, ValueId real);

// Adds `integer`, which stands for the float `node`, and returns its result dequantised.
ValueId add_dequantized(Graph& graph, const Node& node, Node integer);

// The axis of a Conv's, Deconv's or MatMul's weights that runs over its output channels.
int64_t output_channel_axis(const Graph& graph, const Node& layer);

// Whether a layer with dequantised weights is a Deconv that has a scale for each input channel, and
// one input channel in each group. Each output channel then has one scale too.
bool is_quantized_by_group(const Graph& graph, const Node& layer);

// For each value, the one encoding in which all its users will store it, if there is one. They may
// pick from it or clamp it first. Its producer may then as well round it to that encoding.
std::vector<std::optional<Encoding>> wanted_encodings(const Graph& graph);

// Why a float node that computes new numbers cannot work on the bytes behind its operands, as in
// "its input is f32". Nothing, if it can.
std::optional<std::string> obstacle_to_integers(const Graph& graph, const Node& node,
                                                const std::optional<Encoding>& wanted);

// For each value, why it is computed in floating point. Empty where it is not, where a node only
// converts it, and throughout a graph that has nothing quantised.
std::vector<std::string> float_reasons(const Graph& graph);

}  // namespace inlay::graph
