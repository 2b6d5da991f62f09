#include "ops/phases.h"

#include <numeric>

namespace inlay::ops {

// Before cropping, position `q * stride + phase` gets input `q - (tap * dilation - phase) / stride`
// through each tap for which that division is exact.
std::vector<PhaseRun> phases_of(const graph::Axis& axis, bool merged) {
  const int64_t common = std::gcd(axis.stride, axis.dilation);
  std::vector<PhaseRun> runs;
  for (int64_t phase = 0; phase < axis.stride; ++phase) {
    graph::Axis window = {.input = axis.input, .kernel = 0, .dilation = axis.dilation / common};
    int64_t last_tap = 0;
    for (int64_t tap = 0; tap < axis.kernel; ++tap) {
      if (tap * axis.dilation % axis.stride != phase) continue;
      last_tap = tap;
      window.begin = tap * axis.dilation / axis.stride;
      ++window.kernel;
    }
    if (!merged || runs.empty() || runs.back().window != window) {
      runs.push_back({.window = window,
                      .outputs = {phase - axis.begin, axis.stride},
                      .tap_step = axis.stride / common});
    }
    runs.back().last_taps.push_back(last_tap);
  }

  // Crop: number each run's positions from the first that is needed.
  for (PhaseRun& run : runs) {
    const Range needed = run.covering({0, axis.output});
    run.outputs.first += needed.begin * axis.stride;
    run.window.begin -= needed.begin;
    run.window.output = needed.size();
  }
  std::erase_if(runs, [](const PhaseRun& run) { return run.window.output == 0; });
  return runs;
}

Filter phase_filter(const Filter& whole, int64_t kernel_width, const PhaseRun& y,
                    const PhaseRun& x) {
  Filter filter = whole;
  filter.taps.clear();
  filter.columns.clear();
  for (int64_t ky = 0; ky < y.window.kernel; ++ky) {
    for (int64_t kx = 0; kx < x.window.kernel; ++kx) {
      filter.taps.push_back(-ky * y.tap_step * kernel_width - kx * x.tap_step);
    }
  }
  for (const int64_t last_y : y.last_taps) {
    for (const int64_t last_x : x.last_taps) {
      for (Filter::Column column : whole.columns) {
        column.offset += last_y * kernel_width + last_x;
        filter.columns.push_back(column);
      }
    }
  }
  return filter;
}

}  // namespace inlay::ops
