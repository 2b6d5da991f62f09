// A plan's buffers, sorted into their arenas, with the figures that both pictures draw.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "inlay/plan_report.h"

namespace inlay::viewer {

struct Arena {
  std::string group;

  // Indices into PlanReport::buffers. The largest come first, so the small are drawn over them.
  std::vector<size_t> buffers;

  int64_t bytes = 0;
  std::vector<int64_t> live_bytes;  // At each step.
  int64_t lower_bound = 0;          // The most of those.
  int64_t peak_step = 0;            // The first that has so many.
};

// The largest first. A plan with no buffers has no arenas.
std::vector<Arena> find_arenas(const PlanReport& plan);

}  // namespace inlay::viewer
