#include "ops/cpu/matrix.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "ops/cpu/kernels/kernels.h"

namespace inlay::ops::cpu {
namespace {

// Packing goes this many rows at a time, which stay in the first-level cache as columns fill them.
constexpr int64_t kPackRows = 64;

void pack_panel(const Filter& filter, const Matrix::Panel& panel, float* packed) {
  if (panel.width > panel.channels.size()) std::fill_n(packed, filter.rows() * panel.width, 0.0F);
  const int64_t block = ceil_div(kPackRows, std::max<int64_t>(std::ssize(filter.taps), 1));
  for (int64_t first = 0; first < filter.depth; first += block) {
    const int64_t count = std::min(block, filter.depth - first);
    for (int64_t lane = 0; lane < panel.channels.size(); ++lane) {
      const Filter::Column column = filter.columns[panel.channels.begin + lane];
      float* to = packed + first * panel.width + lane;
      for (const int64_t tap : filter.taps) {
        const int64_t from = column.offset + tap + first * filter.depth_stride;
        for (int64_t i = 0; i < count; ++i) {
          to[i * panel.width] =
              filter.weights.at<float>(from + i * filter.depth_stride) * column.scale;
        }
        to += filter.depth * panel.width;
      }
    }
  }
}

template <class T>
void append_bytes(std::string& key, const std::vector<T>& values) {
  key += std::to_string(values.size()) + ' ';
  key.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace

Filter Filter::of(const graph::Graph& graph, const graph::Node& node) {
  Filter filter = {*graph.constant(node.input(graph::kWeights))};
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

  const auto per_column = [&](graph::LinearOperand operand, int64_t column, float otherwise) {
    const graph::Constant* values = graph.constant(node.input(operand));
    return values != nullptr ? values->at<float>(column) : otherwise;
  };
  for (int64_t column = 0; column < filter.groups * group_columns; ++column) {
    const int64_t group_offset = column / group_columns * outer * inner * taps;
    filter.columns.push_back({.offset = group_offset + column % group_columns * column_stride,
                              .scale = per_column(graph::kScale, column, 1),
                              .bias = per_column(graph::kBias, column, 0)});
  }
  return filter;
}

Matrix::Matrix(Filter filter, Format format) : filter_(std::move(filter)) {
  const int64_t group_columns = std::ssize(filter_.columns) / filter_.groups;
  int64_t offset = 0;
  for (int64_t group = 0; group < filter_.groups; ++group) {
    const int64_t end = (group + 1) * group_columns;
    for (int64_t first = group * group_columns; first < end;) {
      const int64_t left = ceil_div(end - first, format.lanes);
      const int64_t width = (left <= format.last_vectors ? left : format.vectors) * format.lanes;
      panels_.push_back(
          {{first, std::min(first + width, end)}, width, group * filter_.depth, offset});
      first += width;
      offset += width * filter_.rows();
    }
  }
  bias_.resize(filter_.columns.size() + kMaxTileWidth);
  std::ranges::transform(filter_.columns, bias_.begin(), &Filter::Column::bias);
}

std::span<const Matrix::Panel> Matrix::panels(Range channels) const {
  const auto from = [&](int64_t channel) {
    return std::ranges::partition_point(
        panels_, [&](const Panel& panel) { return panel.channels.begin < channel; });
  };
  return {from(channels.begin), from(channels.end)};
}

Range Matrix::snap(Range channels) const {
  const std::span<const Panel> some = panels(channels);
  return some.empty() ? Range{} : Range{some.front().channels.begin, some.back().channels.end};
}

void Matrix::add_to(Proposal& proposal) const {
  std::string key = "panels ";
  append_bytes(
      key, Sizes{static_cast<int64_t>(filter_.weights.id()), filter_.depth, filter_.depth_stride});
  append_bytes(key, filter_.taps);
  append_bytes(key, filter_.columns);
  append_bytes(key, panels_);

  const auto pack = [filter = filter_, panels = panels_](std::byte* destination) {
    for (const Panel& panel : panels) {
      pack_panel(filter, panel, reinterpret_cast<float*>(destination) + panel.offset);
    }
  };
  proposal.weights.push_back(
      {std::move(key), floats() * size_of(DType::f32), filter_.weights.bytes(), pack});
  proposal.table_bytes += std::ssize(bias_) * size_of(DType::f32);
}

}  // namespace inlay::ops::cpu
