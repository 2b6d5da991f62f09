// Chooses the order in which independent branches run, to lower the peak of memory.

#pragma once

#include <vector>

#include "graph/passes/passes.h"

namespace inlay::runtime {

// Takes chains in an order that can run, and returns them in another. Chains move only where that
// lowers the peak, as far as the sizes of the graph's values tell. Where they do, each branch runs
// to its end before the next starts, so that it can still be swept in bands.
std::vector<graph::Chain> order_branches(const graph::Graph& graph,
                                         std::vector<graph::Chain> chains);

}  // namespace inlay::runtime
