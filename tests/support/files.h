// Scratch files for tests.

#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace inlay::testing {

// A path in the directory that Bazel gives this test.
inline std::filesystem::path scratch_path(std::string_view name) {
  const char* directory = std::getenv("TEST_TMPDIR");
  return (directory != nullptr ? directory : std::filesystem::temp_directory_path()) / name;
}

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

inline void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

}  // namespace inlay::testing
