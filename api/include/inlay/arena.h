// Working memory that several sessions can share.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace inlay {

namespace runtime {
class SharedArena;
}

// The host memory for a run's inner tensors. It holds nothing from one run to the next, so sessions
// that run in turn, even of different models, need only one. A run that finds it in use throws.
// A handle: copies are the same arena. Thread-safe.
class Arena {
 public:
  static constexpr size_t kAlignment = 64;

  // Grows to the most that any of its sessions has needed.
  Arena();

  // The caller's memory, which must outlive the sessions, and have each plan's arena_bytes().
  explicit Arena(std::span<std::byte> memory);

  int64_t bytes() const;

 private:
  friend class Session;

  std::shared_ptr<runtime::SharedArena> shared_;
};

}  // namespace inlay
