#include "runtime/memory/block.h"

#include <sys/mman.h>

#include <new>

#include "base/fail.h"
#include "ops/method.h"

namespace inlay::runtime {
namespace {

// Huge pages spare a first run most of its page faults, and every run its TLB misses.
constexpr size_t kHugePage = 2 << 20;

std::shared_ptr<std::byte> from_heap(size_t size) {
  constexpr std::align_val_t kAligned{ops::kAlignment};
  return {new (kAligned, std::nothrow) std::byte[size],
          [](std::byte* data) { operator delete[](data, kAligned); }};
}

std::shared_ptr<std::byte> from_system(size_t size) {
  const size_t mapped = size + kHugePage;  // Room to align. What is left over is never touched.
  void* mapping = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  void* data = mapping;
  size_t room = mapped;
  std::align(kHugePage, size, data, room);
  madvise(data, size, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(data), [=](std::byte* /*data*/) { munmap(mapping, mapped); }};
}

}  // namespace

Block::Block(int64_t bytes) : size_(bytes) {
  data_ = size_ < kHugePage ? from_heap(size_) : from_system(size_);
  if (!data_) fail(ErrorCode::system, "out of memory: cannot allocate {} bytes", bytes);
}

}  // namespace inlay::runtime
