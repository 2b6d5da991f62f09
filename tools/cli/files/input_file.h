// Reading a file from front to back.

#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace inlay::cli {

// Its errors leave naming the file to the caller.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  // Whether the unread bytes start with `signature`. Consumes nothing.
  bool starts_with(std::string_view signature);

  std::string read_rest() { return read(size_ - position_); }

 private:
  std::string read(uint64_t bytes);

  std::ifstream stream_;
  uint64_t size_ = 0;
  uint64_t position_ = 0;
};

}  // namespace inlay::cli
