// `inlay bench`: times each stage of a model's life, and each step of its runs.

#include <algorithm>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "inlay/model.h"
#include "inlay/output_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/interrupts.h"
#include "tools/cli/inputs.h"
#include "tools/cli/json_reports.h"
#include "tools/cli/plan_pictures.h"
#include "tools/cli/workload.h"

namespace inlay::cli {
namespace {

// A figure that the kernel keeps about this process's memory, such as "VmRSS:".
int64_t process_bytes(std::string_view label) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(label)) return std::stoll(line.substr(label.size())) * 1024;
  }
  return 0;
}

Milliseconds median(std::vector<Milliseconds> times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

// Times the stages of a benchmark, and remembers when each happened.
class Timeline {
 public:
  // Returns what `work` does, and sets `duration`.
  template <class Work>
  auto time(std::string name, Milliseconds& duration, const Work& work) {
    const Milliseconds start = now();
    auto result = work();
    duration = now() - start;
    events_.push_back({.name = std::move(name), .start = start, .duration = duration});
    return result;
  }

  // Runs the workload once. With `steps`, the run's steps are remembered too.
  Milliseconds time_run(std::string name, Workload& workload, std::span<const StepReport> steps) {
    Milliseconds start = now();
    const Milliseconds duration = workload.run();
    events_.push_back({.name = std::move(name), .start = start, .duration = duration});
    for (size_t i = 0; i < steps.size(); ++i) {
      const Milliseconds step_time = workload.session().step_times()[i];
      events_.push_back(
          {.name = steps[i].name, .start = start, .duration = step_time, .step = &steps[i]});
      start += step_time;
    }
    return duration;
  }

  const std::vector<TraceEvent>& events() const { return events_; }

 private:
  Milliseconds now() const { return Clock::now() - origin_; }

  Clock::time_point origin_ = Clock::now();
  std::vector<TraceEvent> events_;
};

std::vector<StepProfile> profile_steps(std::span<const StepReport> steps,
                                       std::span<const TraceEvent> events) {
  std::vector<std::vector<Milliseconds>> times(steps.size());
  for (const TraceEvent& event : events) {
    if (event.step != nullptr) times[event.step - steps.data()].push_back(event.duration);
  }
  std::vector<StepProfile> profile;
  Milliseconds total{};
  for (size_t i = 0; i < steps.size(); ++i) {
    profile.push_back({.step = steps[i], .median = median(times[i])});
    total += profile.back().median;
  }
  for (StepProfile& entry : profile) {
    const std::chrono::duration<double, std::nano> time = entry.median;
    if (time.count() == 0) continue;
    entry.share = time / total;
    entry.gflops = static_cast<double>(entry.step.flops) / time.count();
  }
  return profile;
}

}  // namespace

BenchReport bench(const Request& request) {
  std::optional<OutputFile> trace;
  if (!request.trace.empty()) trace.emplace(request.trace);
  PlanPictures pictures(request.html, request.svg);
  const bool time_steps = request.profile || trace || !request.html.empty();

  BenchReport report{.runs = request.runs, .start_rss_bytes = process_bytes("VmRSS:")};
  Timeline timeline;
  const Model model =
      timeline.time("load", report.load, [&] { return Model::load(request.model); });
  GivenInputs given = read_inputs(request, model.inputs());
  given.planning.opencl.profile = time_steps;
  const Plan plan =
      timeline.time("plan", report.planning, [&] { return model.plan(given.planning); });
  const std::vector<Tensor> inputs = seed_missing(given, plan);
  Session session(plan);
  Workload workload = timeline.time("prepare", report.prepare, [&] {
    session.prepare();
    return Workload(session, inputs, given.planning.opencl);
  });

  report.first_run = timeline.time_run("first run", workload, {});
  for (int i = 0; i < request.warmup_runs; ++i) timeline.time_run("warm-up", workload, {});
  std::span<const StepReport> steps;
  if (time_steps) steps = plan.report().steps;
  std::vector<Milliseconds> times(request.runs);
  for (Milliseconds& time : times) time = timeline.time_run("run", workload, steps);

  report.peak_rss_bytes = process_bytes("VmHWM:");
  report.plan = plan.report();
  report.min = std::ranges::min(times);
  report.median = median(times);
  report.max = std::ranges::max(times);
  std::vector<StepProfile> profile = profile_steps(steps, timeline.events());
  viewer::Annotations annotations = {.title = request.model.filename()};
  for (const StepProfile& entry : profile) annotations.step_times.push_back(entry.median);
  pictures.write(report.plan, annotations);
  if (request.profile) report.profile = std::move(profile);
  if (trace) {
    const std::string json = to_trace_json(timeline.events());
    const DeferInterrupts deferral;
    trace->write(std::as_bytes(std::span(json)));
    trace->commit();
  }
  return report;
}

}  // namespace inlay::cli
