// What has been measured on one device: for each problem, how long each way of solving it took.
//
// The file is text, with a line for each measurement: problem, variant and nanoseconds, between
// tabs. It affects only speed, so a line that makes no sense is passed over.

#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "inlay/plan_options.h"
#include "ops/opencl/driver/device.h"

namespace inlay::ops::opencl {

using Timings = std::map<std::string, double>;  // Nanoseconds, by variant.
using Tuning = std::map<std::string, Timings>;  // By problem.

// Empty if the options ask for none.
std::filesystem::path tuning_file(const Properties& device, const OpenClOptions& options);

// A missing file holds no measurements.
Tuning read_tuning(const std::filesystem::path& file);
void write_tuning(const Tuning& tuning, const std::filesystem::path& file);

}  // namespace inlay::ops::opencl
