// A kernel for each operator. `kernel_for` does the set-up that may allocate, and returns the
// loops.

#pragma once

#include <span>

#include "graph/encoding.h"
#include "graph/graph.h"
#include "ops/quantization.h"
#include "ops/reference/reference.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {

using Inputs = std::span<const View>;

// A node, and the graph that knows its shapes and constants.
struct Site {
  const graph::Graph& graph;
  const graph::Node& node;

  bool has(size_t operand) const { return node.input(operand) != graph::kAbsent; }
  const TensorType& type(size_t operand) const { return graph.value(node.input(operand)).type; }
  bool empty() const { return element_count(graph.sizes(node.output)) == 0; }
  bool quantized() const { return type(0).quantization.has_value(); }
  int32_t zero_point(size_t operand) const { return graph::zero_point_of(type(operand)); }
  Sizes input_sizes() const { return graph.sizes(node.input(0)); }
  int64_t input_axis(int64_t axis) const { return graph::resolve_axis(axis, input_sizes().size()); }
};

// The kernel that stores `map(x)` for each element x of its first operand.
template <class Map>
Function map_elements(Map map) {
  return [map](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_element([&](const std::byte* from, std::byte* to) { y.write(to, map(x.read(from))); },
                     x, y);
  };
}

// The kernel of any node that has a Table.
inline Function look_up(const Site& site) {
  return map_elements([table = table_of(site.graph, site.node),
                       lowest = graph::stored_range(site.type(0).dtype).low](double x) {
    return table[static_cast<size_t>(x - lowest)];
  });
}

// linear.cc
Function kernel_for(const graph::Conv& conv, const Site& site);
Function kernel_for(const graph::Deconv& deconv, const Site& site);
Function kernel_for(const graph::MatMul& matmul, const Site& site);

// reductions.cc
Function kernel_for(const graph::Pool& pool, const Site& site);
Function kernel_for(const graph::Reduce& reduce, const Site& site);
Function kernel_for(const graph::Softmax& softmax, const Site& site);
Function kernel_for(const graph::Normalize& normalize, const Site& site);

// sequences.cc
Function kernel_for(const graph::Attention& attention, const Site& site);
Function kernel_for(const graph::RunningSum& sum, const Site& site);
Function kernel_for(const graph::TopIndices& top, const Site& site);
Function kernel_for(const graph::Iota& iota, const Site& site);

// recurrent.cc
Function kernel_for(const graph::Recurrent& layer, const Site& site);

// grid_sample.cc
Function kernel_for(const graph::GridSample& op, const Site& site);

// resize.cc
Function kernel_for(const graph::Resize& resize, const Site& site);

// elementwise.cc
Function kernel_for(const graph::BatchNorm& norm, const Site& site);
Function kernel_for(const graph::Unary& unary, const Site& site);
Function kernel_for(const graph::Clamp& clamp, const Site& site);
Function kernel_for(const graph::Binary& binary, const Site& site);
Function kernel_for(const graph::Compare& compare, const Site& site);

// conversions.cc
Function kernel_for(const graph::Cast& cast, const Site& site);
Function kernel_for(const graph::Quantize& quantize, const Site& site);
Function kernel_for(const graph::Dequantize& dequantize, const Site& site);
Function kernel_for(const graph::Requantize& requantize, const Site& site);

// movement.cc
Function kernel_for(const graph::Concat& concat, const Site& site);
Function kernel_for(const graph::Pad& pad, const Site& site);
Function kernel_for(const graph::InsertZeros& insert, const Site& site);
Function kernel_for(const graph::Transpose& transpose, const Site& site);
Function kernel_for(const graph::Slice& slice, const Site& site);
Function kernel_for(const graph::Expand& expand, const Site& site);
Function kernel_for(const graph::ShapeOf& shape_of, const Site& site);

// indexing.cc
Function kernel_for(const graph::Gather& gather, const Site& site);
Function kernel_for(const graph::Lookup& lookup, const Site& site);
Function kernel_for(const graph::Scatter& scatter, const Site& site);
Function kernel_for(const graph::Select& select, const Site& site);
Function kernel_for(const graph::Choose& choose, const Site& site);

// All four reshaping operators share this one: only the output's shape tells them apart.
void reshape(Inputs inputs, const View& output);
Function kernel_for(const graph::Reshaping auto& /*op*/, const Site& /*site*/) { return reshape; }

}  // namespace inlay::ops::reference
