// Read-only bytes with shared ownership: a mapped file, a block of the heap, or part of either.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace inlay {

// Cheap to copy, and thread-safe. The bytes may have any alignment.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::vector<std::byte> owned);

  static Bytes copy_of(std::span<const std::byte> bytes);

  // Maps a whole file. Pages are read when they are first touched.
  static Bytes map(const std::filesystem::path& path);

  std::span<const std::byte> span() const { return {data_.get(), size_}; }
  const std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }

  // Throws if the range does not lie inside.
  Bytes slice(uint64_t offset, uint64_t size) const;

  // Gives mapped pages back to the system. The bytes stay readable: they are paged in again.
  void release_pages() const;

 private:
  std::shared_ptr<const std::byte> data_;
  size_t size_ = 0;
};

}  // namespace inlay
