// Seeded graphs full of branches, views and concatenations, where sharing memory is hardest.

#pragma once

#include <cstdint>

#include "tests/support/networks.h"

namespace inlay::testing {

Network random_graph(uint32_t seed);

}  // namespace inlay::testing
