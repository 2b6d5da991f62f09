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
  // Throws if the path cannot be written. Nothing is on disk until the first write, so a program
  // can check its paths first, and be interrupted in the long work that follows.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes);

  // Waits for the disk. Flush several files before committing any, and a full disk changes none.
  void flush();
  void commit();

 private:
  int descriptor();
  void discard();

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // Empty when writing directly.
  int descriptor_ = -1;
};

}  // namespace inlay
