// Laying out a kernel's scratch. The regions that add up to its proposed size are the very ones
// that it uses when it runs.

#pragma once

#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

template <class T>
struct Region {
  int64_t offset = 0;

  T* in(std::byte* scratch) const { return reinterpret_cast<T*>(scratch + offset); }
};

class ScratchLayout {
 public:
  template <class T>
  Region<T> reserve(int64_t count) {
    const Region<T> region = {bytes_};
    bytes_ += round_up(count * static_cast<int64_t>(sizeof(T)), kAlignment);
    return region;
  }

  int64_t bytes() const { return bytes_; }

 private:
  int64_t bytes_ = 0;
};

}  // namespace inlay::ops::cpu
