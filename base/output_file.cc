#include "inlay/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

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
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (fs::exists(old)) path_ = fs::canonical(path);  // Replace a link's target, not the link.
    temporary_ = path_.parent_path() / fmt::format(".inlay-{:08x}.tmp", std::random_device()());
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  }
  if (descriptor_ < 0) fail_to_write(ErrorCode::invalid, path);
  if (fs::is_regular_file(old)) fchmod(descriptor_, static_cast<mode_t>(old.permissions()));
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(ErrorCode::system, path_);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail_to_write(ErrorCode::system, path_);
  }
  temporary_.clear();
}

}  // namespace inlay
