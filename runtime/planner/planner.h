// Everything that is decided before anything runs:
//
//   specialise -> simplify -> fuse -> choose methods and layouts -> share -> band -> place
//
// It is a pure function of the graph, the options and the machine. It reads no weights, other than
// to fold constants, and allocates no tensors.

#pragma once

#include <memory>

#include "graph/graph.h"
#include "inlay/plan_options.h"
#include "runtime/program.h"

namespace inlay::runtime {

Program plan(const graph::Graph& model, const PlanOptions& options,
             std::shared_ptr<WeightCache> weight_cache);

}  // namespace inlay::runtime
