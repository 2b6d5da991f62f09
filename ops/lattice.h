// Evenly spaced positions along an axis.

#pragma once

#include <cstdint>

#include "ops/box.h"

namespace inlay::ops {

// The positions `first`, `first + step` and so on.
struct Lattice {
  int64_t first = 0;
  int64_t step = 1;

  int64_t at(int64_t index) const { return first + index * step; }

  // The first position at or after `position`.
  int64_t next(int64_t position) const { return at(ceil_div(position - first, step)); }

  // The indices of the positions that lie in `range`.
  Range within(Range range) const {
    return {ceil_div(range.begin - first, step), ceil_div(range.end - first, step)};
  }
};

}  // namespace inlay::ops
