// The commands. Each takes its arguments and returns a report; none prints.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "inlay/plan_options.h"
#include "tools/cli/files/tensor_file.h"
#include "tools/cli/reports.h"

namespace inlay::cli {

// Everything that can be said on the command line. A command reads the fields that it has options
// for.
struct Request {
  std::filesystem::path model;
  PlanOptions planning;              // Without shapes, which need the model's input names.
  std::vector<std::string> shapes;   // [NAME=]SHAPE
  std::vector<std::string> inputs;   // [NAME=]FILE
  std::vector<std::string> outputs;  // [NAME=]FILE
  InputOptions reading;
  bool dequantize = false;  // Write quantised outputs as f32.

  // An output is seldom normalised as the input is: think of a mask. It has figures of its own.
  std::optional<double> output_scale;  // None means the input's.
  std::vector<double> output_mean = {0};
  std::vector<double> output_deviation = {1};

  std::filesystem::path picture;                      // For demo; empty means its own sample.
  std::filesystem::path upscaled = "inlay-demo.png";  // For demo.
  std::filesystem::path converted;                    // For convert.

  // The viewer's page and still picture. Only demo writes a page that is not asked for.
  std::filesystem::path html;
  std::filesystem::path svg;

  // For run.
  int top = 0;  // How many classes to print; 0 unless asked for.
  std::filesystem::path labels;

  bool list_tensors = false;        // For inspect.
  std::optional<double> tolerance;  // For verify; none suits it to the precision.

  // For pack.
  std::filesystem::path buffers;
  std::filesystem::path packed;
  std::optional<int64_t> capacity;

  int trials = 12;  // For tune.

  // For bench.
  int runs = 20;
  int warmup_runs = 2;  // After the first run, which is timed apart.
  bool profile = false;
  std::filesystem::path trace;
};

DemoReport demo(const Request& request);
RunReport run(const Request& request);
ConvertReport convert(const Request& request);
InspectReport inspect(const Request& request);
PlannedModel plan(const Request& request);
BenchReport bench(const Request& request);
VerifyReport verify(const Request& request);
PackReport pack(const Request& request);
TuneReport tune(const Request& request);
DevicesReport devices(const Request& request);

}  // namespace inlay::cli
