// Chooses which runs of steps become sweeps, and how each is cut.
//
// Only whole buffers live from one run into the next, so a run's time and memory do not depend on
// how the others are made. The best plan is then a shortest path over the places between steps.

#pragma once

#include <cstdint>
#include <vector>

#include "inlay/plan_options.h"
#include "runtime/planner/bands/estimate.h"

namespace inlay::runtime {

struct SweepChoice {
  ops::Range steps;
  Cut cut;
  double recomputed = 0;
  double speedup = 1;  // As estimated, over the same steps run whole.
};

struct Banded {
  std::vector<SweepChoice> sweeps;
  Cost cost;  // All cycles, and the most bytes.
};

class SweepSearch {
 public:
  // Estimates every candidate. Unless memory `matters`, or the pictures are large, it tries only
  // the short sweeps that can save time, which is many times quicker.
  SweepSearch(const Flow& flow, const Platform& platform, const BandOptions& options, bool matters);

  // The fastest that is estimated to keep within `limit`, or else the fastest of the leanest.
  Banded best(int64_t limit) const;

 private:
  struct Candidate {
    SweepChoice choice;
    Cost cost;
  };

  void add_sweeps_until(int64_t end, const std::vector<Cut>& cuts, SweepEstimate& estimate);
  Banded shortest_path(int64_t limit) const;

  BandOptions options_;
  int64_t whole_peak_;
  bool thorough_;
  std::vector<double> whole_cycles_;  // Of all steps before each.
  std::vector<bool> may_begin_;

  // By the step after their last. None is both slower and larger than another for the same steps.
  std::vector<std::vector<Candidate>> candidates_;
};

}  // namespace inlay::runtime
