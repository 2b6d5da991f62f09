// The planner's working form: steps in order, and tensors that do not have addresses yet.
//
// lower.h makes a schedule in which every step has a result of its own. share.h lets tensors live
// inside one another, and bands/ gathers steps into sweeps. place.h gives addresses to what is
// left.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/constant.h"
#include "inlay/plan_report.h"
#include "ops/footprint.h"
#include "ops/method.h"
#include "runtime/program.h"

namespace inlay::runtime {

using TensorId = int32_t;  // An index into Schedule::tensors.
inline constexpr TensorId kNoTensor = -1;

// Where a tensor's elements are. The last two are views; a tensor that is no view is a root.
struct InArena {};
struct CallerInput {
  int64_t index;
};
struct CallerOutput {
  int64_t index;
};
struct InWeights {
  graph::Constant constant;
};
// All of a dense tensor's memory, under this tensor's shape and order.
struct Overlay {
  TensorId parent;
};
// Part or all of a tensor, with its strides. This one's axis i is the parent's `axes[i]`.
struct Region {
  TensorId parent;
  Sizes axes;
  Sizes start;  // In the parent.
  Sizes steps;  // How far a step along each axis goes along the parent's. Empty if all are 1.
};
using Home = std::variant<InArena, CallerInput, CallerOutput, InWeights, Overlay, Region>;

struct Tensor {
  std::string name;
  DType dtype;  // As stored.
  Sizes sizes;
  ops::Order order;
  Home home;
  ops::Memory memory = ops::Memory::host;
  std::optional<Ring> ring;  // Of a root that never exists whole.

  int64_t bytes() const { return element_count(sizes) * size_of(dtype); }

  // As in StepReport::output.
  std::string type_text() const;

  // Of one copy of its ring.
  int64_t ring_bytes() const;
};

struct Location {
  TensorId root;
  int64_t offset;  // In elements.
  Sizes strides;
};

struct Step {
  enum class Kind : uint8_t {
    other,
    concat_copy,  // These two are not needed if their source can be made in their place.
    output_copy,
    staging,   // From the caller to pinned memory, before all other steps.
    delivery,  // From pinned memory to the caller, after all other steps.
  };

  Kind kind = Kind::other;
  Action action = Action::none;
  StepReport report;
  ops::Proposal proposal;
  std::vector<TensorId> inputs;  // As in the proposal.
  TensorId output = kNoTensor;
  ops::Footprint footprint;  // In the first input, if the proposal offers bands.
};

struct Schedule {
  std::vector<Tensor> tensors;
  std::vector<Step> steps;
  std::vector<Sweep> sweeps;  // In order.
  std::vector<SweepReport> sweep_reports;

  TensorId root_of(TensorId id) const;
  Location locate(TensorId id) const;

  // How many of a tensor's significant axes, from the innermost out, leave no gaps.
  size_t dense_axes(TensorId id) const;
  bool has_gaps(TensorId id) const;

  // For each step, those that run together with it: its sweep's, or only itself.
  std::vector<ops::Range> runs() const;

  // For each root, the steps from the first to the last that touch it, with all of their sweeps.
  // Empty for the others.
  std::vector<ops::Range> lifetimes() const;
};

}  // namespace inlay::runtime
