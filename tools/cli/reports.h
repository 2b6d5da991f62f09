// What the commands find out, as plain data. text_reports.h and json_reports.h print it.

#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "inlay/devices.h"
#include "inlay/model.h"
#include "inlay/packing.h"
#include "inlay/plan_report.h"
#include "inlay/types.h"

namespace inlay::cli {

using Milliseconds = std::chrono::duration<double, std::milli>;

struct InspectReport {
  ModelSummary summary;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
};

struct PlannedModel {
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  PlanReport plan;
};

struct DevicesReport {
  CpuInfo cpu;
  std::vector<OpenClDevice> opencl;
  std::string opencl_problem;  // Why there is none.
};

struct ConvertReport {
  std::string path;
};

struct PackReport {
  std::string path;
  Packing packing;
};

struct WrittenOutput {
  TensorInfo tensor;
  std::string path;
};

struct RunReport {
  std::vector<WrittenOutput> outputs;
  Milliseconds run_time{};
};

struct DemoReport {
  TensorInfo input;
  RunReport run;
  PlanReport plan;
  std::string page;  // The path of the viewer's.
};

struct StepProfile {
  StepReport step;
  Milliseconds median{};
  double share = 0;  // Of the sum of all steps' medians, from 0 to 1.
  double gflops = 0;
};

struct BenchReport {
  PlanReport plan;
  Milliseconds load{};
  Milliseconds planning{};
  Milliseconds prepare{};
  Milliseconds first_run{};
  int runs = 0;
  Milliseconds min{};
  Milliseconds median{};
  Milliseconds max{};
  int64_t start_rss_bytes = 0;  // Before the model was loaded.
  int64_t peak_rss_bytes = 0;
  std::vector<StepProfile> profile;  // Empty unless asked for.
};

// A stretch of a benchmark's time line. A step lies inside its run.
struct TraceEvent {
  std::string name;
  Milliseconds start{};
  Milliseconds duration{};
  const StepReport* step = nullptr;
};

}  // namespace inlay::cli
