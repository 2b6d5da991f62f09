// Joins neighbouring chains into blocks, where a method can compute several layers in one step and
// so keep the results between them out of memory. ops::Method::takes_blocks says what a block is.

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "graph/passes/passes.h"

namespace inlay::runtime {

bool is_block(std::span<const graph::Node* const> chain);

// The cycles of a chain or a block as one step, unless no method can take it into a block.
using Estimate = std::function<std::optional<double>(const graph::Chain&)>;

// Of all the ways to join them, the one whose estimates have the least sum.
std::vector<graph::Chain> join_blocks(const graph::Graph& graph,
                                      const std::vector<graph::Chain>& chains,
                                      const Estimate& estimate);

}  // namespace inlay::runtime
