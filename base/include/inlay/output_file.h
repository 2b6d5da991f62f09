// Writing a file so that a failure or a kill leaves the old one whole.

#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace inlay {

// Collects bytes in a temporary file beside `path`, which commit() then replaces in one step.
// Destroyed without a commit, it leaves no trace. A path that is a device or a pipe is written
// directly. Serves one thread at a time.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;  // Empty once committed, or when writing directly.
  int descriptor_ = -1;
};

}  // namespace inlay
