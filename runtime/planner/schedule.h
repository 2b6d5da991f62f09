// The planner's working form: steps in order, and tensors that do not have addresses yet.
//
// lower.h makes a schedule in which every step has a result of its own. share.h lets tensors live
// inside one another. place.h gives addresses to those that are left.

#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "graph/constant.h"
#include "inlay/plan_report.h"
#include "ops/method.h"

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
};
using Home = std::variant<InArena, CallerInput, CallerOutput, InWeights, Overlay, Region>;

struct Tensor {
  std::string name;
  DType dtype;
  Sizes sizes;
  ops::Order order;
  Home home;

  int64_t bytes() const { return element_count(sizes) * size_of(dtype); }
};

struct Location {
  TensorId root;
  int64_t offset;  // In elements.
  Sizes strides;
};

struct Step {
  // A copy into a concatenation or a graph output is not needed if its source can be made there.
  enum class Kind : uint8_t { other, concat_copy, output_copy };

  Kind kind = Kind::other;
  StepReport report;
  ops::Proposal proposal;
  std::vector<TensorId> inputs;  // As in the proposal.
  TensorId output = kNoTensor;
};

struct Schedule {
  std::vector<Tensor> tensors;
  std::vector<Step> steps;

  Location locate(TensorId id) const;

  // For each root, the steps from the first to the last that touch it. Empty for the others.
  std::vector<ops::Range> lifetimes() const;
};

}  // namespace inlay::runtime
