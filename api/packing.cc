#include "inlay/packing.h"

#include <string>
#include <utility>

#include "base/fail.h"
#include "runtime/memory/packing.h"

namespace inlay {
namespace {

// The search adds a size to an offset, and that must not overflow.
constexpr int64_t kMostBytes = int64_t{1} << 61;

[[noreturn]] void refuse_capacity(int64_t capacity, int64_t alive, const runtime::Placement& best) {
  const std::string remedy = fmt::format("the smallest packing found takes {}", best.bytes);
  if (alive > capacity) {
    fail(ErrorCode::over_budget, "the buffers cannot fit in {} bytes, as {} are alive at once; {}",
         capacity, alive, remedy);
  }
  if (best.needed_bytes > capacity) {
    fail(ErrorCode::over_budget,
         "the buffers cannot fit in {} bytes: only {} are alive at once, but the search has ruled "
         "out every placement; {}",
         capacity, alive, remedy);
  }
  fail(ErrorCode::over_budget,
       "the search gave up on fitting the buffers in {} bytes, though that may be possible, as "
       "only {} are alive at once; {}",
       capacity, alive, remedy);
}

}  // namespace

void PackingProblem::add(const Buffer& buffer) {
  require(buffer.size >= 0, "size is {}, and must not be negative", buffer.size);
  require(buffer.lower >= 0, "lower is {}, and must not be negative", buffer.lower);
  require(buffer.lower < buffer.upper,
          "upper is {}, and must be above lower, {}: it is the first time at which the buffer is "
          "free again",
          buffer.upper, buffer.lower);
  require(buffer.size <= kMostBytes - total_size_, "the sizes add up to more than {}", kMostBytes);
  buffers_.push_back(buffer);
  total_size_ += buffer.size;
}

Packing PackingProblem::solve(std::optional<int64_t> capacity) const {
  std::vector<runtime::Lifetime> lifetimes;
  lifetimes.reserve(buffers_.size());
  for (const Buffer& b : buffers_) lifetimes.push_back({b.size, b.lower, b.upper - 1});

  const int64_t alive = runtime::lower_bound(lifetimes);
  runtime::Placement best = runtime::pack(lifetimes, {runtime::Effort::thorough, capacity});
  if (capacity && best.bytes > *capacity) refuse_capacity(*capacity, alive, best);
  return {.offsets = std::move(best.offsets),
          .arena_bytes = best.bytes,
          .lower_bound_bytes = alive,
          .optimal = best.bytes == best.needed_bytes};
}

}  // namespace inlay
