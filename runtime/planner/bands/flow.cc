#include "runtime/planner/bands/flow.h"

#include <algorithm>
#include <numeric>

namespace inlay::runtime {
namespace {

using ops::Extent;

// Whether a tensor is its root, or some of its root's channels.
bool lines_up(const Schedule& schedule, TensorId id) {
  const Tensor& tensor = schedule.tensors[id];
  const std::optional<Extent> extent = Extent::of(tensor.sizes);
  if (!extent || std::holds_alternative<Overlay>(tensor.home)) return false;
  const auto* region = std::get_if<Region>(&tensor.home);
  if (region == nullptr) return true;
  const Sizes& parent = schedule.tensors[region->parent].sizes;
  return region->axes == ops::row_major(parent.size()) &&
         std::ranges::count(region->steps, 1) == std::ssize(region->steps) &&
         lines_up(schedule, region->parent) && extent->same_pixels(*Extent::of(parent));
}

Margins margins_of(const ops::Reach& reach, int64_t inputs, int64_t outputs,
                   const ops::Lattice& cuts) {
  const int64_t middle = std::clamp<int64_t>(cuts.next(outputs / 2), 0, outputs - 1);
  const ops::Range part = {middle, std::min(middle + cuts.step, outputs)};
  const ops::Range read = reach(part);
  const double scale = static_cast<double>(inputs) / static_cast<double>(outputs);
  return {scale * static_cast<double>(part.begin) - static_cast<double>(read.begin),
          static_cast<double>(read.end) - scale * static_cast<double>(part.end)};
}

Flow::Access read_of(const Schedule& schedule, const Step& step, size_t operand,
                     const Flow::Node& node) {
  const TensorId id = step.inputs[operand];
  const Tensor& tensor = schedule.tensors[id];
  Flow::Access read = {schedule.root_of(id), tensor.bytes(), false};
  const bool same_rank = tensor.sizes.size() == schedule.tensors[step.output].sizes.size();
  if (!node.bands || !same_rank || !lines_up(schedule, id)) return read;

  const Extent extent = *Extent::of(tensor.sizes);
  if (operand > 0) {
    read.in_line = extent.same_pixels(node.extent);  // Otherwise it is broadcast.
    return read;
  }
  read.in_line = true;
  read.footprint = step.footprint;
  read.rows = margins_of(read.footprint.rows, extent.rows, node.extent.rows, node.bands->row_cuts);
  read.columns = margins_of(read.footprint.columns, extent.columns, node.extent.columns,
                            node.bands->column_cuts);
  return read;
}

Flow::Node node_of(const Schedule& schedule, const Step& step) {
  if (step.action == Action::none) return {.idle = true};
  const Tensor& output = schedule.tensors[step.output];
  const ops::Proposal& proposal = step.proposal;
  Flow::Node node = {
      .bands = proposal.bands,
      .extent = Extent::of(output.sizes).value_or(Extent()),
      .write = {schedule.root_of(step.output), output.bytes(), lines_up(schedule, step.output)},
      .cycles = proposal.cycles,
      .tiling = proposal.tiling,
      .weight_bytes = proposal.weight_bytes(),
      .scratch_bytes = proposal.scratch_bytes,
  };
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    if (step.inputs[i] != kNoTensor) node.reads.push_back(read_of(schedule, step, i, node));
  }
  return node;
}

}  // namespace

Flow::Flow(const Schedule& schedule)
    : inherited(schedule.steps.size() + 1), born(schedule.steps.size()) {
  const std::vector<ops::Range> lifetimes = schedule.lifetimes();
  for (const Tensor& tensor : schedule.tensors) {
    const ops::Range steps = lifetimes[buffers.size()];
    const int64_t held = std::holds_alternative<InArena>(tensor.home) ? tensor.bytes() : 0;
    buffers.push_back({Extent::of(tensor.sizes).value_or(Extent()), tensor.bytes(), held, steps});
    if (steps.empty()) continue;
    born[steps.begin] += held;
    inherited[steps.begin + 1] += held;
    inherited[steps.end] -= held;
  }
  std::partial_sum(inherited.begin(), inherited.end(), inherited.begin());
  for (const Step& step : schedule.steps) nodes.push_back(node_of(schedule, step));
}

}  // namespace inlay::runtime
