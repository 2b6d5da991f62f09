// What the planner hands to the executor: kernels in order, and the address of every tensor as an
// offset into memory that does not exist yet. It is immutable, and no longer refers to the graph.

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "inlay/plan_report.h"
#include "inlay/types.h"
#include "ops/method.h"
#include "runtime/memory/weight_cache.h"
#include "runtime/sweep.h"

namespace inlay::ops::opencl {
struct Connection;
}

namespace inlay::runtime {

// What carries a step out. A view, for one, needs nothing.
enum class Action : uint8_t { none, host_kernel, launches, upload, download };

struct Address {
  enum class Space : uint8_t { none, arena, input, output, weights };

  Space space = Space::none;
  int64_t index = 0;  // Which of the device's arenas, the caller's tensors or the step's weights.
  int64_t offset = 0;
};

struct Program {
  struct Argument {
    ops::View view;  // Without its data.
    Address address;

    // Of a rolling buffer: where each strip's column 0 would be, and how far apart threads' are.
    std::vector<int64_t> strip_offsets;
    int64_t thread_bytes = 0;

    int64_t offset_in(int64_t strip, int thread) const {
      return strip_offsets.empty() ? 0 : strip_offsets[strip] + thread * thread_bytes;
    }
  };

  struct Step {
    Action action = Action::none;
    ops::Kernel kernel;
    ops::Tiling tiling;  // In a sweep, of the columns and channels of each band.
    ops::Bands bands;
    double share = 0;  // Of a run's work: for all of it or, in a sweep, for each pixel.
    std::vector<std::shared_ptr<const ops::opencl::Launch>> launches;
    std::vector<Argument> inputs;
    Argument output;
    std::vector<ops::Packing> weights;    // The kernel's own, then its constant inputs.
    std::vector<int64_t> weight_offsets;  // On a device they are joined into one, at these.
    Address scratch;
    int64_t scratch_bytes = 0;  // For each thread.
  };

  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<Step> steps;    // As in the report.
  std::vector<Sweep> sweeps;  // Likewise.
  int64_t host_arena_bytes = 0;
  PlanReport report;
  std::shared_ptr<WeightCache> weight_cache;

  std::shared_ptr<const ops::opencl::Connection> connection;  // Null unless there is a device.
  std::vector<int64_t> device_arena_bytes;
  std::vector<Sizes> residents;  // For each resident kernel, the steps that it carries out.
  ops::Memory input_memory = ops::Memory::host;
  ops::Memory output_memory = ops::Memory::host;

  bool in_a_sweep(int64_t step) const {
    return std::ranges::any_of(sweeps, [&](const Sweep& sweep) {
      return sweep.steps.begin <= step && step < sweep.steps.end;
    });
  }
};

}  // namespace inlay::runtime
