#include "tools/cli/files/zip_writer.h"

#include <zlib.h>

namespace inlay::cli {
namespace {

constexpr uint16_t kVersion = 45;  // The first with Zip64.
constexpr uint16_t kUtf8Flag = 1 << 11;
constexpr uint16_t kStored = 0;
constexpr uint32_t kStartOf1980 = 0x21 << 16;  // So that equal results make equal files.
constexpr uint16_t kZip64Tag = 1;
constexpr uint32_t kInZip64 = UINT32_MAX;  // In a field, it says that the number is elsewhere.

// Each number takes the size of its type.
template <class... Numbers>
std::string fields(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

std::string zip64_extra(const std::string& numbers) {
  return fields(kZip64Tag, static_cast<uint16_t>(numbers.size())) + numbers;
}

}  // namespace

void ZipWriter::write(std::span<const std::byte> bytes) {
  file_.write(bytes);
  written_ += bytes.size();
}

void ZipWriter::add(const std::string& name, const std::function<void(const ByteSink&)>& produce) {
  uint64_t size = 0;
  uint32_t checksum = 0;
  produce([&](std::span<const std::byte> bytes) {
    size += bytes.size();
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  });

  // A member's header and its entry in the directory have these in common.
  const auto describe = [&](const std::string& extra) {
    return fields(kVersion, kUtf8Flag, kStored, kStartOf1980, checksum, kInZip64, kInZip64,
                  static_cast<uint16_t>(name.size()), static_cast<uint16_t>(extra.size()));
  };
  const std::string sizes = zip64_extra(fields(size, size));
  const std::string place = zip64_extra(fields(size, size, written_));
  const std::string no_comment_disk_or_attributes(10, '\0');
  directory_ += "PK\1\2" + fields(kVersion) + describe(place) + no_comment_disk_or_attributes +
                fields(kInZip64) + name + place;
  ++members_;

  const std::string header = "PK\3\4" + describe(sizes) + name + sizes;
  write(std::as_bytes(std::span(header)));
  produce([&](std::span<const std::byte> bytes) { write(bytes); });
}

void ZipWriter::finish() {
  constexpr uint32_t kDisk = 0;
  const uint64_t size = directory_.size();
  const std::string totals =
      fields(kVersion, kVersion, kDisk, kDisk, members_, members_, size, written_);
  const std::string end64 = "PK\6\6" + fields(uint64_t{totals.size()}) + totals;
  const std::string locator = "PK\6\7" + fields(kDisk, written_ + size, /*disks=*/uint32_t{1});
  const std::string end =
      "PK\5\6" + fields(kDisk, kInZip64, kInZip64, kInZip64, /*comment=*/uint16_t{0});
  const std::string tail = directory_ + end64 + locator + end;
  write(std::as_bytes(std::span(tail)));
}

}  // namespace inlay::cli
