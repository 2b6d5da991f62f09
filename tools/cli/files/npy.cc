#include "tools/cli/files/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <vector>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

// Elements pass through a buffer of this many, so that converting needs no second tensor.
constexpr int64_t kChunkElements = 8192;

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

struct Header {
  DType dtype = DType::f32;
  bool big_endian = false;
  bool fortran_order = false;
  Sizes sizes;
};

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string read_dictionary(InputFile& file) {
  const std::string preamble = file.read(kNpySignature.size() + 2);
  const int version = static_cast<uint8_t>(preamble[kNpySignature.size()]);
  if (version < 1 || version > 3) refuse(".npy version {} is unknown; 1 to 3 are read", version);
  uint32_t length = 0;
  file.read(std::as_writable_bytes(std::span(&length, 1)).first(version == 1 ? 2 : 4));
  std::string dictionary = file.read(length);
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

// The dictionary's text from the value of `key` onwards.
std::string_view find_value(std::string_view dictionary, std::string_view key) {
  const std::string quoted = fmt::format("'{}'", key);
  const size_t start = dictionary.find(quoted);
  if (start == std::string_view::npos) refuse("the header is damaged: it has no {}", quoted);
  return skip(dictionary.substr(start + quoted.size()), ": ");
}

bool parse_bool(std::string_view text) {
  if (!text.starts_with("True") && !text.starts_with("False")) {
    refuse("the header is damaged: 'fortran_order' is neither True nor False");
  }
  return text.starts_with("True");
}

Sizes parse_tuple(std::string_view text) {
  Sizes sizes;
  text = skip(text, "( ");
  while (!text.starts_with(')')) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), sizes.emplace_back());
    if (error != std::errc()) refuse("the header is damaged: 'shape' is not a tuple of sizes");
    text = skip({end, text.end()}, "L, ");  // Python 2 wrote an L after each size.
  }
  return sizes;
}

Header read_header(InputFile& file, const TensorInfo& input) {
  const std::string dictionary = read_dictionary(file);
  const std::string_view described = find_value(dictionary, "descr");  // As in '<f4'.
  const std::string_view rest = skip(described, "'<>|=");
  const std::string_view code = rest.substr(0, rest.find('\''));

  const auto* stored = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  const bool known = stored != kTypeCodes.end();
  const DType wanted = input.type.dtype;
  if (!known ||
      (stored->dtype != wanted && (stored->dtype != DType::f64 || wanted != DType::f32))) {
    refuse("it holds {}, but input '{}' is {}; convert the array with astype()",
           known                        ? std::string(to_string(stored->dtype))
           : described.starts_with('[') ? "records"
                                        : fmt::format("NumPy's type '{}'", code),
           input.name, to_string(wanted));
  }
  return {.dtype = stored->dtype,
          .big_endian = described.starts_with("'>"),
          .fortran_order = parse_bool(find_value(dictionary, "fortran_order")),
          .sizes = parse_tuple(find_value(dictionary, "shape"))};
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

Tensor read_npy(InputFile& file, const TensorInfo& input) {
  const Header header = read_header(file, input);
  const int64_t count = element_count(header.sizes);
  const int64_t stored_size = size_of(header.dtype);
  file.expect(count * stored_size);

  Tensor tensor(input.type.dtype, header.sizes);
  std::byte* elements = tensor.elements<std::byte>().data();
  const int64_t size = size_of(tensor.dtype());
  FortranWalk walk(header.sizes);
  std::vector<std::byte> chunk;
  for (int64_t first = 0; first < count; first += kChunkElements) {
    const int64_t length = std::min(kChunkElements, count - first);
    chunk.resize(length * stored_size);
    file.read(chunk);
    if (header.big_endian) swap_byte_order(chunk, stored_size);
    if (header.dtype != tensor.dtype()) narrow_doubles(chunk);
    if (header.fortran_order) {
      for (int64_t i = 0; i < length; ++i) {
        std::copy_n(&chunk[i * size], size, elements + walk.next_offset() * size);
      }
    } else {
      std::copy_n(chunk.data(), length * size, elements + first * size);
    }
  }
  return tensor;
}

std::string npy_header(const TensorType& type) {
  const auto* stored = std::ranges::find(kTypeCodes, type.dtype, &TypeCode::dtype);
  if (stored == kTypeCodes.end()) refuse("NumPy has no type for {}", to_string(type.dtype));
  const Sizes sizes = to_sizes(type.shape);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  size_of(type.dtype) == 1 ? '|' : '<', stored->code, fmt::join(sizes, ", "),
                  sizes.size() == 1 ? "," : "");

  // Version 1.0, then the dictionary's length in two bytes.
  const std::string preamble = std::string(kNpySignature) + '\1' + '\0';
  const size_t used = preamble.size() + 2 + dictionary.size();
  dictionary.resize(dictionary.size() + kHeaderAlignment - used % kHeaderAlignment, ' ');
  dictionary.back() = '\n';
  const size_t length = dictionary.size();
  return preamble + static_cast<char>(length % 256) + static_cast<char>(length / 256) + dictionary;
}

}  // namespace inlay::cli
