// A pixel shuffle trades channels for pixels: depth to space, or space to depth. Models spell it as
// a reshape, a transpose and a reshape, none of which keeps a picture's rows. Taken as one, it can
// run in bands.

#pragma once

#include <cstdint>
#include <optional>

#include "graph/graph.h"

namespace inlay::ops {

// A pixel of the deep picture is a block of `height` by `width` in the shallow one. Channel c of
// the block's pixel (i, j) is its channel `c * channel_stride + i * row_stride + j *
// column_stride`.
struct Shuffle {
  graph::ValueId source;
  bool to_space;
  int64_t height;
  int64_t width;
  int64_t channel_stride;
  int64_t row_stride;
  int64_t column_stride;
};

// The one that ends in this node, if any. Shapes must be known.
std::optional<Shuffle> shuffle_of(const graph::Graph& graph, const graph::Node& node);

}  // namespace inlay::ops
