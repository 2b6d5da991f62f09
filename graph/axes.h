// Lists of axes.

#pragma once

#include <cstdint>
#include <numeric>

#include "inlay/types.h"

namespace inlay::graph {

// 0, 1, and so on.
inline Sizes first_axes(int64_t count) {
  Sizes axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace inlay::graph
