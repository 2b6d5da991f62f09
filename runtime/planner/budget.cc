#include "runtime/planner/budget.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "runtime/planner/bands/layout.h"
#include "runtime/planner/place.h"
#include "runtime/planner/residents.h"
#include "runtime/planner/share.h"

namespace inlay::runtime {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// Even with no budget, halving the memory is taken to be worth this much time. That applies to
// arenas from the first size up, and from the second it is worth choosing the methods again.
constexpr double kHalvingSlowdown = 1.04;
constexpr int64_t kSmallArena = 4_MiB;
constexpr int64_t kLargeArena = 64_MiB;

// Gigabytes count for more, as a share of what a machine may have.
constexpr double kPlentyBytes = 16_GiB;

// How often an estimate is corrected by what was really placed.
constexpr int kMaxCorrections = 6;

// The price of a byte rises by at least this factor, which bounds the number of drafts. It starts
// well below where a method would lose, since the method may have a leaner form of its own.
constexpr double kPriceFactor = 2;
constexpr double kPriceLead = 16;
constexpr double kLeastPrice = 0.01;

// To start a kernel on a band: on the host, and on a device.
constexpr double kCallCycles = 400;
constexpr double kLaunchCycles = 4000;

constexpr size_t kListedBuffers = 8;

double burden(Cost cost) {
  const auto bytes = static_cast<double>(std::max(cost.bytes, kSmallArena));
  return cost.cycles * std::pow(kHalvingSlowdown, std::log2(bytes)) * (1 + bytes / kPlentyBytes);
}

struct Attempt {
  Program program;
  double cycles;

  int64_t bytes() const { return program.report.memory.total_bytes; }
  Cost cost() const { return {cycles, bytes()}; }
};

Platform platform_of(const Machine& machine) {
  if (machine.connection) return {.threads = 1, .call_cycles = kLaunchCycles, .has_caches = false};
  return {.threads = machine.threads, .call_cycles = kCallCycles};
}

Schedule elided(Schedule schedule, Skips skips, const PlanOptions& options) {
  if (options.share_memory) elide_copies(schedule, skips);
  return schedule;
}

// A choice of methods, and the ways to run it.
class Draft {
 public:
  Draft(Schedule schedule, Skips skips, bool pressed, const Machine& machine,
        const PlanOptions& options)
      : schedule_(elided(std::move(schedule), skips, options)),
        machine_(machine),
        options_(options),
        flow_(schedule_),
        search_(flow_, platform_of(machine), options.bands, pressed) {}

  double least_cycles() const { return search_.best(kUnlimited).cost.cycles; }

  Attempt usual() && {
    int64_t weights = 0;
    for (const Flow::Node& node : flow_.nodes) weights += node.weight_bytes;
    const auto burden_of = [&](const Banded& banded) {
      return burden({banded.cost.cycles, weights + banded.cost.bytes});
    };
    Banded best = search_.best(kUnlimited);
    for (int64_t bytes = best.cost.bytes; bytes > kSmallArena;) {
      Banded leaner = search_.best(bytes / 3 * 2);
      if (std::exchange(bytes, leaner.cost.bytes) == leaner.cost.bytes) break;
      if (burden_of(leaner) < burden_of(best)) best = std::move(leaner);
    }
    return realize(best, std::move(schedule_));
  }

  Attempt leanest() const { return realize(search_.best(0), schedule_); }

  // Improves on `best`, which is within the budget.
  Attempt fastest_within(int64_t budget, Attempt best) const {
    int64_t limit = budget - best.program.report.memory.weights_bytes;
    for (int round = 0; round < kMaxCorrections; ++round) {
      const Banded banded = search_.best(limit);
      if (banded.cost.cycles >= best.cycles) break;
      Attempt attempt = realize(banded, schedule_);
      const int64_t spare = budget - attempt.bytes();
      limit = banded.cost.bytes + spare;
      if (spare >= 0) best = std::move(attempt);
    }
    return best;
  }

 private:
  Attempt realize(const Banded& banded, Schedule schedule) const {
    for (const SweepChoice& sweep : banded.sweeps) {
      add_sweep(schedule, flow_, sweep, platform_of(machine_).threads);
    }
    if (options_.share_memory) overwrite_inputs(schedule);
    Program program = place(std::move(schedule), machine_, options_.share_memory);
    gather_residents(program);
    return {std::move(program), banded.cost.cycles};
  }

