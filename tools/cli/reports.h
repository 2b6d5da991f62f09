// What the commands find out, as plain data. text_reports.h and json_reports.h print it.
// A report with a `failure` is printed all the same, and then the program ends with that error.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inlay/devices.h"
#include "inlay/error.h"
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
  std::vector<TensorInfo> tensors;  // Empty unless asked for.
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

struct RankedClass {
  int64_t index = 0;
  double score = 0;
  std::string label;
};

struct Inference {
  std::string input;  // The file that tells it from the others.
  Milliseconds run_time{};
  std::vector<RankedClass> classes;  // Empty unless asked for.
};

struct RunReport {
  std::vector<WrittenOutput> outputs;  // Of all inferences.
  Milliseconds run_time{};             // Likewise.
  std::vector<Inference> inferences;
  std::optional<Error> failure;
};

// At the element that is furthest off.
struct Difference {
  double relative = 0;  // To the largest magnitude that is expected anywhere in the tensor.
  Sizes position;
  double actual = 0;
  double expected = 0;
};

struct ComparedTensor {
  std::string name;
  std::optional<StepReport> step;  // None for an output of the plan as a whole.
  Difference difference;
  double tolerance = 0;
  bool agrees = true;
};

struct VerifyReport {
  std::vector<ComparedTensor> tensors;
  std::optional<Error> failure;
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
