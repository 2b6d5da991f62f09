#include "ops/cpu/window.h"

#include <algorithm>

namespace inlay::ops::cpu {

void PaddedImage::point_along_row(int64_t n, int64_t y, Lattice x, int64_t count,
                                  const std::byte** table) const {
  if (y < 0 || y >= geometry.y.input) {
    std::fill_n(table, count, padding);
    return;
  }
  Range inside = {0, count};
  while (!inside.empty() && x.at(inside.begin) < 0) table[inside.begin++] = padding;
  while (!inside.empty() && x.at(inside.end - 1) >= geometry.x.input) {
    table[--inside.end] = padding;
  }
  if (inside.empty()) return;
  point_along(image.run(n, y, {x.at(inside.begin), x.step}), inside.size(), table + inside.begin);
}

void PaddedImage::point_at_taps(const Box& chunk, const std::byte** table) const {
  const int64_t columns = chunk.columns.size();
  for_each_row(chunk.rows, geometry.y.output, [&](int64_t n, int64_t y, int64_t index) {
    const std::byte** entries = table + index * columns;
    for (int64_t ky = 0; ky < geometry.y.kernel; ++ky) {
      for (int64_t kx = 0; kx < geometry.x.kernel; ++kx, entries += chunk.pixels()) {
        const Lattice x = {input_position(geometry.x, chunk.columns.begin, kx), geometry.x.stride};
        point_along_row(n, input_position(geometry.y, y, ky), x, columns, entries);
      }
    }
  });
}

}  // namespace inlay::ops::cpu
