// The arithmetic of the operators that move nothing: how their result lies in their operand's
// memory. These are pure functions of sizes and layouts.

#pragma once

#include <optional>

#include "graph/graph.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

// A tensor as a Region of another, whose id is left for the caller to fill in.
struct Selection {
  Region region;
  ops::Order order;
};

// What a Transpose, a Slice, an Expand or a Gather of one constant index takes from an operand that
// has this layout. Nothing for any other node.
std::optional<Selection> selection_of(const graph::Graph& graph, const graph::Node& node,
                                      const ops::Order& order);

// Whether kernels can read a selection of these sizes where it is: it goes forwards along each
// axis, repeats nothing, and leaves no gaps along its innermost.
bool is_readable(const Selection& selection, const Sizes& sizes, const Tensor& parent);

// Two layouts, one for each shape, that put the elements of a reshape in the same places.
struct Reshaped {
  ops::Order operand;
  ops::Order result;

  // If axes are only split, and none are joined. It then does not matter that the operand has gaps.
  std::optional<Region> region;
};

// Stays as near as it can to the operand's present layout. So a channels-last picture becomes a
// sequence of tokens for free, and stays channels-last through a shuffle of channels or pixels.
Reshaped reshaped(const Sizes& from, const ops::Order& order, const Sizes& to);

}  // namespace inlay::runtime
