// Weights as the kernels read them. Every layer's weights are a matrix with a column for each
// output channel and a row for each tap and input channel, stored as panels of a few columns.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "ops/box.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

// Where a matrix lies in a layer's weights. The element for a column, a tap and an input channel is
// `weights[column.offset + tap + channel * depth_stride] * column.scale`.
struct Filter {
  struct Column {
    int64_t offset;
    float scale;
    float bias;
  };

  graph::Constant weights;
  std::vector<Column> columns;
  Sizes taps;
  int64_t depth = 1;  // Input channels in a group.
  int64_t depth_stride = 1;
  int64_t groups = 1;

  // The whole of a Conv, Deconv or MatMul node's weights, which must be constant.
  static Filter of(const graph::Graph& graph, const graph::Node& node);

  int64_t rows() const { return std::ssize(taps) * depth; }
  bool is_depthwise() const { return depth == 1 && std::ssize(columns) == groups; }
};

class Matrix {
 public:
  struct Panel {
    Range channels;
    int64_t width;        // The channels, rounded up to whole vectors.
    int64_t first_input;  // The first input channel of its group.
    int64_t offset;       // Of its [row][width] floats in the packed weights.
  };

  struct Format {
    int64_t lanes;
    int64_t vectors;       // In a panel.
    int64_t last_vectors;  // The most in a group's last panel.
  };

  Matrix(Filter filter, Format format);

  const Filter& filter() const { return filter_; }

  // Has a tile's width of slack.
  const float* bias() const { return bias_.data(); }

  // Those that begin in `channels`. So any cut of the channels shares out the panels.
  std::span<const Panel> panels(Range channels) const;
  std::span<const Panel> panels() const { return panels_; }

  // The channels of `panels(channels)`.
  Range snap(Range channels) const;

  // Cuts at multiples of this share the panels out evenly.
  int64_t granule() const {
    return filter_.groups > 1 ? std::ssize(filter_.columns) / filter_.groups : panels_[0].width;
  }

  int64_t floats() const { return panels_.back().offset + panels_.back().width * filter_.rows(); }

  // Adds the packed weights, and the bias that the matrix holds, to the proposal.
  void add_to(Proposal& proposal) const;

 private:
  Filter filter_;
  std::vector<Panel> panels_;
  std::vector<float> bias_;
};

}  // namespace inlay::ops::cpu
