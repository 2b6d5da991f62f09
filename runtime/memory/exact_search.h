// Finds a placement within a given capacity, or proves that there is none. The problem is NP-hard,
// so the search may also run out of work. Work is counted, never timed: a problem gets the same
// answer on every machine.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/memory/lifetime.h"

namespace inlay::runtime {

struct SearchResult {
  enum class Verdict : uint8_t { fits, impossible, undecided };

  Verdict verdict = Verdict::undecided;
  std::vector<int64_t> offsets;  // If it fits.
  int64_t work = 0;              // What it used.
};

// A unit of work is one look at a buffer or a section, and takes a nanosecond or two.
SearchResult exact_search(std::span<const Lifetime> buffers, int64_t capacity, int64_t most_work);

}  // namespace inlay::runtime
