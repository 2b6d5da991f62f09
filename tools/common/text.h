// Names, sizes and phrases as people read them, in a terminal or in a picture.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "inlay/plan_report.h"

namespace inlay::tools {

// Names come from model files. A terminal obeys the control characters in them, and XML forbids
// them. This spells those out, and any bytes that are not UTF-8, as in "\x1b".
std::string printable(std::string_view text);

// Of UTF-8.
size_t count_characters(std::string_view text);

// "512 B", "1.50 MiB"
std::string format_bytes(int64_t bytes);

// "2 threads, avx2"
std::string describe_machine(const PlanReport& plan);

// "at the lower bound", "1.5% above the lower bound"
std::string describe_excess(int64_t bytes, int64_t lower_bound);

// "bands of 8 rows in 2 strips"
std::string describe_bands(const SweepReport& sweep);

}  // namespace inlay::tools
