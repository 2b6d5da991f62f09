// The .inlay file: a size-prefixed FlatBuffer, its CRC-32, and then the weights.

#include <zlib.h>

#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "base/arithmetic.h"
#include "base/fail.h"
#include "frontends/native/codec.h"
#include "frontends/native/native.h"
#include "schemas/model_generated.h"

namespace inlay::native {
namespace {

using Word = uint32_t;  // The size prefix and the checksum are each one.

// The size prefix, the root table's offset and the file identifier.
constexpr size_t kHeadBytes = 3 * sizeof(Word);

Word word_at(const Bytes& bytes, size_t offset) {
  Word word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

Word checksum(std::span<const uint8_t> bytes) {
  return static_cast<Word>(crc32_z(0, bytes.data(), bytes.size()));
}

size_t padded(size_t size) { return round_up(static_cast<int64_t>(size), kWeightAlignment); }

void write_padding_after(size_t size, OutputFile& file) {
  constexpr std::array<std::byte, kWeightAlignment> kZeros{};
  file.write(std::span(kZeros).first(padded(size) - size));
}

}  // namespace

bool is_inlay(const Bytes& bytes) {
  return bytes.size() >= kHeadBytes && schema::SizePrefixedModelBufferHasIdentifier(bytes.data());
}

graph::Graph read(const Bytes& bytes) {
  require(is_inlay(bytes), "not a .inlay file: the identifier '{}' is missing",
          schema::ModelIdentifier());
  const size_t buffer_size = sizeof(Word) + word_at(bytes, 0);
  const size_t weights_start = padded(buffer_size + sizeof(Word));
  require(weights_start <= bytes.size(),
          "the file is cut short: it has {} bytes, and its graph alone takes {}", bytes.size(),
          weights_start);

  // The copy is aligned, and cannot change once it is checked.
  const auto* begin = reinterpret_cast<const uint8_t*>(bytes.data());
  const std::vector<uint8_t> buffer(begin, begin + buffer_size);
  require(checksum(buffer) == word_at(bytes, buffer_size),
          "the file is damaged: its graph does not match its checksum; copy or convert it again");
  return decode(buffer, bytes.slice(weights_start, bytes.size() - weights_start));
}

void write(const graph::Graph& graph, OutputFile& file) {
  const auto [buffer, weights] = encode(graph, Weights::after_buffer);
  const std::span head(buffer.data(), buffer.size());
  const Word sum = checksum(head);
  file.write(std::as_bytes(head));
  file.write(std::as_bytes(std::span(&sum, 1)));
  write_padding_after(head.size() + sizeof sum, file);

  for (const Bytes& tensor : weights) {
    file.write(tensor.span());
    write_padding_after(tensor.size(), file);
    tensor.release_pages();
  }
}

}  // namespace inlay::native
