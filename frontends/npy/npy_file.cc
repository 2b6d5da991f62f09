#include "inlay/npy_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/fail.h"

namespace inlay {
namespace {

static_assert(std::endian::native == std::endian::little);

// Elements pass through a buffer of this many, so that converting needs no second tensor.
constexpr int64_t kChunkElements = 65536;

// NumPy pads the header so that the elements start at a multiple of this.
constexpr size_t kHeaderAlignment = 64;

struct TypeCode {
  DType dtype;
  std::string_view code;  // A kind and a size in bytes.
};

constexpr auto kTypeCodes = std::to_array<TypeCode>({{DType::f32, "f4"},
                                                     {DType::f16, "f2"},
                                                     {DType::f64, "f8"},
                                                     {DType::i8, "i1"},
                                                     {DType::u8, "u1"},
                                                     {DType::i16, "i2"},
                                                     {DType::i32, "i4"},
                                                     {DType::i64, "i8"},
                                                     {DType::boolean, "b1"}});

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// The next `size` bytes at `offset`, which moves past them.
Bytes take(const Bytes& file, uint64_t& offset, uint64_t size) {
  require(offset + size <= file.size(), "the file is truncated: it has {} bytes, and needs {}",
          file.size(), offset + size);
  return file.slice(std::exchange(offset, offset + size), size);
}

std::string text_of(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string take_dictionary(const Bytes& file, uint64_t& offset) {
  const std::string preamble = text_of(take(file, offset, NpyFile::kSignature.size() + 2));
  require(preamble.starts_with(NpyFile::kSignature), "this is not a .npy file");
  const int version = static_cast<uint8_t>(preamble[NpyFile::kSignature.size()]);
  require(version >= 1 && version <= 3, ".npy version {} is unknown; 1 to 3 are read", version);
  const Bytes field = take(file, offset, version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  std::string dictionary = text_of(take(file, offset, length));
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

// The dictionary's text from the value of `key` onwards.
std::string_view find_value(std::string_view dictionary, std::string_view key) {
  const std::string quoted = fmt::format("'{}'", key);
  const size_t start = dictionary.find(quoted);
  require(start != std::string_view::npos, "the header is damaged: it has no {}", quoted);
  return skip(dictionary.substr(start + quoted.size()), ": ");
}

bool parse_bool(std::string_view text) {
  require(text.starts_with("True") || text.starts_with("False"),
          "the header is damaged: 'fortran_order' is neither True nor False");
  return text.starts_with("True");
}

Sizes parse_tuple(std::string_view text) {
  Sizes sizes;
  text = skip(text, "( ");
  while (!text.starts_with(')')) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), sizes.emplace_back());
    require(error == std::errc(), "the header is damaged: 'shape' is not a tuple of sizes");
    text = skip({end, text.end()}, "L, ");  // Python 2 wrote an L after each size.
  }
  return sizes;
}

// Visits the elements of a row-major tensor in Fortran's order, the first axis fastest.
class FortranWalk {
 public:
  explicit FortranWalk(const Sizes& sizes) : axes_(sizes.size()) {
    int64_t stride = 1;
    for (size_t axis = sizes.size(); axis-- > 0; stride *= sizes[axis]) {
      axes_[axis] = {.size = sizes[axis], .stride = stride};
    }
  }

