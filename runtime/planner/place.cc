#include "runtime/planner/place.h"

#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/arithmetic.h"
#include "base/fail.h"
#include "ops/fallback.h"
#include "runtime/memory/packing.h"

namespace inlay::runtime {
namespace {

// The buffers of one memory. They share an arena, unless that would be more than one allocation.
class Group {
 public:
  Group(std::string name, int64_t alignment, int64_t capacity)
      : name_(std::move(name)), alignment_(alignment), capacity_(capacity) {}

  // `address` is set when the buffers are packed.
  void add(std::string name, std::string kind, int64_t bytes, ops::Range steps, Address& address) {
    bytes = round_up(bytes, alignment_);
    if (bytes > capacity_) {
      fail(ErrorCode::system,
           "'{}' takes {} bytes, but the {} allocates at most {} at once; use a smaller input",
           name, bytes, name_, capacity_);
    }
    buffers_.push_back(
        {std::move(name), std::move(kind), name_, 0, bytes, steps.begin, steps.end - 1});
    lifetimes_.push_back({bytes, steps.begin, steps.end - 1});
    addresses_.push_back(&address);
  }

  // Returns the size of each arena.
  std::vector<int64_t> pack_into(PlanReport& report) && {
    std::vector<int64_t> arenas;
    for (const std::vector<size_t>& members : partition(lifetimes_, capacity_)) {
      std::vector<Lifetime> lifetimes;
      lifetimes.reserve(members.size());
      for (const size_t member : members) lifetimes.push_back(lifetimes_[member]);
      const Placement placement = pack(lifetimes);
      for (size_t i = 0; i < members.size(); ++i) {
        BufferReport& buffer = report.buffers.emplace_back(std::move(buffers_[members[i]]));
        if (!arenas.empty()) buffer.group += fmt::format(" {}", arenas.size() + 1);
        buffer.offset = placement.offsets[i];
        *addresses_[members[i]] = {Address::Space::arena, std::ssize(arenas), buffer.offset};
        report.memory.unshared_bytes += buffer.bytes;
      }
      arenas.push_back(placement.bytes);
      report.memory.arena_bytes += placement.bytes;
    }
    report.memory.lower_bound_bytes += lower_bound(lifetimes_);
    return arenas;
  }

 private:
  std::string name_;
  int64_t alignment_;
  int64_t capacity_;
  std::vector<BufferReport> buffers_;
  std::vector<Lifetime> lifetimes_;
  std::vector<Address*> addresses_;
};

// Fills in the arenas and the steps' scratch. Returns the address of each root in an arena.
std::vector<Address> place_buffers(const Schedule& schedule, const Machine& machine,
                                   Program& program) {
  Group host("host", ops::kAlignment, std::numeric_limits<int64_t>::max());
  Group device("device", machine.device_alignment, machine.largest_device_buffer);
  std::vector<Address> roots(schedule.tensors.size(), {Address::Space::arena});
  const std::vector<ops::Range> lifetimes = schedule.lifetimes();
  for (size_t id = 0; id < schedule.tensors.size(); ++id) {
    const Tensor& tensor = schedule.tensors[id];
    if (!std::holds_alternative<InArena>(tensor.home) || tensor.bytes() == 0) continue;
    Group& group = tensor.memory == ops::Memory::host ? host : device;
    group.add(tensor.name, "activation", tensor.bytes(), lifetimes[id], roots[id]);
  }
  for (int64_t i = 0; i < std::ssize(schedule.steps); ++i) {
    const Step& from = schedule.steps[i];
    Program::Step& to = program.steps[i];
    to.scratch_bytes = round_up(from.proposal.scratch_bytes, ops::kAlignment);
    if (to.scratch_bytes == 0) continue;
    const int64_t users = from.proposal.tiling.count() > 1 ? machine.threads : 1;
    host.add(from.report.name + " scratch", "scratch", to.scratch_bytes * users, {i, i + 1},
             to.scratch);
  }
  program.host_arena_bytes = std::move(host).pack_into(program.report).front();
  program.device_arena_bytes = std::move(device).pack_into(program.report);
  return roots;
}

// A constant is added to the step's weights.
Program::Argument argument(const Schedule& schedule, TensorId id, const std::vector<Address>& roots,
                           Program::Step& step) {
  if (id == kNoTensor) return {};
  const Tensor& tensor = schedule.tensors[id];
  Location location = schedule.locate(id);
  const Tensor& root = schedule.tensors[location.root];

  using enum Address::Space;
  Address address = roots[location.root];
  if (const auto* in = std::get_if<CallerInput>(&root.home)) address = {input, in->index};
  if (const auto* out = std::get_if<CallerOutput>(&root.home)) address = {output, out->index};
  if (const auto* constant = std::get_if<InWeights>(&root.home)) {
    address = {weights, std::ssize(step.weights)};
    step.weights.push_back(ops::plain_packing(constant->constant, root.order));
  }
  address.offset += location.offset * size_of(tensor.dtype);
  return {{nullptr, tensor.dtype, tensor.sizes, std::move(location.strides)}, address};
}

// Each buffer that a kernel takes adds to the time of its launch, so a step's weights share one.
void join_weights(Program::Step& step) {
  if (step.weights.empty()) return;
  ops::Packing joined;
  for (const ops::Packing& part : step.weights) {
    step.weight_offsets.push_back(round_up(joined.bytes, ops::kAlignment));
    joined.bytes = step.weight_offsets.back() + part.bytes;
    joined.key += fmt::format("{} {}", part.key.size(), part.key);
  }
  joined.pack = [parts = std::move(step.weights), offsets = step.weight_offsets](std::byte* to) {
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i].pack(to + offsets[i]);
      parts[i].source.release_pages();
    }
  };
  step.weights = {std::move(joined)};
}

// Weights that several steps share are counted once in each memory.
void count_weights(const std::vector<Program::Step>& steps, MemoryReport& memory) {
  std::set<std::pair<bool, std::string_view>> seen;
  for (const Program::Step& step : steps) {
    const bool on_device = step.action == Action::launches;
    for (const ops::Packing& packing : step.weights) {
      if (!seen.emplace(on_device, packing.key).second) continue;
      memory.weights_bytes += packing.bytes;
      if (on_device) memory.device_bytes += packing.bytes;
    }
  }
}

}  // namespace

Program place(Schedule schedule, const Machine& machine) {
  Program program = {.steps = std::vector<Program::Step>(schedule.steps.size())};
  const std::vector<Address> roots = place_buffers(schedule, machine, program);

  MemoryReport& memory = program.report.memory;
  for (size_t i = 0; i < schedule.steps.size(); ++i) {
    Step& from = schedule.steps[i];
    Program::Step& to = program.steps[i];
    program.report.steps.push_back(std::move(from.report));
    to.action = from.action;
    if (to.action == Action::none) continue;
    to.kernel = std::move(from.proposal.kernel);
    to.tiling = from.proposal.tiling;
    to.launches = std::move(from.proposal.launches);
    to.weights = std::move(from.proposal.weights);
    for (const TensorId id : from.inputs) to.inputs.push_back(argument(schedule, id, roots, to));
    to.output = argument(schedule, from.output, roots, to);
    if (to.action == Action::launches) join_weights(to);
    memory.weights_bytes += from.proposal.table_bytes;
  }
  count_weights(program.steps, memory);
  memory.device_bytes += memory.arena_bytes - program.host_arena_bytes;
  memory.total_bytes = memory.weights_bytes + memory.arena_bytes;
  return program;
}

}  // namespace inlay::runtime
