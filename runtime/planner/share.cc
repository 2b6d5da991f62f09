#include "runtime/planner/share.h"

#include <algorithm>
#include <ranges>
#include <vector>

namespace inlay::runtime {
namespace {

// Whether a tensor takes up all of a buffer in the arena.
bool fills_a_buffer(const Schedule& schedule, TensorId id) {
  const Tensor& root = schedule.tensors[schedule.root_of(id)];
  return std::holds_alternative<InArena>(root.home) && root.bytes() > 0 &&
         root.bytes() == schedule.tensors[id].bytes();
}

bool same_layout(const Tensor& a, const Tensor& b) {
  return a.memory == b.memory && a.sizes == b.sizes && a.bytes() == b.bytes() &&
         ops::same_layout(a.sizes, a.order, b.order);
}

// Moves `from`, with all its views, to where `to` is. `kept_dense` marks the roots that need it.
bool try_to_move(Schedule& schedule, TensorId from, TensorId to,
                 const std::vector<bool>& kept_dense) {
  const Tensor& target = schedule.tensors[to];
  if (!fills_a_buffer(schedule, from) || !same_layout(schedule.tensors[from], target)) return false;

  const TensorId root = schedule.root_of(from);
  const bool gapless = !schedule.has_gaps(to);
  if (gapless && root != from) {
    schedule.tensors[root].home = Overlay{to};
    return true;
  }
  // Kernels take gaps between pixels but not within them, and overlays and transfers take none.
  if (!gapless && (schedule.dense_axes(to) == 0 || root != from || kept_dense[root])) return false;
  const size_t rank = target.sizes.size();
  schedule.tensors[root].home = Region{to, ops::row_major(rank), Sizes(rank)};
  return true;
}

// Whether the step reads the buffer of input `index` only as that very tensor, element by element.
bool may_overwrite(const Schedule& schedule, const Step& step, size_t index) {
  const TensorId id = step.inputs[index];
  for (size_t i = 0; i < step.proposal.inputs.size(); ++i) {
    const TensorId other = step.inputs[i];
    if (other == kNoTensor || schedule.root_of(other) != schedule.root_of(id)) continue;
    if (other != id || !step.proposal.inputs[i].may_overwrite) return false;
  }
  return true;
}

std::vector<int> count_readers(const Schedule& schedule) {
  std::vector<int> readers(schedule.tensors.size());
  for (const Step& step : schedule.steps) {
    for (const TensorId id : step.inputs) {
      if (id != kNoTensor) ++readers[id];
    }
  }
  return readers;
}

}  // namespace

void elide_copies(Schedule& schedule, Skips skips) {
  const std::vector<int> readers = count_readers(schedule);
  std::vector<bool> kept_dense(schedule.tensors.size());
  for (const Tensor& tensor : schedule.tensors) {
    const auto* overlay = std::get_if<Overlay>(&tensor.home);
    if (overlay != nullptr) kept_dense[schedule.root_of(overlay->parent)] = true;
  }
  for (const Step& step : schedule.steps) {
    const bool copies_bytes = step.action == Action::upload || step.action == Action::download ||
                              step.kind == Step::Kind::delivery;
    if (!copies_bytes) continue;
    for (const TensorId id : {step.inputs[0], step.output}) {
      kept_dense[schedule.root_of(id)] = true;
    }
  }

  // Last first, so that a concatenation has its final strides before anything moves into it.
  for (Step& step : std::views::reverse(schedule.steps)) {
    if (step.kind != Step::Kind::concat_copy && step.kind != Step::Kind::output_copy) continue;
    const bool is_skip = step.kind == Step::Kind::concat_copy && readers[step.inputs[0]] > 1;
    if (is_skip && skips == Skips::apart) {
      step.report.reason = "to save memory, the operand waits apart";
      continue;
    }
    if (!try_to_move(schedule, step.inputs[0], step.output, kept_dense)) continue;
    step.action = Action::none;
    step.proposal = {};
    step.report.method = "in_place";
    step.report.reason = "the operand is computed in its place, so nothing is copied";
  }
  std::erase_if(schedule.steps, [](const Step& step) {
    return step.kind == Step::Kind::output_copy && step.action == Action::none;
  });
}

void overwrite_inputs(Schedule& schedule) {
  std::vector<ops::Range> lifetimes = schedule.lifetimes();
  const std::vector<ops::Range> runs = schedule.runs();
  for (int64_t index = 0; index < std::ssize(schedule.steps); ++index) {
    if (runs[index].size() > 1) continue;  // Another piece of the sweep may yet read the input.
    Step& step = schedule.steps[index];
    Tensor& output = schedule.tensors[step.output];
    for (size_t i = 0; i < step.proposal.inputs.size(); ++i) {
      const TensorId input = step.inputs[i];
      if (!step.proposal.inputs[i].may_overwrite || !std::holds_alternative<InArena>(output.home)) {
        continue;
      }
      const TensorId root = schedule.root_of(input);
      if (lifetimes[root].end == index + 1 && fills_a_buffer(schedule, input) &&
          same_layout(schedule.tensors[input], output) && may_overwrite(schedule, step, i)) {
        output.home = Overlay{root};
        lifetimes[root].end = lifetimes[step.output].end;
        step.report.reason += "; in place over '" + schedule.tensors[input].name + "'";
      }
    }
  }
}

}  // namespace inlay::runtime
