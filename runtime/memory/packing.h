// Places buffers in one arena so that no two that are alive together overlap. It sees only sizes
// and lifetimes: activations and scratch are all the same to it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace inlay::runtime {

struct Lifetime {
  int64_t bytes = 0;
  int64_t first = 0;  // Steps, inclusive.
  int64_t last = 0;
};

struct Placement {
  std::vector<int64_t> offsets;  // Sums of other buffers' sizes, so they share their alignment.
  int64_t bytes = 0;
};

// The most bytes alive at one step.
int64_t lower_bound(std::span<const Lifetime> buffers);

// Greedy and deterministic. It tries a few orders, and stops at one that meets the lower bound.
Placement pack(std::span<const Lifetime> buffers);

// Deals the buffers, by index, into as few sets as it can that each pack into `capacity` bytes.
// A buffer that is larger than that has a set to itself.
std::vector<std::vector<size_t>> partition(std::span<const Lifetime> buffers, int64_t capacity);

}  // namespace inlay::runtime
