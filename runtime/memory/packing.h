// Places buffers in one arena so that no two that are alive together overlap. It sees only sizes
// and lifetimes: activations and scratch are all the same to it.
//
// A greedy pass comes first, and most often meets the lower bound. Otherwise an exact search goes
// on from there, for a counted amount of work. The result depends on nothing but the arguments.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/memory/lifetime.h"

namespace inlay::runtime {

// How long to search if the greedy pass falls short.
enum class Effort : uint8_t {
  greedy,    // Not at all. For comparing many candidate plans.
  brief,     // For some 15 ms, which is lost in the time that a model takes to load.
  thorough,  // For a few seconds.
};

struct PackOptions {
  Effort effort = Effort::brief;

  // Any placement within this will do. Without it, the smaller the better.
  std::optional<int64_t> capacity;
};

struct Placement {
  std::vector<int64_t> offsets;  // Sums of other buffers' sizes, so they share their alignment.
  int64_t bytes = 0;
  int64_t needed_bytes = 0;  // No placement takes less: the lower bound, or more if that is proved.
};

// The best placement that it finds, which is larger than the capacity if it finds none within it.
Placement pack(std::span<const Lifetime> buffers, const PackOptions& options = {});

// Deals the buffers, by index, into as few sets as it can that each pack into `capacity` bytes.
// A buffer that is larger than that has a set to itself.
std::vector<std::vector<size_t>> partition(std::span<const Lifetime> buffers, int64_t capacity);

}  // namespace inlay::runtime
