// All that packing knows of a buffer: its size, and when it is alive.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace inlay::runtime {

struct Lifetime {
  int64_t bytes = 0;
  int64_t first = 0;  // Steps, inclusive.
  int64_t last = 0;

  int64_t steps() const { return last - first + 1; }
  bool meets(const Lifetime& other) const { return first <= other.last && other.first <= last; }
};

// The bytes alive at each step, from 0 to the last that any buffer lives to.
std::vector<int64_t> live_bytes(std::span<const Lifetime> buffers);

// The same buffers on the shortest timeline on which the same pairs meet. Its steps are called
// sections. There are no more of them than buffers, however far apart the original steps are.
std::vector<Lifetime> in_sections(std::span<const Lifetime> buffers);

// The most bytes alive at one step. No placement needs less.
int64_t lower_bound(std::span<const Lifetime> buffers);

}  // namespace inlay::runtime
