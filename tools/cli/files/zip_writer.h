// Writing a zip archive, uncompressed, as numpy.savez does.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "inlay/output_file.h"

namespace inlay::cli {

using ByteSink = std::function<void(std::span<const std::byte>)>;

// It always uses Zip64, so no size is a special case.
class ZipWriter {
 public:
  explicit ZipWriter(OutputFile& file) : file_(file) {}

  // `produce` is called twice, since a member's size and checksum go ahead of its bytes.
  void add(const std::string& name, const std::function<void(const ByteSink&)>& produce);

  void finish();

 private:
  void write(std::span<const std::byte> bytes);

  OutputFile& file_;
  uint64_t written_ = 0;
  uint64_t members_ = 0;
  std::string directory_;
};

}  // namespace inlay::cli
