// Host memory that runs take turns with, whatever their programs.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/memory/block.h"

namespace inlay::runtime {

// Thread-safe. It never waits: whoever finds it taken gets an error.
class SharedArena {
 public:
  struct GiveBack {
    void operator()(SharedArena* arena) const { arena->taken_ = false; }
  };
  using Turn = std::unique_ptr<SharedArena, GiveBack>;

  SharedArena() = default;                            // Grows as needed.
  explicit SharedArena(std::span<std::byte> memory);  // Stays as it is.

  int64_t bytes() const { return bytes_; }

  // Reserves at least `bytes` for as long as the result lives. Allocates only to grow.
  Turn take(int64_t bytes);

  // During a turn.
  std::span<std::byte> memory() const { return {data_, static_cast<size_t>(bytes())}; }

 private:
  void grow(int64_t bytes);

  bool grows_ = true;
  Block owned_;
  std::byte* data_ = nullptr;
  std::atomic<int64_t> bytes_ = 0;
  std::atomic<bool> taken_ = false;
};

}  // namespace inlay::runtime
