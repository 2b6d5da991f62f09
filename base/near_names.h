// Suggestions for a name that was not found.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inlay {

// The few of `names` that are most like `name`, the likeliest first. One that differs only by a
// leading scope, such as PyTorch's "module.", comes before any other.
std::vector<std::string> near_names(std::string_view name, std::vector<std::string> names);

}  // namespace inlay
