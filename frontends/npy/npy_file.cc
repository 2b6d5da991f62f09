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
#include "frontends/npy/zip.h"

namespace inlay {
namespace {

static_assert(std::endian::native == std::endian::little);

// Elements pass through a buffer of this many, so that converting needs no second tensor.
constexpr int64_t kChunkElements = 65536;

// NumPy pads the header so that the elements start at a multiple of this.
constexpr size_t kHeaderAlignment = 64;

constexpr std::string_view kExtension = ".npy";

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

zip::Member find_array(const Bytes& file, const std::optional<std::string>& array) {
  if (!array) return {.stored = file, .size = file.size()};
  for (zip::Member& member : zip::members_of(file)) {
    if (member.name == *array + std::string(kExtension)) return std::move(member);
  }
  fail(ErrorCode::invalid, "there is no such array");
}

std::string take_text(zip::Reader& reader, uint64_t size) {
  reader.expect(size);
  std::string text(size, '\0');
  reader.read(std::as_writable_bytes(std::span(text)));
  return text;
}

std::string take_dictionary(zip::Reader& reader) {
  const std::string preamble = take_text(reader, NpyFile::kSignature.size() + 2);
  require(preamble.starts_with(NpyFile::kSignature), "this is not a .npy file");
  const int version = static_cast<uint8_t>(preamble[NpyFile::kSignature.size()]);
  require(version >= 1 && version <= 3, ".npy version {} is unknown; 1 to 3 are read", version);
  const std::string field = take_text(reader, version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  std::string dictionary = take_text(reader, length);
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

// Gives the row-major offsets of an array's elements, in the order that the file has them.
class Walk {
 public:
  Walk(const Sizes& sizes, bool fortran_order) {
    int64_t stride = 1;
    for (size_t axis = sizes.size(); axis-- > 0; stride *= sizes[axis]) {
      axes_.push_back({.size = sizes[axis], .stride = stride});
    }
    if (fortran_order) std::ranges::reverse(axes_);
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

  std::vector<Axis> axes_;  // The fastest first.
  int64_t offset_ = 0;
};

void swap_byte_order(std::span<std::byte> elements, size_t element_size) {
  for (size_t i = 0; i < elements.size(); i += element_size) {
    std::ranges::reverse(elements.subspan(i, element_size));
  }
}

template <class T>
double load_as(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

}  // namespace

NpyFile::NpyFile(std::filesystem::path path, std::optional<std::string> array)
    : path_(std::move(path)), array_(std::move(array)) {
  const Bytes file = Bytes::map(path_);
  in_context(name(), [&] {
    zip::Reader reader(find_array(file, array_));
    parse(take_dictionary(reader));
    reader.expect(element_count(sizes_) * size_of(dtype_));
  });
}

std::vector<std::string> NpyFile::arrays_in(const std::filesystem::path& path) {
  const Bytes file = Bytes::map(path);
  std::vector<std::string> names;
  for (const zip::Member& member :
       in_context(path.string(), [&] { return zip::members_of(file); })) {
    if (!member.name.ends_with(kExtension)) continue;
    names.push_back(member.name.substr(0, member.name.size() - kExtension.size()));
  }
  return names;
}

std::string NpyFile::name() const {
  return array_ ? fmt::format("{}, array '{}'", path_.string(), *array_) : path_.string();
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

void NpyFile::read_chunks(const std::function<void(std::span<const std::byte>)>& take) const {
  const Bytes file = Bytes::map(path_);
  in_context(name(), [&] {
    zip::Reader reader(find_array(file, array_));
    take_dictionary(reader);
    std::vector<std::byte> chunk;
    for (int64_t left = element_count(sizes_); left > 0; left -= kChunkElements) {
      chunk.resize(std::min(left, kChunkElements) * size_of(dtype_));
      reader.read(chunk);
      if (big_endian_) swap_byte_order(chunk, size_of(dtype_));
      take(chunk);
    }
  });
}

void NpyFile::read(OutputView into) const {
  require(readable_as(into.dtype) && into.count == element_count(sizes_),
          "{}: it holds {} {}, which cannot be read into {} elements of {}", name(),
          to_string(dtype_), to_string(sizes_), into.count, to_string(into.dtype));
  auto* elements = static_cast<std::byte*>(into.data);
  if (into.dtype != dtype_) {
    read_floats([&](int64_t index, double value) {
      static_cast<float*>(into.data)[index] = static_cast<float>(value);
    });
  } else if (fortran_order_) {
    const int64_t size = size_of(dtype_);
    Walk walk(sizes_, fortran_order_);
    read_chunks([&](std::span<const std::byte> chunk) {
      for (size_t i = 0; i < chunk.size(); i += size) {
        std::copy_n(&chunk[i], size, elements + walk.next_offset() * size);
      }
    });
  } else {
    read_chunks([&](std::span<const std::byte> chunk) {
      elements = std::ranges::copy(chunk, elements).out;
    });
  }
}

void NpyFile::read_floats(const std::function<void(int64_t index, double value)>& take) const {
  require(dtype_ == DType::f16 || dtype_ == DType::f32 || dtype_ == DType::f64,
          "{}: it holds {}, not floats", name(), to_string(dtype_));
  const auto load = dtype_ == DType::f16   ? load_as<_Float16>
                    : dtype_ == DType::f32 ? load_as<float>
                                           : load_as<double>;
  const int64_t size = size_of(dtype_);
  Walk walk(sizes_, fortran_order_);
  read_chunks([&](std::span<const std::byte> chunk) {
    for (size_t i = 0; i < chunk.size(); i += size) take(walk.next_offset(), load(&chunk[i]));
  });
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
