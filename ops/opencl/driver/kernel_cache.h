// Compiled kernels on disk, one to a file.
//
// A file holds a checksum, the whole key and the binary. So one that is damaged, or whose name
// merely collides, is a miss. Files are replaced in one step, and processes may share a folder.

#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace inlay::ops::opencl {

// Never throws for the disk's sake: a cache that fails only costs time.
class KernelCache {
 public:
  // `folder` is OpenClOptions::kernel_cache.
  explicit KernelCache(const std::optional<std::string>& folder);

  const std::filesystem::path& folder() const { return folder_; }
  bool enabled() const { return !folder_.empty(); }

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& binary) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace inlay::ops::opencl
