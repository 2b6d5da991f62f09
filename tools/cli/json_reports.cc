#include "tools/cli/json_reports.h"

#include "tools/common/json.h"

namespace inlay::cli {
namespace {

using tools::describe;
using tools::describe_all;
using tools::dump;
using tools::Json;

// A size, a name, or null.
Json describe(const Dim& dim) {
  if (dim.known()) return dim.size;
  return dim.name.empty() ? Json() : Json(dim.name);
}

Json describe(const TensorInfo& tensor) {
  Json json = {{"name", tensor.name},
               {"dtype", to_string(tensor.type.dtype)},
               {"shape", describe_all<Dim>(tensor.type.shape, describe)}};
  if (tensor.type.quantization) {
    const auto& [scales, zero_points, axis] = *tensor.type.quantization;
    json["quantization"] = {{"scales", scales}, {"zero_points", zero_points}, {"axis", axis}};
  }
  return json;
}

Json describe(const WrittenOutput& output) {
  Json json = describe(output.tensor);
  json["path"] = output.path;
  return json;
}

Json describe(const RankedClass& ranked) {
  Json json = {{"index", ranked.index}, {"score", ranked.score}};
  if (!ranked.label.empty()) json["label"] = ranked.label;
  return json;
}

Json describe(const Inference& inference) {
  return {{"input", inference.input},
          {"run_ms", inference.run_time.count()},
          {"classes", describe_all<RankedClass>(inference.classes, describe)}};
}

Json describe(const ComparedTensor& tensor) {
  Json json = {{"tensor", tensor.name}};
  if (const auto& step = tensor.step) {
    json.update({{"name", step->name}, {"op", step->op}, {"method", step->method}});
  }
  json.update({{"difference", tensor.difference.relative},
               {"tolerance", tensor.tolerance},
               {"agrees", tensor.agrees}});
  return json;
}

Json describe(const RunReport& run) {
  return {{"run_ms", run.run_time.count()},
          {"outputs", describe_all<WrittenOutput>(run.outputs, describe)}};
}

Json describe(const OpenClDevice& device) {
  return {{"name", device.name},
          {"platform", device.platform},
          {"version", device.version},
          {"driver", device.driver},
          {"gpu", device.gpu},
          {"tensor_cores", device.tensor_cores},
          {"compute_units", device.compute_units},
          {"memory_bytes", device.memory_bytes}};
}

Json describe(const StepProfile& entry) {
  return {{"name", entry.step.name},     {"op", entry.step.op},       {"method", entry.step.method},
          {"output", entry.step.output}, {"flops", entry.step.flops}, {"ms", entry.median.count()},
          {"share", entry.share},        {"gflops", entry.gflops}};
}

// A "complete" event, whose times are in microseconds.
Json describe(const TraceEvent& event) {
  Json json = {{"name", event.name},
               {"cat", event.step != nullptr ? event.step->op : "stage"},
               {"ph", "X"},
               {"ts", 1000 * event.start.count()},
               {"dur", 1000 * event.duration.count()},
               {"pid", 1},
               {"tid", 1}};
  if (event.step != nullptr) {
    json["args"] = {{"method", event.step->method}, {"output", event.step->output}};
  }
  return json;
}

}  // namespace

std::string to_json(const DemoReport& report) {
  Json json = describe(report.run);
  json["plan"] = describe(report.plan);
  json["page"] = report.page;
  return dump(json);
}

std::string to_json(const RunReport& report) {
  Json json = describe(report);
  json["runs"] = describe_all<Inference>(report.inferences, describe);
  return dump(json);
}

std::string to_json(const TuneReport& report) {
  return dump({{"path", report.path},
               {"trials", report.trials},
               {"before_ms", report.before_ms},
               {"after_ms", report.after_ms}});
}

std::string to_json(const ConvertReport& report) { return dump({{"path", report.path}}); }

std::string to_json(const InspectReport& report) {
  Json json = {{"name", report.summary.name},
               {"inputs", describe_all<TensorInfo>(report.inputs, describe)},
               {"outputs", describe_all<TensorInfo>(report.outputs, describe)},
               {"operators", report.summary.operators},
               {"parameters", report.summary.parameters},
               {"weights_bytes", report.summary.weights_bytes}};
  if (!report.tensors.empty()) json["tensors"] = describe_all<TensorInfo>(report.tensors, describe);
  return dump(json);
}

std::string to_json(const PlannedModel& report) {
  Json json = {{"inputs", describe_all<TensorInfo>(report.inputs, describe)},
               {"outputs", describe_all<TensorInfo>(report.outputs, describe)}};
  json.update(describe(report.plan));
  return dump(json);
}

std::string to_json(const BenchReport& report) {
  Json json = {{"threads", report.plan.threads},
               {"instruction_set", report.plan.instruction_set},
               {"device", report.plan.device},
               {"load_ms", report.load.count()},
               {"plan_ms", report.planning.count()},
               {"prepare_ms", report.prepare.count()},
               {"first_run_ms", report.first_run.count()},
               {"runs", report.runs},
               {"min_ms", report.min.count()},
               {"median_ms", report.median.count()},
               {"max_ms", report.max.count()},
               {"start_rss_bytes", report.start_rss_bytes},
               {"peak_rss_bytes", report.peak_rss_bytes},
               {"memory", describe(report.plan.memory)}};
  if (!report.profile.empty())
    json["profile"] = describe_all<StepProfile>(report.profile, describe);
  return dump(json);
}

std::string to_json(const VerifyReport& report) {
  Json json = {{"agrees", !report.failure}, {"layers", Json::array()}, {"outputs", Json::array()}};
  for (const ComparedTensor& tensor : report.tensors) {
    json[tensor.step ? "layers" : "outputs"].push_back(describe(tensor));
  }
  return dump(json);
}

std::string to_json(const PackReport& report) {
  return dump({{"path", report.path},
               {"buffer_count", report.packing.offsets.size()},
               {"arena_bytes", report.packing.arena_bytes},
               {"lower_bound_bytes", report.packing.lower_bound_bytes},
               {"optimal", report.packing.optimal}});
}

std::string to_json(const DevicesReport& report) {
  Json json = {{"cpu",
                {{"instruction_sets", report.cpu.instruction_sets},
                 {"usable_cpus", report.cpu.usable_cpus}}},
               {"opencl", describe_all<OpenClDevice>(report.opencl, describe)}};
  if (report.opencl.empty()) json["opencl_problem"] = report.opencl_problem;
  return dump(json);
}

std::string to_trace_json(std::span<const TraceEvent> events) {
  return dump({{"traceEvents", describe_all<TraceEvent>(events, describe)}}, /*indent=*/-1);
}

}  // namespace inlay::cli
