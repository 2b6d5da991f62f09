// An operand as a stack of matrices: its last two axes, and those before them.

#pragma once

#include <span>

#include "graph/definitions/operands.h"

namespace inlay::graph {

struct Matrices {
  std::span<const Dim> stack;
  Dim rows;
  Dim columns;
};

inline Matrices as_matrices(const Operand& operand) {
  operand.check_min_rank(2);
  const std::span<const Dim> shape = operand.shape();
  const size_t leading = shape.size() - 2;
  return {shape.first(leading), shape[leading], shape[leading + 1]};
}

}  // namespace inlay::graph
