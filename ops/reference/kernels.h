// A kernel for each operator. `kernel_for` does the set-up that may allocate, and returns the
// loops.

#pragma once

#include <cmath>
#include <span>

#include "graph/graph.h"
#include "ops/reference/reference.h"

namespace inlay::ops::reference {

using Inputs = std::span<const View>;

// A node, and the graph that knows its shapes and constants.
struct Site {
  const graph::Graph& graph;
  const graph::Node& node;

  bool has(size_t operand) const { return node.input(operand) != graph::kAbsent; }
  Sizes input_sizes() const { return graph.sizes(node.input(0)); }
  int64_t input_axis(int64_t axis) const { return graph::resolve_axis(axis, input_sizes().size()); }
};

// Unlike std::max, it passes on a NaN from either side.
inline double maximum(double a, double b) { return a > b || std::isnan(a) ? a : b; }

// linear.cc
Function kernel_for(const graph::Conv& conv, const Site& site);
Function kernel_for(const graph::Deconv& deconv, const Site& site);
Function kernel_for(const graph::MatMul& matmul, const Site& site);

// reductions.cc
Function kernel_for(const graph::Pool& pool, const Site& site);
Function kernel_for(const graph::Reduce& reduce, const Site& site);
Function kernel_for(const graph::Softmax& softmax, const Site& site);

// resize.cc
Function kernel_for(const graph::Resize& resize, const Site& site);

// elementwise.cc
Function kernel_for(const graph::BatchNorm& norm, const Site& site);
Function kernel_for(const graph::Unary& unary, const Site& site);
Function kernel_for(const graph::Clamp& clamp, const Site& site);
Function kernel_for(const graph::Binary& binary, const Site& site);

// cast.cc
Function kernel_for(const graph::Cast& cast, const Site& site);

// movement.cc
Function kernel_for(const graph::Concat& concat, const Site& site);
Function kernel_for(const graph::Pad& pad, const Site& site);
Function kernel_for(const graph::Transpose& transpose, const Site& site);
Function kernel_for(const graph::Slice& slice, const Site& site);
Function kernel_for(const graph::Gather& gather, const Site& site);
Function kernel_for(const graph::ShapeOf& shape_of, const Site& site);

// All four reshaping operators share this one: only the output's shape tells them apart.
void reshape(Inputs inputs, const View& output);
Function kernel_for(const graph::Reshaping auto& /*op*/, const Site& /*site*/) { return reshape; }

}  // namespace inlay::ops::reference
