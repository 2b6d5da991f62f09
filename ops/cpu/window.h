// Tables of pointers to the pixels under a sliding window. A tap that falls outside the input
// points at a pixel of padding, so no kernel has a border case.

#pragma once

#include <cstdint>

#include "graph/geometry.h"
#include "ops/cpu/image.h"

namespace inlay::ops::cpu {

// The input position that output position `output` reads through `tap`.
inline int64_t input_position(const graph::Axis& axis, int64_t output, int64_t tap = 0) {
  return output * axis.stride + tap * axis.dilation - axis.begin;
}

// All input positions from the first to the last that `outputs` read, padding included.
inline Range input_span(const graph::Axis& axis, Range outputs) {
  return {input_position(axis, outputs.begin),
          input_position(axis, outputs.end - 1) + axis.extent()};
}

struct PaddedImage {
  const Image& image;
  const graph::Geometry& geometry;
  const std::byte* padding;

  // `count` pixels of one input row.
  void point_along_row(int64_t n, int64_t y, Lattice x, int64_t count,
                       const std::byte** table) const;

  // [tap][pixel], for a chunk of the output.
  void point_at_taps(const Box& chunk, const std::byte** table) const;
};

}  // namespace inlay::ops::cpu
