#include "runtime/planner/residents.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "ops/opencl/source.h"

namespace inlay::runtime {
namespace {

// A kernel's weights are one buffer, and OpenCL promises no larger.
constexpr int64_t kMostWeightBytes = 128 << 20;

// Each of the caller's tensors is an argument, and OpenCL promises room for 128.
constexpr int64_t kMostCallersTensors = 64;

// A kernel's time to compile grows faster than its length.
constexpr int64_t kMostSteps = 256;

// The threads in a work-group of the resident kernel that a step can be part of.
std::optional<int64_t> resident_threads(const Program& program, int64_t index) {
  const Program::Step& step = program.steps[index];
  if (step.action != Action::launches || program.in_a_sweep(index)) return std::nullopt;
  const std::optional<ops::opencl::Residence>& first = step.launches.front()->residence;
  const bool all = first && std::ranges::all_of(step.launches, [&](const auto& launch) {
                     return launch->residence && launch->residence->threads == first->threads;
                   });
  return all ? std::optional(first->threads) : std::nullopt;
}

int64_t callers_tensors(const Program::Step& step) {
  const auto is_callers = [](const Program::Argument& argument) {
    const Address::Space space = argument.address.space;
    return space == Address::Space::input || space == Address::Space::output;
  };
  return std::ranges::count_if(step.inputs, is_callers) + (is_callers(step.output) ? 1 : 0);
}

// The steps from `first` on that can be in one kernel with it. Those that do nothing are left out.
Sizes run_from(const Program& program, int64_t first) {
  const std::optional<int64_t> threads = resident_threads(program, first);
  Sizes run;
  int64_t weight_bytes = 0;
  int64_t tensors = 0;
  for (int64_t i = first; threads && i < std::ssize(program.steps); ++i) {
    const Program::Step& step = program.steps[i];
    if (step.action == Action::none) continue;
    weight_bytes +=
        step.weights.empty() ? 0 : round_up(step.weights.front().bytes, ops::kAlignment);
    tensors += callers_tensors(step);
    if (resident_threads(program, i) != threads || weight_bytes > kMostWeightBytes ||
        tensors > kMostCallersTensors || std::ssize(run) == kMostSteps) {
      break;
    }
    run.push_back(i);
  }
  return run;
}

}  // namespace

void gather_residents(Program& program) {
  MemoryReport& memory = program.report.memory;
  for (int64_t first = 0; first < std::ssize(program.steps); ++first) {
    Sizes run = run_from(program, first);
    if (run.size() < 2) continue;
    for (const int64_t index : run) {
      program.report.steps[index].reason +=
          fmt::format("; in the resident kernel of steps {} to {}", run.front(), run.back());
    }
    const auto state_bytes = static_cast<int64_t>(run.size() * sizeof(ops::opencl::ResidentState));
    for (int64_t* bytes : {&memory.weights_bytes, &memory.device_bytes, &memory.total_bytes}) {
      *bytes += state_bytes;
    }
    first = run.back();
    program.residents.push_back(std::move(run));
  }
}

}  // namespace inlay::runtime
