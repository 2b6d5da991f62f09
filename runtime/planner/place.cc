#include "runtime/planner/place.h"

#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/arithmetic.h"
#include "ops/fallback.h"
#include "runtime/memory/packing.h"

namespace inlay::runtime {
namespace {

// The host's memory group.
class Arena {
 public:
  // `offset` is set when the buffers are packed.
  void add(std::string name, std::string kind, int64_t bytes, ops::Range steps, int64_t& offset) {
    buffers_.push_back({std::move(name), std::move(kind), "host", 0,
                        round_up(bytes, ops::kAlignment), steps.begin, steps.end - 1});
    offsets_.push_back(&offset);
  }

  void pack_into(PlanReport& report) && {
    std::vector<Lifetime> lifetimes;
    for (const BufferReport& buffer : buffers_) {
      lifetimes.push_back({buffer.bytes, buffer.first, buffer.last});
      report.memory.unshared_bytes += buffer.bytes;
    }
    const Placement placement = pack(lifetimes);
    for (size_t i = 0; i < buffers_.size(); ++i) {
      *offsets_[i] = buffers_[i].offset = placement.offsets[i];
    }
    report.memory.arena_bytes = placement.bytes;
    report.memory.lower_bound_bytes = lower_bound(lifetimes);
    report.buffers = std::move(buffers_);
  }

 private:
  std::vector<BufferReport> buffers_;
  std::vector<int64_t*> offsets_;
};

// `arena_offsets` is by root. A constant is added to the step's weights.
Program::Argument argument(const Schedule& schedule, TensorId id,
                           const std::vector<int64_t>& arena_offsets, Program::Step& step) {
  if (id == kNoTensor) return {};
  const Tensor& tensor = schedule.tensors[id];
  Location location = schedule.locate(id);
  const Tensor& root = schedule.tensors[location.root];

  using enum Address::Space;
  Address address = {arena, 0, arena_offsets[location.root]};
  if (const auto* in = std::get_if<CallerInput>(&root.home)) address = {input, in->index};
  if (const auto* out = std::get_if<CallerOutput>(&root.home)) address = {output, out->index};
  if (const auto* constant = std::get_if<InWeights>(&root.home)) {
    address = {weights, std::ssize(step.weights)};
    step.weights.push_back(ops::plain_packing(constant->constant, root.order));
  }
  address.offset += location.offset * size_of(tensor.dtype);
  return {{nullptr, tensor.dtype, tensor.sizes, std::move(location.strides)}, address};
}

// Weights that several steps share are counted once.
int64_t packed_bytes(const std::vector<Program::Step>& steps) {
  std::unordered_set<std::string_view> keys;
  int64_t bytes = 0;
  for (const Program::Step& step : steps) {
    for (const ops::Packing& packing : step.weights) {
      if (keys.insert(packing.key).second) bytes += packing.bytes;
    }
  }
  return bytes;
}

}  // namespace

Program place(Schedule schedule, int threads) {
  Program program = {.steps = std::vector<Program::Step>(schedule.steps.size())};
  std::vector<int64_t> arena_offsets(schedule.tensors.size());

  Arena arena;
  const std::vector<ops::Range> lifetimes = schedule.lifetimes();
  for (size_t id = 0; id < schedule.tensors.size(); ++id) {
    const Tensor& tensor = schedule.tensors[id];
    if (!std::holds_alternative<InArena>(tensor.home) || tensor.bytes() == 0) continue;
    arena.add(tensor.name, "activation", tensor.bytes(), lifetimes[id], arena_offsets[id]);
  }
  for (int64_t i = 0; i < std::ssize(schedule.steps); ++i) {
    const Step& from = schedule.steps[i];
    Program::Step& to = program.steps[i];
    to.scratch_bytes = round_up(from.proposal.scratch_bytes, ops::kAlignment);
    if (to.scratch_bytes == 0) continue;
    const int64_t bytes = to.scratch_bytes * (from.proposal.tiling.count() > 1 ? threads : 1);
    arena.add(from.report.name + " scratch", "scratch", bytes, {i, i + 1}, to.scratch_offset);
  }
  std::move(arena).pack_into(program.report);

  MemoryReport& memory = program.report.memory;
  for (size_t i = 0; i < schedule.steps.size(); ++i) {
    Step& from = schedule.steps[i];
    Program::Step& to = program.steps[i];
    program.report.steps.push_back(std::move(from.report));
    if (!from.proposal.kernel) continue;
    to.kernel = std::move(from.proposal.kernel);
    to.tiling = from.proposal.tiling;
    to.weights = std::move(from.proposal.weights);
    for (const TensorId id : from.inputs)
      to.inputs.push_back(argument(schedule, id, arena_offsets, to));
    to.output = argument(schedule, from.output, arena_offsets, to);
    memory.weights_bytes += from.proposal.table_bytes;
  }
  memory.weights_bytes += packed_bytes(program.steps);
  memory.total_bytes = memory.weights_bytes + memory.arena_bytes;
  return program;
}

}  // namespace inlay::runtime
