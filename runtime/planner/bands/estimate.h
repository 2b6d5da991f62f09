// What steps would cost in time and memory, whole or as a sweep. A search asks about thousands of
// sweeps, so these are closed forms that ignore the picture's borders; layout.h has the exact rows.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/planner/bands/flow.h"

namespace inlay::runtime {

// How a sweep cuts up its pictures.
struct Cut {
  double band = 1;  // As a share of the height.
  int64_t strips = 1;

  // Either each thread takes whole pieces, with rolling buffers of its own, and never waits; or
  // all share every band of every step, which recomputes less and needs one set of buffers.
  bool threads_apart = false;

  // How many stretches of rows it takes to give every thread a piece.
  int64_t stretches(int64_t images, int threads) const;
};

struct Cost {
  double cycles = 0;  // Of the clock on the wall.
  int64_t bytes = 0;  // In the arena meanwhile.
};

// What the estimates know of the machine.
struct Platform {
  int threads = 1;
  double call_cycles = 0;  // To start a kernel on a band.
  bool has_caches = true;  // Whether bands can save trips to memory.
};

Cost cost_of_step(const Flow& flow, int64_t step, const Platform& platform);

// How threads that work together split each band of a step.
struct Split {
  int64_t columns = 1;
  int64_t channels = 1;
};
Split split_of(const Flow::Node& node, const Cut& cut, int threads);

// A sweep that grows backwards, a step at a time, from its end.
class SweepEstimate {
 public:
  SweepEstimate(const Flow& flow, const Platform& platform);

  void start(int64_t end, const Cut& cut);

  // Takes in the step before. Returns false, and is then of no more use, if that cannot join.
  bool extend();

  ops::Range steps() const { return steps_; }

  // Whether it can run as it stands, and has a rolling buffer.
  bool is_viable() const { return sums_.contested == 0 && sums_.rolling_bytes > 0; }
  Cost cost() const;

  // The share of the work that is done twice.
  double recomputed() const { return sums_.work_cycles / std::max(sums_.once_cycles, 1.0) - 1; }

 private:
  // What the steps taken in so far ask of a buffer, in shares of the picture's size.
  struct Demand {
    bool read = false;
    bool out_of_line = false;
    bool contested = false;
    double band = 0;  // The most that one call writes.
    double pace = 0;  // What the reader that sets the lead moves by.
    double lead = 0;  // How far ahead of the sweep's end it has to be written.
    double tail = 0;  // How far ahead of it the oldest row that is still needed lies.
    Margins rows;     // What a piece needs beyond its own part.
    Margins columns;
    double traffic = 0;  // Bytes read and written.
  };

  struct Sums {
    double once_cycles = 0;    // The steps' own estimates.
    double work_cycles = 0;    // The same, with all that is recomputed.
    double call_cycles = 0;    // Of all calls, one after another.
    double whole_traffic = 0;  // Bytes of whole buffers, read or written, and their cycles.
    double whole_traffic_cycles = 0;
    double cached_traffic = 0;  // Bytes of rolling buffers and weights, read or written.
    double rolling_bytes = 0;
    int64_t weight_bytes = 0;
    int64_t scratch_bytes = 0;
    int64_t kept_bytes = 0;  // Of the whole buffers that the sweep adds.
    int contested = 0;       // Buffers that threads would both write, unless they come to roll.
  };

  Demand& demand_on(TensorId buffer);
  void pass_on(const Flow::Access& read, const Demand& own, double stint);
  void add_work(const Flow::Node& node, const Demand& own, double stint);
  void settle(TensorId buffer);

  const Flow& flow_;
  Platform platform_;
  std::vector<Demand> demands_;  // By buffer.
  std::vector<TensorId> touched_;

  ops::Range steps_;
  Cut cut_;
  int64_t images_ = 0;
  int64_t stretches_ = 1;

  Sums sums_;
};

}  // namespace inlay::runtime
