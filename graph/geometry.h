// Where a window, a resize or a slice reads and writes, as pure functions of concrete sizes. Shape
// inference and every back end share them, so padding rules are worked out in this one place.

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "graph/graph.h"

namespace inlay::graph {

// One spatial axis, with every padding rule resolved.
//
// Conv and Pool: output o and tap t read input `o * stride + t * dilation - begin`.
// Deconv: input i and tap t add to output `i * stride + t * dilation - begin`; there, `begin` and
// `end` crop, and may be negative.
struct Axis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t begin = 0;
  int64_t end = 0;

  int64_t extent() const { return (kernel - 1) * dilation + 1; }
  bool operator==(const Axis&) const = default;
};

// Spatial axis `index` of a layer with valid attributes. Where the window does not fit, `output` is
// zero or less.
Axis axis_of(const Conv& conv, size_t index, int64_t input, int64_t kernel);
Axis axis_of(const Deconv& deconv, size_t index, int64_t input, int64_t kernel);
Axis axis_of(const Pool& pool, size_t index, int64_t input, int64_t kernel);
Axis axis_of(const InsertZeros& insert, size_t index, int64_t input, int64_t kernel);

// A 1-D layer is a single row: its `y` is the default Axis.
struct Geometry {
  Axis y;
  Axis x;
};

// Of a node with a window, whose shapes are known. InsertZeros is a Deconv with one tap.
Geometry geometry_of(const Graph& graph, const Node& node);

// One output position of a resize is `(1 - weight) * input[low] + weight * input[high]`.
// For `nearest`, and wherever the weight is zero, `high` equals `low`.
struct Sample {
  int64_t low = 0;
  int64_t high = 0;
  float weight = 0;
};

// A sample for each output position along `axis` of a Resize node that has two taps, and whose
// shapes are known. An empty output needs none.
std::vector<Sample> resize_samples(const Graph& graph, const Node& node, size_t axis);

// The same, a position at a time.
using Sampling = std::function<Sample(int64_t output)>;
Sampling resize_sampling(const Graph& graph, const Node& node, size_t axis);

// The same for any Resize: an output position is a weighted sum of taps. Outside a region it has
// none.
struct Tap {
  int64_t position = 0;
  double weight = 0;
};
std::vector<std::vector<Tap>> resize_taps(const Graph& graph, const Node& node, size_t axis);

// The weight of an input at this distance from the place that is sampled. `mode` is not `nearest`.
double filter_weight(Resize::Mode mode, double distance, double cubic_a);

// The positions `start + i * step`, for i below `count`.
struct Range {
  int64_t start = 0;
  int64_t count = 0;
  int64_t step = 1;

  bool operator==(const Range&) const = default;
};

// What Python's `start:end:step` takes of `size` elements. `step` is not zero.
Range slice_range(int64_t size, int64_t start, int64_t end, int64_t step);

// A range for each axis of a Slice node whose shapes are known.
std::vector<Range> slice_ranges(const Graph& graph, const Node& node);

}  // namespace inlay::graph
