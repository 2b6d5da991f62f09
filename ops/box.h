// The unit of work. A kernel sees its output as rows, columns and channels, and computes any box of
// it on request. A batch's images follow each other down the rows.

#pragma once

#include <algorithm>
#include <cstdint>

#include "base/arithmetic.h"

namespace inlay::ops {

// Half-open.
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool operator==(const Range&) const = default;

  Range within(Range bounds) const {
    return {std::max(begin, bounds.begin), std::min(end, bounds.end)};
  }

  // The least range that holds both.
  Range joined(Range other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }

  // One of `parts` nearly equal pieces, cut at multiples of `granule` from the beginning.
  Range part(int64_t index, int64_t parts, int64_t granule = 1) const {
    const int64_t granules = ceil_div(size(), granule);
    const auto cut = [&](int64_t i) { return begin + granules * i / parts * granule; };
    return {cut(index), std::min(cut(index + 1), end)};
  }
};

struct Box {
  Range rows = {0, 1};
  Range columns = {0, 1};
  Range channels = {0, 1};

  int64_t pixels() const { return rows.size() * columns.size(); }
};

// A cut of the whole output into boxes that threads may compute in any order.
struct Tiling {
  Box whole;
  int64_t row_parts = 1;
  int64_t column_parts = 1;
  int64_t channel_parts = 1;

  // Cuts fall on multiples of these.
  int64_t channel_granule = 1;
  int64_t row_granule = 1;
  int64_t column_granule = 1;

  int64_t count() const { return row_parts * column_parts * channel_parts; }

  // Boxes with near indices share channels, and so weights.
  Box box(int64_t index) const {
    return {whole.rows.part(index / column_parts % row_parts, row_parts, row_granule),
            whole.columns.part(index % column_parts, column_parts, column_granule),
            whole.channels.part(index / column_parts / row_parts, channel_parts, channel_granule)};
  }
};

}  // namespace inlay::ops
