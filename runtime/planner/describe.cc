#include "runtime/planner/describe.h"

#include <utility>
#include <vector>

namespace inlay::runtime {

void describe(Schedule& schedule, std::span<const int64_t> buffers, PlanReport& report) {
  std::vector<int64_t> listed(schedule.tensors.size(), -1);
  const auto index_of = [&](TensorId id) {
    if (listed[id] < 0) {
      const Tensor& tensor = schedule.tensors[id];
      const TensorId root = schedule.root_of(id);
      const Home& home = schedule.tensors[root].home;
      const char* place = std::holds_alternative<CallerInput>(home)    ? "input"
                          : std::holds_alternative<CallerOutput>(home) ? "output"
                                                                       : "arena";
      listed[id] = std::ssize(report.tensors);
      report.tensors.push_back({tensor.name, tensor.type_text(), place, buffers[root]});
    }
    return listed[id];
  };

  for (Step& step : schedule.steps) {
    for (const TensorId id : step.inputs) {
      const bool computed = id != kNoTensor && !std::holds_alternative<InWeights>(
                                                   schedule.tensors[schedule.root_of(id)].home);
      if (computed) step.report.reads.push_back(index_of(id));
    }
    // What people know is the concatenation, not the part of it.
    const bool is_part = step.kind == Step::Kind::concat_copy;
    step.report.writes = index_of(
        is_part ? std::get<Region>(schedule.tensors[step.output].home).parent : step.output);
    report.steps.push_back(std::move(step.report));
  }
  report.sweeps = std::move(schedule.sweep_reports);
}

}  // namespace inlay::runtime
