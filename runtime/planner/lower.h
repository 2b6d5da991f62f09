// Turns chains of nodes into steps: chooses each one's method, follows the layouts from the inputs
// on, and adds a copy wherever a method needs another. Reshapes and transposes become views.

#pragma once

#include <vector>

#include "graph/passes/passes.h"
#include "runtime/planner/choose.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

Schedule lower(const graph::Graph& graph, const std::vector<graph::Chain>& chains,
               const ops::Backend& backend, Chooser& chooser, int threads);

}  // namespace inlay::runtime
