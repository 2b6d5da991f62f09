#include "base/bytes.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace inlay {
namespace {

// A page fault also maps its neighbours within an aligned block of up to this size.
constexpr uintptr_t kFaultAroundBytes = 64 << 10;

[[noreturn]] void fail_to_read(ErrorCode code, const std::filesystem::path& path) {
  const std::error_code error(errno, std::generic_category());
  fail(code, "cannot read {}: {}", path.string(), error.message());
}

struct Unmap {
  std::byte* begin;
  size_t size;
  void operator()(const std::byte* /*data*/) const { munmap(begin, size); }
};

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

Bytes::Bytes(std::vector<std::byte> owned) : size_(owned.size()) {
  const auto owner = std::make_shared<const std::vector<std::byte>>(std::move(owned));
  data_ = {owner, owner->data()};
}

Bytes Bytes::copy_of(std::span<const std::byte> bytes) {
  return Bytes(std::vector<std::byte>(bytes.begin(), bytes.end()));
}

Bytes Bytes::map(const std::filesystem::path& path) {
  Bytes bytes;
  std::error_code error;
  bytes.size_ = std::filesystem::file_size(path, error);
  require(error != std::errc::not_supported,
          "cannot read {}: it is a pipe or a device; save its contents to a file", path.string());
  require(!error, "cannot read {}: {}", path.string(), error.message());
  if (bytes.size_ == 0) return bytes;

  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail_to_read(ErrorCode::invalid, path);
  void* address = mmap(nullptr, bytes.size_, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (address == MAP_FAILED) fail_to_read(ErrorCode::system, path);
  auto* begin = static_cast<std::byte*>(address);
  bytes.data_.reset(begin, Unmap{begin, bytes.size_});
  return bytes;
}

Bytes Bytes::slice(uint64_t offset, uint64_t size) const {
  require(offset <= size_ && size <= size_ - offset,
          "{} bytes at offset {} lie past the end of the data, which has {}", size, offset, size_);
  Bytes part;
  part.data_ = {data_, data() + offset};
  part.size_ = size;
  return part;
}

void Bytes::release_pages() const {
  const Unmap* mapping = std::get_deleter<Unmap>(data_);
  if (mapping == nullptr) return;
  const size_t offset = data() - mapping->begin;
  const size_t before = reinterpret_cast<uintptr_t>(data()) % kFaultAroundBytes;
  const size_t first = offset - std::min(offset, before);
  const size_t last = std::min(offset + size_ + kFaultAroundBytes, mapping->size);
  madvise(mapping->begin + first, last - first, MADV_DONTNEED);
}

}  // namespace inlay
