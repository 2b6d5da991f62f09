#include "tools/cli/files/input_file.h"

#include <cerrno>
#include <system_error>
#include <tuple>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

std::FILE* open_regular(const std::filesystem::path& path) {
  std::error_code error;
  std::ignore = std::filesystem::file_size(path, error);  // It fails for a folder or a pipe.
  if (error) refuse("{}", error.message());
  return std::fopen(path.c_str(), "rbe");
}

}  // namespace

InputFile::InputFile(std::FILE* opened) : file_(opened) {
  if (!file_) refuse("{}", std::generic_category().message(errno));
}

InputFile::InputFile(const std::filesystem::path& path) : InputFile(open_regular(path)) {}

InputFile InputFile::in_memory(std::string_view contents) {
  return InputFile(fmemopen(const_cast<char*>(contents.data()), contents.size(), "rb"));
}

bool InputFile::starts_with(std::string_view signature) {
  seek(0, SEEK_SET);
  const std::string start = read(signature.size());
  seek(0, SEEK_SET);
  return start == signature;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it moves the position.
std::string InputFile::read(size_t bytes) {
  std::string text(bytes, '\0');
  text.resize(std::fread(text.data(), 1, bytes, get()));
  if (std::ferror(get()) != 0) {
    throw Error(ErrorCode::system, std::generic_category().message(errno));
  }
  return text;
}

std::string InputFile::read_rest() {
  std::string text;
  while (std::feof(get()) == 0) text += read(BUFSIZ);
  return text;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it moves the position.
void InputFile::seek(int64_t offset, int origin) {
  if (fseeko(get(), offset, origin) != 0) refuse("the file is truncated");
}

}  // namespace inlay::cli
