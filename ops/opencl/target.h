// What the methods know of the device and of the user's wishes, and how they choose among variants.

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "inlay/plan_options.h"
#include "ops/opencl/driver/device.h"
#include "ops/opencl/driver/tuning.h"
#include "ops/opencl/launch.h"

namespace inlay::ops::opencl {

// What a launch costs even if it does nothing, in the device's cycles.
inline constexpr double kLaunchCycles = 3000;

inline constexpr int64_t kWarp = 32;

// At 128 registers each, this many threads fill one of NVIDIA's compute units.
inline constexpr int64_t kUnitThreads = 512;

struct Target {
  static Target of(const Properties& device, const PlanOptions& options);

  Properties device;
  Precision precision = Precision::f32;
  bool nvidia = false;       // Whether kernels may use PTX.
  bool warp_groups = false;  // Whether they may use Hopper's wgmma too.
  bool any_shape = false;    // Whether no kernel may be compiled for its exact shape.
  bool resident_kernels = false;
  int64_t local_bytes = 0;  // For all the work-groups on one compute unit.
  std::shared_ptr<const Tuning> tuning;

  DType f32_storage() const;

  // The type in which a matrix product multiplies a tensor of this one.
  DType factor_type(DType dtype) const;

  // For a kernel that is free to choose: a power of two.
  int64_t usual_threads() const;

  // How many of the grid's work-groups a compute unit holds at a time. Zero if it cannot run one.
  int64_t groups_together(const Grid& grid) const;

  // Of one work-group: the cycles that it keeps its compute unit busy, which add up over them all,
  // and the cycles that it waits, which it shares with the others that are there.
  struct Effort {
    double work = 0;
    double wait = 0;
  };
  double cycles_of(const Grid& grid, const Effort& each) const;

  // The cycles for this many bytes to come from or go to the device's memory.
  double memory_cycles(int64_t bytes) const;

  std::optional<Residence> residence_of(const Grid& grid, double cycles) const;
};

// One way to compute something.
struct Variant {
  std::string name;
  double cycles = 0;
};

// The fastest that has been measured for this problem, or else the one with the best estimate.
struct Verdict {
  size_t index = 0;
  double cycles = 0;
  Decision decision;
};
Verdict decide(const Target& target, std::string problem, const std::vector<Variant>& variants);

}  // namespace inlay::ops::opencl
