#include "ops/filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "ops/elements.h"
#include "ops/quantization.h"

namespace inlay::ops {
namespace {

// A key only has to tell apart the few filters of one constant, which 64 bits do. The bytes
// themselves would make it as large as the biases, and slow to look up.
template <class T>
size_t hash_of(const std::vector<T>& values) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

void read_column_constants(const graph::Graph& graph, const graph::Node& node,
                           std::vector<Filter::Column>& columns) {
  const auto assign = [&](const auto& values, auto Filter::Column::* field) {
    for (size_t i = 0; i < columns.size(); ++i) columns[i].*field = channel_entry(values, i);
  };
  const graph::Constant* bias = graph.constant(node.input(graph::kBias));
  if (graph.value(node.inputs[graph::kInput]).type.quantization) {
    assign(weight_quantization(graph, node).zero_points, &Filter::Column::zero_point);
    if (bias != nullptr) assign(bias->integers(), &Filter::Column::sum_bias);
    return;
  }
  if (bias != nullptr) assign(floats_of(*bias), &Filter::Column::bias);
  if (const graph::Constant* scale = graph.constant(node.input(graph::kScale))) {
    assign(floats_of(*scale), &Filter::Column::scale);
  }
}

}  // namespace

Filter Filter::of(const graph::Graph& graph, const graph::Node& node) {
  Filter filter = {*graph.constant(node.inputs[graph::kWeights]),
                   element_of(graph.value(node.inputs[graph::kInput]).type)};
  const Sizes& sizes = filter.weights.sizes();
  const int64_t taps = element_count({sizes.begin() + 2, sizes.end()});
  filter.taps.resize(taps);
  std::iota(filter.taps.begin(), filter.taps.end(), 0);

  // Weights are [out, in / groups, taps], or for a deconvolution [in, out / groups, taps].
  // A matrix product's are either, with one tap.
  bool outputs_first = true;
  if (const auto* conv = std::get_if<graph::Conv>(&node.op)) {
    filter.groups = conv->groups;
  } else if (const auto* deconv = std::get_if<graph::Deconv>(&node.op)) {
    filter.groups = deconv->groups;
    outputs_first = false;
  } else {
    outputs_first = std::get<graph::MatMul>(node.op).transpose_b;
  }
  const int64_t outer = sizes[0] / filter.groups;
  const int64_t inner = sizes[1];
  const int64_t group_columns = outputs_first ? outer : inner;
  const int64_t column_stride = outputs_first ? inner * taps : taps;
  filter.depth = outputs_first ? inner : outer;
  filter.depth_stride = outputs_first ? taps : inner * taps;

  filter.columns.reserve(filter.groups * group_columns);
  for (int64_t group = 0; group < filter.groups; ++group) {
    for (int64_t column = 0; column < group_columns; ++column) {
      filter.columns.push_back({group * outer * inner * taps + column * column_stride});
    }
  }
  read_column_constants(graph, node, filter.columns);
  return filter;
}

bool Filter::is_symmetric() const {
  const int32_t middle = middle_of(weights.dtype());
  return input.is_byte() &&
         std::ranges::count(columns, middle, &Column::zero_point) == std::ssize(columns);
}

std::string Filter::key() const {
  return fmt::format("{} {} {} {} {} {} {:x} {:x}", weights.id(), to_string(input.dtype),
                     input.zero_point, depth, depth_stride, groups, hash_of(taps),
                     hash_of(columns));
}

}  // namespace inlay::ops
