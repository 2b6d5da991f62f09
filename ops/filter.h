// Every layer's weights are a matrix, with a column for each output channel and a row for each tap
// and input channel. A Filter says where that matrix lies in the constant, so that a back end needs
// one routine to pack them all.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "ops/stage.h"

namespace inlay::ops {

// The element for a column, a tap and an input channel is
// `(weights[column.offset + tap + channel * depth_stride] - column.zero_point) * column.scale`.
struct Filter {
  struct Column {
    int64_t offset = 0;
    int32_t zero_point = 0;
    float scale = 1;
    float bias = 0;
    int32_t sum_bias = 0;  // The bias of a quantised layer.
  };

  graph::Constant weights;
  Element input;  // Bytes if the layer is quantised.
  std::vector<Column> columns;
  Sizes taps;
  int64_t depth = 1;  // Input channels in a group.
  int64_t depth_stride = 1;
  int64_t groups = 1;

  // The whole of a Conv, Deconv or MatMul node's weights, which must be constant.
  static Filter of(const graph::Graph& graph, const graph::Node& node);

  int64_t rows() const { return std::ssize(taps) * depth; }
  bool is_depthwise() const { return depth == 1 && std::ssize(columns) == groups; }

  // Whether the layer is quantised, and its weights still fit an int8 once they are centred.
  bool is_symmetric() const;

  // Equal for equal filters, so it can be part of a Packing's key.
  std::string key() const;
};

}  // namespace inlay::ops
