// The reports as JSON. It is pure ASCII, and bytes in names that are not UTF-8 become U+FFFD.

#pragma once

#include <span>
#include <string>

#include "inlay/plan_report.h"
#include "tools/cli/reports.h"

namespace inlay::cli {

std::string to_json(const DemoReport& report);
std::string to_json(const RunReport& report);
std::string to_json(const ConvertReport& report);
std::string to_json(const InspectReport& report);
std::string to_json(const PlannedModel& report);
std::string to_json(const BenchReport& report);
std::string to_json(const VerifyReport& report);
std::string to_json(const PackReport& report);
std::string to_json(const TuneReport& report);
std::string to_json(const DevicesReport& report);

// The Trace Event format, which Perfetto opens.
std::string to_trace_json(std::span<const TraceEvent> events);

}  // namespace inlay::cli
