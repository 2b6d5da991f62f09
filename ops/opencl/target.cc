#include "ops/opencl/target.h"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "base/arithmetic.h"

namespace inlay::ops::opencl {
namespace {

// Estimates are in the cycles of an H100.
constexpr double kCyclesPerNanosecond = 1.75;

// Twice a compute unit's share of the memory's rate, since half of that time passes during its
// work.
constexpr double kUnitBytesPerCycle = 26;

// Enough to hide latency, and few enough that a small layer still spreads over the device.
constexpr int64_t kUsualThreads = 128;

// A work-group has 16 barriers, and a slot needs one of its own.
constexpr int64_t kMostSlots = 8;

// A resident kernel has few threads, and cannot even out their work. Past this many turns at a
// launch's work-groups, that costs more than the launch.
constexpr int64_t kMostResidentRounds = 4;

// A launch is little beside a step this long, whose code is faster in a kernel of its own.
constexpr double kMostResidentCycles = 16000;

// NVIDIA takes this much local memory for itself from each work-group.
constexpr int64_t kReservedLocalBytes = 1 << 10;

// NVIDIA reports 48 KiB, but an array of fixed size may be larger. Hopper has 228 KiB, of which the
// last step up would leave the first-level cache too small.
int64_t nvidia_local_bytes(int compute_capability) {
  if (compute_capability == kHopper || compute_capability == 100) return 196 << 10;
  return compute_capability == 80 ? 164 << 10 : 100 << 10;
}

}  // namespace

Target Target::of(const Properties& device, const PlanOptions& options) {
  const bool nvidia = device.tensor_cores && !options.opencl.portable;
  return {
      .device = device,
      .precision = options.precision,
      .nvidia = nvidia,
      .warp_groups = nvidia && device.compute_capability == kHopper,
      .any_shape = options.opencl.any_shape,
      // OpenCL does not promise that any two work-groups run at the same time.
      .resident_kernels = !options.opencl.separate_launches && !options.opencl.any_shape &&
                          (nvidia || device.compute_units == 1),
      .local_bytes = nvidia ? nvidia_local_bytes(device.compute_capability) : device.local_bytes,
      .tuning = std::make_shared<Tuning>(read_tuning(tuning_file(device, options.opencl))),
  };
}

DType Target::f32_storage() const {
  if (precision == Precision::f16) return DType::f16;
  return precision == Precision::bf16 ? DType::bf16 : DType::f32;
}

DType Target::factor_type(DType dtype) const {
  if (size_of(dtype) == 1) return DType::i8;
  return dtype == DType::f32 ? f32_storage() : dtype;
}

int64_t Target::usual_threads() const {
  return static_cast<int64_t>(
      std::bit_floor<uint64_t>(std::min(kUsualThreads, device.group_threads)));
}

int64_t Target::groups_together(const Grid& grid) const {
  if (grid.threads > device.group_threads) return 0;
  if (!nvidia) return grid.local_bytes <= local_bytes ? kUnitThreads / grid.threads : 0;
  const int64_t bytes = round_up(grid.local_bytes, kReservedLocalBytes) + kReservedLocalBytes;
  return std::min(local_bytes / bytes, kUnitThreads / grid.threads);
}

double Target::cycles_of(const Grid& grid, const Effort& each) const {
  const int64_t groups = ceil_div(grid.groups, device.compute_units);
  return static_cast<double>(groups) * each.work +
         static_cast<double>(ceil_div(groups, groups_together(grid))) * each.wait;
}

double Target::memory_cycles(int64_t bytes) const {
  return static_cast<double>(bytes) / kUnitBytesPerCycle /
         static_cast<double>(device.compute_units);
}

std::optional<Residence> Target::residence_of(const Grid& grid, double cycles) const {
  if (!resident_kernels) return std::nullopt;
  if (!nvidia) return Residence{1, grid.threads};
  const int64_t groups = ceil_div(grid.groups, device.compute_units);
  const int64_t slots = std::min({groups_together(grid), kMostSlots, groups});
  if (ceil_div(groups, slots) > kMostResidentRounds || cycles > kMostResidentCycles)
    return std::nullopt;
  return Residence{device.compute_units, kUnitThreads, slots};
}

Verdict decide(const Target& target, std::string problem, const std::vector<Variant>& variants) {
  std::vector<size_t> ranking(variants.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, {}, [&](size_t index) { return variants[index].cycles; });
  Verdict verdict = {ranking.front(), variants[ranking.front()].cycles};

  problem += fmt::format("{}{}", target.nvidia ? "" : ", portable",
                         target.resident_kernels ? "" : ", separate");
  const auto timings = target.tuning->find(problem);
  bool measured = false;
  for (const size_t index : ranking) {
    verdict.decision.variants.push_back(variants[index].name);
    if (timings == target.tuning->end()) continue;
    const auto timing = timings->second.find(variants[index].name);
    if (timing == timings->second.end()) continue;
    const double cycles = timing->second * kCyclesPerNanosecond - kLaunchCycles;
    if (std::exchange(measured, true) && cycles >= verdict.cycles) continue;
    verdict.index = index;
    verdict.cycles = cycles;
  }
  verdict.decision.problem = std::move(problem);
  verdict.decision.variant = variants[verdict.index].name;
  verdict.decision.nanoseconds = (kLaunchCycles + verdict.cycles) / kCyclesPerNanosecond;
  return verdict;
}

}  // namespace inlay::ops::opencl
