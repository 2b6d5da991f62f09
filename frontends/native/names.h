// In a file, operands are found by name, so names must differ. In a Graph they need not. The file
// keeps them apart with a suffix, as in "bias#2", which is dropped again on loading.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace inlay::native {

// A name for each value, all different and none empty.
std::vector<std::string> distinct_names(const graph::Graph& graph);

std::string without_suffix(std::string_view name);

}  // namespace inlay::native
