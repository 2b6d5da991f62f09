// Works a sweep out exactly: the rows and columns of every call, and the size of every rolling
// buffer.
//
// A *piece* is a stretch of rows of one strip of one image. Going back from the sweep's last step,
// each step of a piece computes just what the later ones read, so pieces overlap by their halos.
// Within a piece nothing is computed twice. Each step runs as late as it can, which keeps rolling
// buffers short, but no faster than a band at a time, so that a deep sweep fills and drains evenly.

#pragma once

#include "runtime/planner/bands/search.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

// Adds the sweep to the schedule that `flow` was made from, and gives its tensors their rings.
void add_sweep(Schedule& schedule, const Flow& flow, const SweepChoice& choice, int threads);

}  // namespace inlay::runtime
