#include "runtime/planner/place.h"

#include <algorithm>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/arithmetic.h"
#include "base/fail.h"
#include "ops/fallback.h"
#include "runtime/memory/packing.h"
#include "runtime/planner/describe.h"

namespace inlay::runtime {
namespace {

// Where a buffer has been put.
struct Slot {
  Address address = {Address::Space::arena};
  int64_t buffer = -1;  // In the report.
};

// The buffers of one memory. They share an arena, unless that would be more than one allocation.
class Group {
 public:
  Group(std::string name, int64_t alignment, int64_t capacity, bool share)
      : name_(std::move(name)), alignment_(alignment), capacity_(capacity), share_(share) {}

  // `slot` is set when the buffers are packed.
  void add(std::string name, std::string kind, int64_t bytes, ops::Range steps, Slot& slot) {
    bytes = round_up(bytes, alignment_);
    if (bytes > capacity_) {
      fail(ErrorCode::system,
           "'{}' takes {} bytes, but the {} allocates at most {} at once; use a smaller input",
           name, bytes, name_, capacity_);
    }
    buffers_.push_back(
        {std::move(name), std::move(kind), name_, 0, bytes, steps.begin, steps.end - 1});
    lifetimes_.push_back(share_ ? Lifetime{bytes, steps.begin, steps.end - 1} : Lifetime{bytes});
    slots_.push_back(&slot);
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
        *slots_[members[i]] = {{Address::Space::arena, std::ssize(arenas), buffer.offset},
                               std::ssize(report.buffers) - 1};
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
  bool share_;
  std::vector<BufferReport> buffers_;
  std::vector<Lifetime> lifetimes_;
  std::vector<Slot*> slots_;
};

// The steps of a sweep take turns with one buffer. `slots` goes by each run's first step.
void add_scratch(const Schedule& schedule, int threads, Group& host, std::span<Slot> slots,
                 Program& program) {
  const std::vector<ops::Range> runs = schedule.runs();
  for (size_t first = 0; first < runs.size(); first = runs[first].end) {
    const ops::Range run = runs[first];
    int64_t bytes = 0;
    for (int64_t i = run.begin; i < run.end; ++i) {
      bytes = std::max(bytes, round_up(schedule.steps[i].proposal.scratch_bytes, ops::kAlignment));
    }
    for (int64_t i = run.begin; i < run.end; ++i) program.steps[i].scratch_bytes = bytes;
    if (bytes == 0) continue;
    const Step& step = schedule.steps[first];
    const int64_t users = run.size() > 1 || step.proposal.tiling.count() > 1 ? threads : 1;
    host.add(step.report.name + (run.size() > 1 ? " onwards, scratch" : " scratch"), "scratch",
             bytes * users, run, slots[first]);
  }
}

// Fills in the arenas and the steps' scratch. Returns the slot of each root in an arena.
std::vector<Slot> place_buffers(const Schedule& schedule, const Machine& machine, bool share,
                                Program& program) {
  Group host("host", ops::kAlignment, std::numeric_limits<int64_t>::max(), share);
  Group device("device", machine.device_alignment, machine.largest_device_buffer, share);
  std::vector<Slot> roots(schedule.tensors.size());
  const std::vector<ops::Range> lifetimes = schedule.lifetimes();
  for (size_t id = 0; id < schedule.tensors.size(); ++id) {
    const Tensor& tensor = schedule.tensors[id];
    if (!std::holds_alternative<InArena>(tensor.home) || tensor.bytes() == 0) continue;
    Group& group = tensor.memory == ops::Memory::host ? host : device;
    const int64_t bytes = tensor.ring ? tensor.ring_bytes() * tensor.ring->copies : tensor.bytes();
    group.add(tensor.name, tensor.ring ? "rolling" : "activation", bytes, lifetimes[id], roots[id]);
  }
  std::vector<Slot> scratch(schedule.steps.size());
  add_scratch(schedule, machine.threads, host, scratch, program);

  program.host_arena_bytes = std::move(host).pack_into(program.report).front();
  program.device_arena_bytes = std::move(device).pack_into(program.report);
  const std::vector<ops::Range> runs = schedule.runs();
  for (size_t i = 0; i < runs.size(); ++i)
    program.steps[i].scratch = scratch[runs[i].begin].address;
  return roots;
}

// A constant is added to the step's weights.
Program::Argument argument(const Schedule& schedule, TensorId id, const std::vector<Slot>& roots,
                           Program::Step& step) {
  if (id == kNoTensor) return {};
  const Tensor& tensor = schedule.tensors[id];
  Location location = schedule.locate(id);
  const Tensor& root = schedule.tensors[location.root];

  using enum Address::Space;
  Address address = roots[location.root].address;
  if (const auto* in = std::get_if<CallerInput>(&root.home)) address = {input, in->index};
  if (const auto* out = std::get_if<CallerOutput>(&root.home)) address = {output, out->index};
  if (const auto* constant = std::get_if<InWeights>(&root.home)) {
    address = {weights, std::ssize(step.weights)};
    step.weights.push_back(ops::plain_packing(constant->constant, root.order));
  }
  address.offset += location.offset * size_of(tensor.dtype);
  Program::Argument argument = {{nullptr, tensor.dtype, tensor.sizes, location.strides}, address};
  if (root.ring) {
    argument.view.ring_rows = root.ring->rows;
    argument.thread_bytes = root.ring_bytes();
    for (const int64_t column : root.ring->first_columns) {
      argument.strip_offsets.push_back(-column * location.strides.back() * size_of(tensor.dtype));
    }
  }
  return argument;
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

// About what it takes to know a step: its nodes, its report, its views and its kernel's own state.
// Its weights' keys list each channel, as do the kernel and the function that packs them.
int64_t bookkeeping_bytes(const Program::Step& step) {
  constexpr int64_t kStepBytes = 8_KiB;
  constexpr int64_t kChannelLists = 4;
  int64_t bytes = kStepBytes;
  for (const ops::Packing& packing : step.weights) bytes += kChannelLists * std::ssize(packing.key);
  return bytes;
}

int64_t table_bytes(const Sweep& sweep) {
  size_t bytes = sweep.strips.size() * sweep.steps.size() * sizeof(ops::Range);
  for (const Sweep::Stretch& stretch : sweep.stretches) {
    bytes += stretch.size() *
             (sizeof(Sweep::Stretch::value_type) + sweep.steps.size() * sizeof(int32_t));
  }
  return static_cast<int64_t>(bytes);
}

// The pixels that one of a sweep's steps computes, halos and all.
int64_t pixels_of(const Sweep& sweep, int64_t step) {
  int64_t rows = 0;
  int64_t columns = 0;
  for (const auto& stretch : sweep.stretches) rows += stretch.back()[step] - stretch.front()[step];
  for (const auto& strip : sweep.strips) columns += std::max<int64_t>(strip[step].size(), 0);
  return sweep.images * rows * columns;
}

// Progress goes by the estimates. A step that has none still counts.
void share_out_work(const Schedule& schedule, Program& program) {
  double total = 0;
  for (size_t i = 0; i < program.steps.size(); ++i) {
    if (schedule.steps[i].action == Action::none) continue;
    total += program.steps[i].share = schedule.steps[i].proposal.cycles + 1;
  }
  for (Program::Step& step : program.steps) step.share /= std::max(total, 1.0);
  for (const Sweep& sweep : schedule.sweeps) {
    for (int64_t i = 0; i < sweep.steps.size(); ++i) {
      program.steps[sweep.steps.begin + i].share /=
          std::max(static_cast<double>(pixels_of(sweep, i)), 1.0);
    }
  }
}

}  // namespace

Program place(Schedule schedule, const Machine& machine, bool share) {
  Program program = {.steps = std::vector<Program::Step>(schedule.steps.size())};
  const std::vector<Slot> roots = place_buffers(schedule, machine, share, program);
  std::vector<int64_t> buffers(roots.size());
  std::ranges::transform(roots, buffers.begin(), &Slot::buffer);
  describe(schedule, buffers, program.report);
  share_out_work(schedule, program);

  MemoryReport& memory = program.report.memory;
  for (size_t i = 0; i < schedule.steps.size(); ++i) {
    Step& from = schedule.steps[i];
    Program::Step& to = program.steps[i];
    to.action = from.action;
    if (to.action == Action::none) continue;
    to.kernel = std::move(from.proposal.kernel);
    to.tiling = from.proposal.tiling;
    to.bands = from.proposal.bands.value_or(ops::Bands());
    to.launches = std::move(from.proposal.launches);
    to.weights = std::move(from.proposal.weights);
    for (const TensorId id : from.inputs) to.inputs.push_back(argument(schedule, id, roots, to));
    to.output = argument(schedule, from.output, roots, to);
    if (to.action == Action::launches) join_weights(to);
    memory.weights_bytes += from.proposal.table_bytes + bookkeeping_bytes(to);
  }
  program.sweeps = std::move(schedule.sweeps);
  for (const Sweep& sweep : program.sweeps) memory.weights_bytes += table_bytes(sweep);
  count_weights(program.steps, memory);
  memory.device_bytes += memory.arena_bytes - program.host_arena_bytes;
  memory.total_bytes = memory.weights_bytes + memory.arena_bytes;
  return program;
}

}  // namespace inlay::runtime
