// The memory planner alone, for buffers that need not come from a model.
//
//   inlay::PackingProblem problem;
//   problem.add({.size = 4096, .lower = 0, .upper = 3});
//   problem.add({.size = 1024, .lower = 2, .upper = 5});
//   inlay::Packing packing = problem.solve();

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace inlay {

// Buffers that are alive at the same time do not overlap.
struct Packing {
  std::vector<int64_t> offsets;  // Sums of other buffers' sizes, so they share their alignment.
  int64_t arena_bytes = 0;
  int64_t lower_bound_bytes = 0;  // The most bytes alive at one time.
  bool optimal = false;           // Whether it is proved that no arena can be smaller.
};

class PackingProblem {
 public:
  // It is alive from the time `lower` up to, but not at, the time `upper`.
  struct Buffer {
    int64_t size = 0;
    int64_t lower = 0;
    int64_t upper = 0;
  };

  // Throws if a number is negative, or if the buffer is never alive.
  void add(const Buffer& buffer);

  // Any packing within `capacity`, or without one the smallest that it can find. It searches for a
  // few seconds at most, and gives the same answer on every machine. If it finds none that fits, it
  // throws ErrorCode::over_budget, and says whether there can be none.
  Packing solve(std::optional<int64_t> capacity = {}) const;

 private:
  std::vector<Buffer> buffers_;
  int64_t total_size_ = 0;
};

}  // namespace inlay
