#include "inlay/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace inlay {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(ErrorCode code, const fs::path& path) {
  const std::error_code error(errno, std::generic_category());
  fail(code, "cannot write {}: {}", path.string(), error.message());
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code missing;
  const fs::file_status old = fs::status(path, missing);
  if (fs::is_regular_file(old)) path_ = fs::canonical(path);  // A link's target, not the link.
  if (fs::is_regular_file(old) || !fs::exists(old)) {
    temporary_ = path_.parent_path() / fmt::format(".inlay-{:08x}.tmp", std::random_device()());
  }
  descriptor();
  if (!temporary_.empty()) discard();
}

OutputFile::~OutputFile() { discard(); }

int OutputFile::descriptor() {
  if (descriptor_ >= 0) return descriptor_;
  descriptor_ = temporary_.empty() ? open(path_.c_str(), O_WRONLY | O_CLOEXEC)
                                   : open(temporary_.c_str(),
                                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ < 0) fail_to_write(ErrorCode::invalid, path_);
  struct stat old = {};
  if (!temporary_.empty() && stat(path_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode);
  return descriptor_;
}

void OutputFile::discard() {
  if (descriptor_ < 0) return;
  close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(ErrorCode::system, path_);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void OutputFile::flush() {
  if (!temporary_.empty() && fsync(descriptor()) != 0) fail_to_write(ErrorCode::system, path_);
}

void OutputFile::commit() {
  flush();
  if (!temporary_.empty() && rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail_to_write(ErrorCode::system, path_);
  }
  temporary_.clear();
}

}  // namespace inlay
