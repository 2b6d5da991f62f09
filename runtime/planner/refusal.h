// Tells the user that no plan fits a budget: what would, and where the bytes go.

#pragma once

#include <cstdint>

#include "inlay/plan_report.h"

namespace inlay::runtime {

// Throws ErrorCode::over_budget.
[[noreturn]] void refuse(int64_t budget, const PlanReport& leanest);

}  // namespace inlay::runtime
