// Turns chains of nodes into steps: chooses each one's method, and asks holdings.h for its operands
// in the layouts that it wants. Reshapes and transposes become views.

#pragma once

#include <vector>

#include "graph/passes/passes.h"
#include "runtime/planner/choose.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

Schedule lower(const graph::Graph& graph, const std::vector<graph::Chain>& chains,
               const Machine& machine, Chooser& chooser);

}  // namespace inlay::runtime
