// What the planner hands to the executor: kernels in order, and the address of every tensor as an
// offset into memory that does not exist yet. It is immutable, and no longer refers to the graph.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "inlay/plan_report.h"
#include "inlay/types.h"
#include "ops/method.h"
#include "runtime/memory/weight_cache.h"

namespace inlay::runtime {

struct Address {
  enum class Space : uint8_t { none, arena, input, output, weights };

  Space space = Space::none;
  int64_t index = 0;  // Which of the caller's tensors, or of the step's weights.
  int64_t offset = 0;
};

struct Program {
  struct Argument {
    ops::View view;  // Without its data.
    Address address;
  };

  struct Step {
    ops::Kernel kernel;  // Empty where there is nothing to do, as for a view.
    ops::Tiling tiling;
    std::vector<Argument> inputs;
    Argument output;
    std::vector<ops::Packing> weights;  // The kernel's own, then its constant inputs.
    int64_t scratch_offset = 0;
    int64_t scratch_bytes = 0;  // For each thread.
  };

  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<Step> steps;  // As in the report.
  PlanReport report;
  std::shared_ptr<WeightCache> weight_cache;
};

}  // namespace inlay::runtime