  int64_t next_offset() {
    const int64_t current = offset_;
    for (Axis& axis : axes_) {
      offset_ += axis.stride;
      if (++axis.index < axis.size) break;
      offset_ -= axis.size * axis.stride;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    int64_t size = 0;
    int64_t stride = 0;
    int64_t index = 0;
  };

  std::vector<Axis> axes_;
  int64_t offset_ = 0;
};

void swap_byte_order(std::span<std::byte> elements, size_t element_size) {
  for (size_t i = 0; i < elements.size(); i += element_size) {
    std::ranges::reverse(elements.subspan(i, element_size));
  }
}

// Rounds doubles to floats, which end up in the first half of the same bytes.
void narrow_doubles(std::span<std::byte> elements) {
  for (size_t i = 0; i < elements.size() / sizeof(double); ++i) {
    double wide = 0;
    std::memcpy(&wide, &elements[i * sizeof wide], sizeof wide);
    const auto narrow = static_cast<float>(wide);
    std::memcpy(&elements[i * sizeof narrow], &narrow, sizeof narrow);
  }
}

}  // namespace

NpyFile::NpyFile(std::filesystem::path path) : path_(std::move(path)) {
  const Bytes file = Bytes::map(path_);
  in_context(path_.string(), [&] {
    parse(take_dictionary(file, offset_));
    uint64_t end = offset_;
    take(file, end, element_count(sizes_) * size_of(dtype_));
  });
}

void NpyFile::parse(std::string_view dictionary) {
  const std::string_view described = find_value(dictionary, "descr");  // As in '<f4'.
  require(!described.starts_with('['), "it holds records, not numbers");
  const std::string_view rest = skip(described, "'<>|=");
  const std::string_view code = rest.substr(0, rest.find('\''));
  const auto* stored = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  require(stored != kTypeCodes.end(),
          "it holds NumPy's type '{}', which Inlay lacks; convert the array with astype()", code);
  dtype_ = stored->dtype;
  big_endian_ = described.starts_with("'>");
  fortran_order_ = parse_bool(find_value(dictionary, "fortran_order"));
  sizes_ = parse_tuple(find_value(dictionary, "shape"));
}

void NpyFile::read(OutputView into) const {
  require(readable_as(into.dtype) && into.count == element_count(sizes_),
          "{}: it holds {} {}, which cannot be read into {} elements of {}", path_.string(),
          to_string(dtype_), to_string(sizes_), into.count, to_string(into.dtype));
  const Bytes file = Bytes::map(path_);
  auto* elements = static_cast<std::byte*>(into.data);
  const int64_t stored_size = size_of(dtype_);
  const int64_t size = size_of(into.dtype);
  FortranWalk walk(sizes_);
  std::vector<std::byte> chunk;
  for (int64_t first = 0; first < into.count; first += kChunkElements) {
    const int64_t length = std::min(kChunkElements, into.count - first);
    const Bytes stored = file.slice(offset_ + first * stored_size, length * stored_size);
    chunk.assign(stored.data(), stored.data() + stored.size());
    stored.release_pages();
    if (big_endian_) swap_byte_order(chunk, stored_size);
    if (dtype_ != into.dtype) narrow_doubles(chunk);
    if (fortran_order_) {
      for (int64_t i = 0; i < length; ++i) {
        std::copy_n(&chunk[i * size], size, elements + walk.next_offset() * size);
      }
    } else {
      std::copy_n(chunk.data(), length * size, elements + first * size);
    }
  }
}

std::string NpyFile::header(const TensorType& type) {
  const auto* stored = std::ranges::find(kTypeCodes, type.dtype, &TypeCode::dtype);
  require(stored != kTypeCodes.end(), "NumPy has no type for {}", to_string(type.dtype));
  const Sizes sizes = to_sizes(type.shape);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  size_of(type.dtype) == 1 ? '|' : '<', stored->code, fmt::join(sizes, ", "),
                  sizes.size() == 1 ? "," : "");

  // Version 1.0, then the dictionary's length in two bytes.
  const std::string preamble = std::string(kSignature) + '\1' + '\0';
  const size_t used = preamble.size() + 2 + dictionary.size();
  dictionary.resize(dictionary.size() + kHeaderAlignment - used % kHeaderAlignment, ' ');
  dictionary.back() = '\n';
  const size_t length = dictionary.size();
  return preamble + static_cast<char>(length % 256) + static_cast<char>(length / 256) + dictionary;
}

}  // namespace inlay
