// What the tests of the CPU back end's methods share.

#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/support/random_layers.h"

namespace inlay::testing {

// Also checks that `method` is in use and the reference is not.
inline void check_method(const Network& net, const std::string& method) {
  const std::vector<StepReport> steps = plan_of(net).steps;
  CHECK(std::ranges::count(steps, method, &StepReport::method) > 0);
  CHECK(std::ranges::count(steps, "reference", &StepReport::method) == 0);
  check_against_reference(net);
}

// Calls `test(net, dtype)` with a fresh network for each seed, and each type in turn.
template <class Test>
void for_each_seed(uint32_t count, const Test& test) {
  for (uint32_t seed = 0; seed < cases(count); ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    test(net, kArithmeticTypes[seed % kArithmeticTypes.size()]);
  }
}

}  // namespace inlay::testing
