// Reading a file from front to back, where running out of bytes is an error.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

namespace inlay::cli {

// Its errors leave naming the file to the caller.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  // Whether the unread bytes start with `signature`. Consumes nothing.
  bool starts_with(std::string_view signature);

  // Refuses the file as truncated unless `bytes` more are left.
  void expect(uint64_t bytes) const;

  void read(std::span<std::byte> bytes);
  std::string read(uint64_t bytes);
  std::string read_rest() { return read(size_ - position_); }

 private:
  std::ifstream stream_;
  uint64_t size_ = 0;
  uint64_t position_ = 0;
};

}  // namespace inlay::cli
