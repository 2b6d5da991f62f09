// The parts of a plan's report that follow from the schedule: its steps, sweeps and tensors.

#pragma once

#include <cstdint>
#include <span>

#include "inlay/plan_report.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

// Moves the schedule's reports into `report`. `buffers` has each root's index in its buffers.
void describe(Schedule& schedule, std::span<const int64_t> buffers, PlanReport& report);

}  // namespace inlay::runtime
