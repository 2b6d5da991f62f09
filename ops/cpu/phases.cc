#include "ops/cpu/phases.h"

#include <numeric>

namespace inlay::ops::cpu {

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

}  // namespace inlay::ops::cpu
