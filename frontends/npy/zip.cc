#include "frontends/npy/zip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/fail.h"

namespace inlay::zip {
namespace {

constexpr std::string_view kEndSignature = "PK\5\6";
constexpr uint64_t kLocatorSignature = 0x07064b50;
constexpr uint64_t kLocatorBytes = 20;
constexpr uint64_t kEntrySignature = 0x02014b50;
constexpr uint64_t kZip64Tag = 1;
constexpr uint64_t kInZip64 = UINT32_MAX;  // In a field, it says that the number is elsewhere.
constexpr uint64_t kEncryptedFlag = 1;

// Deflate can do no better, so a member that claims more is damaged.
constexpr uint64_t kBestRatio = 1032;

// The little-endian fields of a record, one after the other.
class Fields {
 public:
  Fields(const Bytes& bytes, uint64_t offset) : bytes_(bytes), offset_(offset) {}

  bool at_end() const { return offset_ >= bytes_.size(); }

  Bytes take(uint64_t size) { return bytes_.slice(std::exchange(offset_, offset_ + size), size); }

  Fields& skip(uint64_t size) {
    take(size);
    return *this;
  }

  uint64_t number(size_t size) {
    uint64_t number = 0;
    std::memcpy(&number, take(size).data(), size);
    return number;
  }

 private:
  const Bytes& bytes_;
  uint64_t offset_;
};

std::string_view text_of(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The last record says where the list of members is, or follows the Zip64 record that does.
Bytes find_directory(const Bytes& archive) {
  constexpr size_t kLongestEnd = 22 + UINT16_MAX;  // With a comment.
  const size_t tail = archive.size() - std::min(archive.size(), kLongestEnd);
  const size_t found = text_of(archive).substr(tail).rfind(kEndSignature);
  require(found != std::string_view::npos, "it has no list of members");
  const uint64_t end = tail + found;

  const auto slice_at = [&](uint64_t position, size_t width) {
    Fields fields(archive, position);
    const uint64_t size = fields.number(width);
    return archive.slice(fields.number(width), size);
  };
  Fields locator(archive, end - std::min(end, kLocatorBytes));
  if (locator.number(4) != kLocatorSignature) return slice_at(end + 12, 4);
  return slice_at(locator.skip(4).number(8) + 40, 8);
}

Bytes find_zip64(const Bytes& extras) {
  for (Fields fields(extras, 0); !fields.at_end();) {
    const uint64_t tag = fields.number(2);
    Bytes contents = fields.take(fields.number(2));
    if (tag == kZip64Tag) return contents;
  }
  return {};
}

// The member's own header repeats most of its entry.
Bytes contents_at(const Bytes& archive, uint64_t offset, uint64_t size) {
  Fields header(archive, offset);
  const uint64_t name_size = header.skip(26).number(2);
  const uint64_t extras_size = header.number(2);
  return header.skip(name_size + extras_size).take(size);
}

Member read_entry(Fields& entry, const Bytes& archive) {
  require(entry.number(4) == kEntrySignature, "its list of members is garbled");
  const uint64_t flags = entry.skip(4).number(2);  // After two versions.
  const uint64_t method = entry.number(2);
  const uint64_t checksum = entry.skip(4).number(4);  // After the time and date.
  uint64_t stored_size = entry.number(4);
  uint64_t size = entry.number(4);
  const uint64_t name_size = entry.number(2);
  const uint64_t extras_size = entry.number(2);
  const uint64_t comment_size = entry.number(2);
  uint64_t offset = entry.skip(8).number(4);  // After the disk and the attributes.
  std::string name(text_of(entry.take(name_size)));
  const Bytes zip64 = find_zip64(entry.take(extras_size));
  entry.skip(comment_size);

  Fields wide(zip64, 0);
  for (uint64_t* number : {&size, &stored_size, &offset}) {
    if (*number == kInZip64) *number = wide.number(8);
  }
  const bool deflated = method == Z_DEFLATED;
  require((flags & kEncryptedFlag) == 0 && (deflated || method == 0),
          "'{}' is encrypted, or compressed in a way that NumPy does not write", name);
  require(deflated ? size / kBestRatio <= stored_size : size == stored_size,
          "'{}' claims {} bytes, but stores {}", name, size, stored_size);
  return {std::move(name), contents_at(archive, offset, stored_size), size, deflated, checksum};
}

}  // namespace

std::vector<Member> members_of(const Bytes& archive) {
  return in_context("the archive is cut short or unreadable", [&] {
    const Bytes directory = find_directory(archive);
    std::vector<Member> members;
    for (Fields entry(directory, 0); !entry.at_end();)
      members.push_back(read_entry(entry, archive));
    return members;
  });
}

void Reader::EndInflating::operator()(z_stream* stream) const {
  inflateEnd(stream);
  delete stream;
}

Reader::Reader(Member member) : member_(std::move(member)) {
  if (!member_.deflated) return;
  inflater_.reset(new z_stream{});
  // A negative window means that there is no zlib header.
  if (inflateInit2(inflater_.get(), -MAX_WBITS) != Z_OK) fail(ErrorCode::system, "out of memory");
}

void Reader::expect(uint64_t bytes) const {
  require(bytes <= member_.size - produced_, "the file is truncated: it has {} bytes, and needs {}",
          member_.size, produced_ + bytes);
}

void Reader::read(std::span<std::byte> into) {
  expect(into.size());
  const uint64_t start = consumed_;
  if (inflater_) {
    inflate_into(into);
  } else {
    std::copy_n(member_.stored.data() + start, into.size(), into.data());
    consumed_ += into.size();
  }
  member_.stored.slice(start, consumed_ - start).release_pages();
  produced_ += into.size();

  if (!member_.checksum || into.empty()) return;
  checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(into.data()), into.size());
  require(produced_ < member_.size || checksum_ == member_.checksum,
          "the file is damaged: it does not match its checksum");
}

void Reader::inflate_into(std::span<std::byte> into) {
  const auto at_most_32_bits = [](uint64_t size) { return std::min<uint64_t>(size, UINT32_MAX); };
  while (!into.empty()) {
    const std::span<const std::byte> from = member_.stored.span().subspan(consumed_);
    inflater_->next_in = reinterpret_cast<const Bytef*>(from.data());
    inflater_->avail_in = at_most_32_bits(from.size());
    inflater_->next_out = reinterpret_cast<Bytef*>(into.data());
    inflater_->avail_out = at_most_32_bits(into.size());
    const int status = inflate(inflater_.get(), Z_NO_FLUSH);
    consumed_ += reinterpret_cast<const std::byte*>(inflater_->next_in) - from.data();
    into = into.subspan(reinterpret_cast<std::byte*>(inflater_->next_out) - into.data());
    require(status == Z_OK || (status == Z_STREAM_END && into.empty()),
            "the file is damaged: its compressed data cannot be read");
  }
}

}  // namespace inlay::zip
