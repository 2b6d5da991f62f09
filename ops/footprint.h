// Which rows and columns of its input a layer reads for given rows and columns of its output. It
// follows from the operator alone, so it holds for every method and back end.
//
// A *picture* is a tensor with the axes image, channel, row and column, or a 1-D one without rows.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "graph/graph.h"
#include "ops/box.h"

namespace inlay::ops {

// The sizes of a picture.
struct Extent {
  int64_t images = 1;
  int64_t channels = 1;
  int64_t rows = 1;
  int64_t columns = 1;

  // Nothing unless the rank is 3 or 4.
  static std::optional<Extent> of(const Sizes& sizes);

  int64_t pixels() const { return images * rows * columns; }
  bool same_pixels(const Extent& other) const {
    return images == other.images && rows == other.rows && columns == other.columns;
  }
};

// Along one axis, from outputs to the inputs that cover all they read, padding left out. Each end
// of the answer depends on the same end of the question alone, and never falls as that rises.
using Reach = std::function<Range(Range outputs)>;

// By default, each pixel reads the one at its own place.
struct Footprint {
  Reach rows = std::identity();
  Reach columns = std::identity();
};

// Of the first operand of a node that gives a picture. Nothing if it may read all of it.
std::optional<Footprint> footprint_of(const graph::Graph& graph, const graph::Node& node);

}  // namespace inlay::ops
