// Reading the members of a zip archive, which is what a .npz file is.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace inlay::zip {

// A plain file can stand as one too: stored, and with no checksum.
struct Member {
  std::string name;
  Bytes stored;
  uint64_t size = 0;  // Once inflated.
  bool deflated = false;
  std::optional<uint32_t> checksum;
};

// In the archive's order. It takes Zip64, and refuses encryption and any compression but deflate.
std::vector<Member> members_of(const Bytes& archive);

// Reads a member from front to back, and gives back the file's pages as it passes them.
class Reader {
 public:
  explicit Reader(Member member);

  // Throws unless there are `bytes` more.
  void expect(uint64_t bytes) const;

  // On reaching the end, it checks the checksum.
  void read(std::span<std::byte> into);

 private:
  struct EndInflating {
    void operator()(z_stream_s* stream) const;
  };

  void inflate_into(std::span<std::byte> into);

  Member member_;
  std::unique_ptr<z_stream_s, EndInflating> inflater_;
  uint64_t consumed_ = 0;  // Of the stored bytes.
  uint64_t produced_ = 0;
  uint32_t checksum_ = 0;
};

}  // namespace inlay::zip
