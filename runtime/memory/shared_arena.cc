#include "runtime/memory/shared_arena.h"

#include "base/fail.h"
#include "ops/method.h"

namespace inlay::runtime {

SharedArena::SharedArena(std::span<std::byte> memory)
    : grows_(false), data_(memory.data()), bytes_(std::ssize(memory)) {
  const uintptr_t excess = reinterpret_cast<uintptr_t>(data_) % ops::kAlignment;
  require(excess == 0, "an arena must be aligned to {} bytes, but this one starts {} past that",
          ops::kAlignment, excess);
}

SharedArena::Turn SharedArena::take(int64_t bytes) {
  require(!taken_.exchange(true),
          "the arena is in use by another run; sessions that share one must run in turn");
  Turn turn(this);
  if (bytes > bytes_) grow(bytes);
  return turn;
}

void SharedArena::grow(int64_t bytes) {
  require(grows_, "the plan needs an arena of {} bytes, but this one has {}; see Plan::arena_bytes",
          bytes, this->bytes());
  // The old block goes first, so that the two are never held at once.
  bytes_ = 0;
  owned_ = {};
  owned_ = Block(bytes);
  data_ = owned_.data();
  bytes_ = bytes;
}

}  // namespace inlay::runtime
