// The reports as people read them.

#pragma once

#include <string>

#include "inlay/plan_report.h"
#include "tools/cli/reports.h"

namespace inlay::cli {

std::string to_text(const DemoReport& report);
std::string to_text(const RunReport& report);
std::string to_text(const ConvertReport& report);
std::string to_text(const InspectReport& report);
std::string to_text(const PlanReport& report);
std::string to_text(const PlannedModel& report);
std::string to_text(const BenchReport& report);
std::string to_text(const VerifyReport& report);
std::string to_text(const PackReport& report);
std::string to_text(const TuneReport& report);
std::string to_text(const DevicesReport& report);

}  // namespace inlay::cli
