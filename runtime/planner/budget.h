// Finds the fastest plan that keeps within a budget. Leaner methods save weights; sweeps, lower
// bands and narrower strips save arena. Estimates steer the search, but only placed bytes count.

#pragma once

#include <functional>
#include <optional>

#include "inlay/plan_options.h"
#include "runtime/planner/choose.h"
#include "runtime/planner/machine.h"
#include "runtime/planner/schedule.h"
#include "runtime/program.h"

namespace inlay::runtime {

// One choice of methods.
struct Lowered {
  Schedule schedule;
  std::optional<double> next_price;  // As in Chooser.
};

// Throws ErrorCode::over_budget if nothing fits.
Program fit(const std::function<Lowered(Thrift)>& lower_with, const Machine& machine,
            const PlanOptions& options);

}  // namespace inlay::runtime
