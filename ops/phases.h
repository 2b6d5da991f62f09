// A deconvolution as ordinary convolutions. With stride s, the outputs along an axis fall into s
// phases, by position modulo s. Each phase is reached by its own subset of the taps, and is a
// stride-1 convolution of the input by just those: no zero is inserted, stored or multiplied.

#pragma once

#include <cstdint>
#include <vector>

#include "graph/geometry.h"
#include "ops/filter.h"
#include "ops/lattice.h"

namespace inlay::ops {

// One phase, or neighbouring phases whose windows cover the same inputs.
struct PhaseRun {
  graph::Axis window;  // The convolution.

  // Position j of the convolution gives output `outputs.first + j * outputs.step + i` for the run's
  // i-th phase. In a run of several, some of those may be cropped away.
  Lattice outputs;

  // Tap j of the window is the deconvolution's tap `last_taps[i] - j * tap_step` for phase i.
  Sizes last_taps;
  int64_t tap_step = 1;

  int64_t phases() const { return std::ssize(last_taps); }

  // The positions of the convolution that give any of `range`.
  Range covering(Range range) const {
    return outputs.within({range.begin - (phases() - 1), range.end});
  }
};

// Every phase that has outputs: each alone, or merged into the longest possible runs.
std::vector<PhaseRun> phases_of(const graph::Axis& axis, bool merged);

// The taps of a deconvolution that a pair of runs uses, with a column for each of their phases and
// each output channel.
Filter phase_filter(const Filter& whole, int64_t kernel_width, const PhaseRun& y,
                    const PhaseRun& x);

}  // namespace inlay::ops