  Schedule schedule_;
  const Machine& machine_;
  const PlanOptions& options_;
  Flow flow_;
  SweepSearch search_;
};

Attempt without_budget(const std::function<Lowered(Thrift)>& lower_with, const Machine& machine,
                       const PlanOptions& options) {
  Thrift thrift = {.in_bands = options.bands.use == Banding::always};
  Attempt fast =
      Draft(lower_with(thrift).schedule, Skips::in_place, /*pressed=*/false, machine, options)
          .usual();
  if (fast.program.report.memory.arena_bytes < kLargeArena || machine.connection ||
      options.bands.use == Banding::never) {
    return fast;
  }
  // What burden() makes a byte worth, near this plan.
  thrift.price = std::log2(kHalvingSlowdown) * fast.cycles * machine.threads /
                 static_cast<double>(fast.bytes());
  Attempt lean =
      Draft(lower_with(thrift).schedule, Skips::apart, /*pressed=*/true, machine, options).usual();
  return std::move(burden(lean.cost()) < burden(fast.cost()) ? lean : fast);
}

// Rounded up, so that it will do as a budget.
std::string amount(int64_t bytes) {
  if (bytes >= 10_MiB) return fmt::format("{}MiB", ceil_div(bytes, 1_MiB));
  return bytes >= 10_KiB ? fmt::format("{}KiB", ceil_div(bytes, 1_KiB)) : fmt::format("{}B", bytes);
}

std::vector<BufferReport> alive_at(const PlanReport& report, int64_t step) {
  std::vector<BufferReport> alive = report.buffers;
  std::erase_if(alive,
                [&](const auto& buffer) { return step < buffer.first || buffer.last < step; });
  std::ranges::stable_sort(alive, std::greater(), &BufferReport::bytes);
  return alive;
}

std::string describe_peak(const PlanReport& report) {
  if (report.buffers.empty()) return "";
  Sizes bytes(report.steps.size());
  for (const BufferReport& buffer : report.buffers) {
    for (int64_t step = buffer.first; step <= buffer.last; ++step) bytes[step] += buffer.bytes;
  }
  const int64_t peak = std::ranges::max_element(bytes) - bytes.begin();
  const std::vector<BufferReport> alive = alive_at(report, peak);
  std::string text = fmt::format("\nAlive at the peak, in step '{}':", report.steps[peak].name);
  for (const BufferReport& buffer :
       std::span(alive).first(std::min(alive.size(), kListedBuffers))) {
    text += fmt::format("\n  {:>9}  {} ({})", amount(buffer.bytes), buffer.name, buffer.kind);
  }
  if (alive.size() <= kListedBuffers) return text;
  return text + fmt::format("\n  and {} smaller", alive.size() - kListedBuffers);
}

[[noreturn]] void refuse(int64_t budget, const PlanReport& leanest) {
  const MemoryReport& memory = leanest.memory;
  fail(ErrorCode::over_budget,
       "no plan fits in {} bytes; the smallest budget that works is {} bytes, or {}: {} of weights "
       "and {} of arena{}",
       budget, memory.total_bytes, amount(memory.total_bytes), amount(memory.weights_bytes),
       amount(memory.arena_bytes), describe_peak(leanest));
}

}  // namespace

Program fit(const std::function<Lowered(Thrift)>& lower_with, const Machine& machine,
            const PlanOptions& options) {
  const bool may_spare_device = machine.connection && options.bands.use != Banding::never;
  std::optional<Attempt> leanest;
  try {
    leanest = without_budget(lower_with, machine, options);
  } catch (const Error& error) {
    // A tensor is more than the device allocates at once.
    if (!may_spare_device || error.code() != ErrorCode::system) throw;
  }
  int64_t budget = options.max_memory > 0 ? options.max_memory : kUnlimited;
  if (may_spare_device &&
      (!leanest || leanest->program.report.memory.device_bytes > machine.device_bytes)) {
    budget = std::min({budget, machine.device_bytes, machine.largest_device_buffer});
  }
  if (leanest && leanest->bytes() <= budget) return std::move(leanest->program);

  std::optional<Attempt> best;

  // Returns false if the draft is too slow to win, as those with leaner methods then are too.
  const auto try_out = [&](const Draft& draft) {
    if (best && draft.least_cycles() >= best->cycles) return false;
    if (Attempt attempt = draft.leanest(); attempt.bytes() <= budget) {
      attempt = draft.fastest_within(budget, std::move(attempt));
      if (!best || attempt.cycles < best->cycles) best = std::move(attempt);
    } else if (!leanest || attempt.bytes() < leanest->bytes()) {
      leanest = std::move(attempt);
    }
    return true;
  };
  for (double price = 0;;) {
    const auto [schedule, next_price] =
        lower_with({price, options.bands.use != Banding::never, /*seeks_leaner=*/true});
    if (!try_out(Draft(schedule, Skips::in_place, /*pressed=*/true, machine, options))) break;
    if (std::ranges::count(schedule.steps, Step::Kind::concat_copy, &Step::kind) > 0) {
      try_out(Draft(schedule, Skips::apart, /*pressed=*/true, machine, options));
    }
    if (!next_price) break;
    price = std::max({*next_price / kPriceLead, price * kPriceFactor, kLeastPrice});
  }
  if (best) return std::move(best->program);
  if (options.max_memory > 0 && leanest->bytes() > options.max_memory) {
    refuse(options.max_memory, leanest->program.report);
  }
  return std::move(leanest->program);
}

}  // namespace inlay::runtime
