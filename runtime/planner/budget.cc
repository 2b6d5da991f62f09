#include "runtime/planner/budget.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "runtime/planner/bands/layout.h"
#include "runtime/planner/place.h"
#include "runtime/planner/refusal.h"
#include "runtime/planner/residents.h"
#include "runtime/planner/share.h"

namespace inlay::runtime {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// Even with no budget, halving the memory is taken to be worth this much time. That applies to
// arenas from the first size up, and from the second it is worth choosing the methods again.
constexpr double kHalvingSlowdown = 1.04;
constexpr int64_t kSmallArena = 12_MiB;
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

// A draft is searched only if its methods save at least one byte in this many.
constexpr int64_t kLeastSaving = 16;

// To start a kernel on a band: on the host, and on a device.
constexpr double kCallCycles = 400;
constexpr double kLaunchCycles = 4000;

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

// The bytes that leaner methods can save.
int64_t method_bytes(const Schedule& schedule, int threads) {
  int64_t weights = 0;
  int64_t scratch = 0;
  for (const Step& step : schedule.steps) {
    weights += step.proposal.weight_bytes();
    scratch = std::max(scratch, step.proposal.scratch_bytes);
  }
  return weights + scratch * threads;
}

// The fastest attempt within the budget, or else the leanest of all.
Attempt within(int64_t budget, const std::function<Lowered(Thrift)>& lower_with,
               const Machine& machine, const PlanOptions& options) {
  std::optional<Attempt> best;
  const auto fits = [&] { return best && best->bytes() <= budget; };

  // Returns false if the draft is too slow to win, as those with leaner methods then are too.
  const auto try_out = [&](const Draft& draft) {
    if (fits() && draft.least_cycles() >= best->cycles) return false;
    if (Attempt attempt = draft.leanest(); attempt.bytes() <= budget) {
      attempt = draft.fastest_within(budget, std::move(attempt));
      if (!fits() || attempt.cycles < best->cycles) best = std::move(attempt);
    } else if (!best || attempt.bytes() < best->bytes()) {
      best = std::move(attempt);
    }
    return true;
  };
  int64_t tried_bytes = kUnlimited;
  for (double price = 0;;) {
    auto [schedule, next_price] =
        lower_with({price, options.bands.use != Banding::never, /*seeks_leaner=*/true});
    const int64_t bytes = method_bytes(schedule, machine.threads);
    if (tried_bytes - bytes > (next_price ? bytes / kLeastSaving : 0)) {
      tried_bytes = bytes;
      if (std::ranges::count(schedule.steps, Step::Kind::concat_copy, &Step::kind) > 0) {
        try_out(Draft(schedule, Skips::apart, /*pressed=*/true, machine, options));
      }
      if (!try_out(Draft(std::move(schedule), Skips::in_place, /*pressed=*/true, machine, options)))
        break;
    }
    if (!next_price) break;
    price = std::max({*next_price / kPriceLead, price * kPriceFactor, kLeastPrice});
  }
  return std::move(*best);
}

}  // namespace

Program fit(const std::function<Lowered(Thrift)>& lower_with, const Machine& machine,
            const PlanOptions& options) {
  const bool may_spare_device = machine.connection && options.bands.use != Banding::never;
  std::optional<Attempt> usual;
  try {
    usual = without_budget(lower_with, machine, options);
  } catch (const Error& error) {
    // A tensor is more than the device allocates at once.
    if (!may_spare_device || error.code() != ErrorCode::system) throw;
  }
  const int64_t asked = options.max_memory > 0 ? options.max_memory : kUnlimited;
  int64_t budget = asked;
  if (may_spare_device &&
      (!usual || usual->program.report.memory.device_bytes > machine.device_bytes)) {
    budget = std::min({budget, machine.device_bytes, machine.largest_device_buffer});
  }
  if (usual && usual->bytes() <= budget) return std::move(usual->program);

  const PlanReport usual_report = usual ? std::move(usual->program.report) : PlanReport();
  const int64_t usual_bytes = usual ? usual_report.memory.total_bytes : kUnlimited;
  usual.reset();
  Attempt best = within(budget, lower_with, machine, options);
  malloc_trim(0);  // Whoever sets a budget would rather not keep the drafts' heap.
  if (best.bytes() > asked) {
    refuse(asked, best.bytes() < usual_bytes ? best.program.report : usual_report);
  }
  return std::move(best.program);
}

}  // namespace inlay::runtime
