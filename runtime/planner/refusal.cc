#include "runtime/planner/refusal.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/arithmetic.h"
#include "base/fail.h"
#include "inlay/plan_options.h"

namespace inlay::runtime {
namespace {

constexpr size_t kListedBuffers = 8;

// Rounded up, so that it will do as a budget.
std::string amount(int64_t bytes) {
  if (bytes >= 10_MiB) return fmt::format("{}MiB", ceil_div(bytes, 1_MiB));
  return bytes >= 10_KiB ? fmt::format("{}KiB", ceil_div(bytes, 1_KiB)) : fmt::format("{}B", bytes);
}

const SweepReport* sweep_with(const PlanReport& report, int64_t step) {
  const auto found = std::ranges::find_if(report.sweeps, [&](const SweepReport& sweep) {
    return sweep.first <= step && step <= sweep.last;
  });
  return found != report.sweeps.end() ? &*found : nullptr;
}

int64_t peak_step(const PlanReport& report) {
  Sizes bytes(report.steps.size());
  for (const BufferReport& buffer : report.buffers) {
    for (int64_t step = buffer.first; step <= buffer.last; ++step) bytes[step] += buffer.bytes;
  }
  return std::ranges::max_element(bytes) - bytes.begin();
}

// The first step outside any sweep that uses the buffer, if there is one.
std::string why_whole(const PlanReport& report, int64_t buffer) {
  const auto lies_in_it = [&](int64_t tensor) { return report.tensors[tensor].buffer == buffer; };
  for (int64_t i = report.buffers[buffer].first; i <= report.buffers[buffer].last; ++i) {
    const StepReport& step = report.steps[i];
    if (sweep_with(report, i) != nullptr || step.method == "in_place") continue;
    if (lies_in_it(step.writes) || std::ranges::any_of(step.reads, lies_in_it)) {
      return fmt::format(", whole for the {} '{}'", step.op, step.name);
    }
  }
  return "";
}

std::string describe_peak(const PlanReport& report) {
  if (report.buffers.empty()) return "";
  const int64_t peak = peak_step(report);
  Sizes alive;
  for (int64_t i = 0; i < std::ssize(report.buffers); ++i) {
    if (report.buffers[i].first <= peak && peak <= report.buffers[i].last) alive.push_back(i);
  }
  std::ranges::stable_sort(alive, std::greater(),
                           [&](int64_t i) { return report.buffers[i].bytes; });

  const SweepReport* sweep = sweep_with(report, peak);
  std::string text =
      sweep == nullptr
          ? fmt::format("\nAlive at the peak, in '{}':", report.steps[peak].name)
          : fmt::format("\nAlive at the peak, in the sweep from '{}' to '{}':",
                        report.steps[sweep->first].name, report.steps[sweep->last].name);
  for (const int64_t i : std::span(alive).first(std::min(alive.size(), kListedBuffers))) {
    const BufferReport& buffer = report.buffers[i];
    text += fmt::format("\n  {:>9}  {} ({}{})", amount(buffer.bytes), buffer.name, buffer.kind,
                        why_whole(report, i));
  }
  if (alive.size() <= kListedBuffers) return text;
  return text + fmt::format("\n  and {} smaller", alive.size() - kListedBuffers);
}

}  // namespace

void refuse(int64_t budget, const PlanReport& leanest) {
  const MemoryReport& memory = leanest.memory;
  fail(ErrorCode::over_budget,
       "no plan fits in {} bytes; the smallest budget that works is {} bytes, or {}: {} of weights "
       "and {} of arena{}",
       budget, memory.total_bytes, amount(memory.total_bytes), amount(memory.weights_bytes),
       amount(memory.arena_bytes), describe_peak(leanest));
}

}  // namespace inlay::runtime
