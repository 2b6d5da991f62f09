#include "tools/cli/files/input_file.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "tools/cli/files/errors.h"

namespace inlay::cli {

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) refuse("{}", error.message());
  stream_.open(path, std::ios::binary);
  if (!stream_) refuse("{}", std::generic_category().message(errno));
}

bool InputFile::starts_with(std::string_view signature) {
  const std::string start = read(std::min<uint64_t>(signature.size(), size_ - position_));
  position_ -= start.size();
  stream_.seekg(static_cast<std::streamoff>(position_));
  return start == signature;
}

std::string InputFile::read(uint64_t bytes) {
  std::string text(bytes, '\0');
  if (!stream_.read(text.data(), std::ssize(text))) {
    throw Error(ErrorCode::system, fmt::format("reading failed after {} bytes", position_));
  }
  position_ += bytes;
  return text;
}

}  // namespace inlay::cli
