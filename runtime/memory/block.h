// Aligned, uninitialised memory for an arena or for packed weights.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace inlay::runtime {

// A large block comes straight from the system, on huge pages, and goes straight back to it.
class Block {
 public:
  Block() = default;
  explicit Block(int64_t bytes);  // Throws if the system has no more.
  Block(std::shared_ptr<std::byte> data, int64_t bytes) : data_(std::move(data)), size_(bytes) {}

  std::byte* data() const { return data_.get(); }
  std::span<std::byte> span() const { return {data(), size_}; }

 private:
  std::shared_ptr<std::byte> data_;
  size_t size_ = 0;
};

}  // namespace inlay::runtime
