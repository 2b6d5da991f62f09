// Reading a file, or bytes that stand for one, through the C library, as the picture libraries do.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace inlay::cli {

// Its errors leave naming the file to the caller.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  // `contents` must outlive it.
  static InputFile in_memory(std::string_view contents);

  std::FILE* get() const { return file_.get(); }

  // Whether the file starts with `signature`. It is then at its start.
  bool starts_with(std::string_view signature);

  // Fewer, if the file ends first.
  std::string read(size_t bytes);
  std::string read_rest();

  void seek(int64_t offset, int origin);  // As fseek does.

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  explicit InputFile(std::FILE* opened);

  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace inlay::cli
