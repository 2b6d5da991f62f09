// How an operator's result is stored, given its operands and the node's encoding.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "graph/definitions/operands.h"
#include "inlay/types.h"

namespace inlay::graph {

// Of new numbers that are computed from `x`.
TensorType computed_type(const Operands& in, const Operand& x, Shape shape);

// Of numbers that are chosen among those of `x`, as by a maximum, and so keep their encoding.
TensorType chosen_type(const Operands& in, const Operand& x, Shape shape);

// Where an axis of an operand ends up in the result. Nothing, if it does not stay whole.
using AxisMap = std::function<std::optional<int64_t>(int64_t axis)>;

// Of the elements of `x`, moved. Per-channel scales follow their axis; without a map, none stays.
TensorType moved_type(const Operand& x, Shape shape, const AxisMap& new_axis = {});

// The operands of a Conv, a Deconv or a MatMul.
struct Linear {
  const Operand& x;
  const Operand& weights;
  const Operand& bias;
  const Operand& scale;
  size_t channel_axis;  // Of the weights: the one along which they may be quantised per channel.
};

// Checks that their element types go together.
TensorType linear_type(const Operands& in, const Linear& layer, Shape shape);

}  // namespace inlay::graph
