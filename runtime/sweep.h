// Steps that run together over bands of rows, as tables. planner/bands/layout.h explains them.

#pragma once

#include <cstdint>
#include <vector>

#include "ops/box.h"

namespace inlay::runtime {

// The inner lists have an entry for each of the sweep's steps.
struct Sweep {
  using Strip = std::vector<ops::Range>;  // The columns that a step computes.

  // The row that a step has come to before each band, and after the last.
  using Stretch = std::vector<std::vector<int32_t>>;

  ops::Range steps;
  int64_t images = 1;
  std::vector<Strip> strips;
  std::vector<Stretch> stretches;

  // Whether threads take whole pieces, rather than parts of each step's bands.
  bool threads_apart = false;

  int64_t pieces() const { return images * std::ssize(strips) * std::ssize(stretches); }
};

// A rolling buffer: the latest rows of one strip of a picture.
struct Ring {
  int64_t rows = 1;
  int64_t columns = 1;
  std::vector<int64_t> first_columns;  // For each strip.
  int64_t copies = 1;                  // One for each thread, if they are apart.
};

// What one step computes of one band.
struct Window {
  int64_t image = 0;
  int64_t strip = 0;
  ops::Range rows;
  ops::Range columns;
};

// Calls `compute(step, window)` for all that a piece takes, in order.
template <class Compute>
void for_each_window(const Sweep& sweep, int64_t piece, const Compute& compute) {
  const int64_t strips = std::ssize(sweep.strips);
  const int64_t stretches = std::ssize(sweep.stretches);
  const Sweep::Stretch& stretch = sweep.stretches[piece / strips % stretches];
  Window window = {.image = piece / strips / stretches, .strip = piece % strips};
  for (size_t band = 0; band + 1 < stretch.size(); ++band) {
    for (int64_t i = 0; i < sweep.steps.size(); ++i) {
      window.rows = {stretch[band][i], stretch[band + 1][i]};
      window.columns = sweep.strips[window.strip][i];
      if (!window.rows.empty() && !window.columns.empty()) compute(sweep.steps.begin + i, window);
    }
  }
}

}  // namespace inlay::runtime
