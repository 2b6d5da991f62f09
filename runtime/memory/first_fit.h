// Greedy packing: each buffer in turn takes the lowest offset at which it fits.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/memory/lifetime.h"

namespace inlay::runtime {

// Returns each buffer's offset. `buffers` must be in sections, and `order` lists them by index.
std::vector<int64_t> first_fit(std::span<const Lifetime> buffers, std::span<const size_t> order);

}  // namespace inlay::runtime
