// Turns the elementwise nodes of a chain into stages, which a kernel applies to its results before
// it stores them. Every method of every back end fuses through this one function.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "ops/elements.h"
#include "ops/stage.h"

namespace inlay::ops {

struct Stages {
  std::vector<Stage> list;
  std::vector<graph::ValueId> operands;  // They broadcast to the result's shape.
  size_t nodes = 0;                      // How much of the chain they complete.
  Element result;
};

struct StageLimits {
  int64_t channel_axis = -1;  // Of the result. Constants may vary along it. -1 means none.
  size_t operands = 0;        // How many tensors the kernel can read for its stages.
};

// The stages after a kernel that computes the chain's first node: as much of the chain as fits.
// After a Normalize they begin with its scale and bias, so the limits must allow two operands.
// If that node is quantised they begin with its own rounding, and the kernel has to give:
//   Conv, Deconv, MatMul          the int32 sums
//   linear Resize; Reduce         the value that ops/quantization.h says is rescaled
//   average Pool                  that value, times the scale that `rescale_of` gives for its count
//   any other                     the centred result
Stages stages_after(const graph::Graph& graph, std::span<const graph::Node* const> chain,
                    StageLimits limits);

// The stages that compute a chain of elementwise nodes from `source`, an operand of the first that
// has the result's shape. They may complete none of it.
Stages stages_from(graph::ValueId source, const graph::Graph& graph,
                   std::span<const graph::Node* const> chain, StageLimits limits);

// An axis of a result, as an axis of an operand that broadcasts to it, or -1 if it has none such.
int64_t operand_axis(int64_t axis, size_t result_rank, size_t operand_rank);

}  // namespace inlay::ops
