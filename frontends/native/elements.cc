#include "frontends/native/elements.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "base/fail.h"

namespace inlay::native {
namespace {

static_assert(std::endian::native == std::endian::little, "weights are used as they are stored");

// Calls `work` with a value of the C++ type that holds `dtype`, if that is an integer.
void with_integer_type(DType dtype, const auto& work) {
  if (dtype == DType::i8) work(int8_t{});
  if (dtype == DType::u8 || dtype == DType::boolean) work(uint8_t{});
  if (dtype == DType::i16) work(int16_t{});
  if (dtype == DType::i32) work(int32_t{});
  if (dtype == DType::i64) work(int64_t{});
}

}  // namespace

std::optional<std::vector<float>> as_floats(const graph::Constant& constant) {
  if (constant.dtype() != DType::f32) return std::nullopt;
  std::vector<float> floats = constant.floats();
  if (std::ranges::any_of(floats, [](float x) { return std::isnan(x); })) return std::nullopt;
  return floats;
}

Bytes from_floats(const std::vector<float>& floats, DType dtype) {
  require(dtype == DType::f32, "'floats' cannot hold {}; use 'integers' or 'hex'",
          to_string(dtype));
  return Bytes::copy_of(std::as_bytes(std::span(floats)));
}

std::optional<std::vector<int64_t>> as_integers(const graph::Constant& constant) {
  std::optional<std::vector<int64_t>> integers;
  with_integer_type(constant.dtype(), [&]<class T>(T) {
    integers.emplace();
    for (int64_t i = 0; i < constant.count(); ++i) integers->push_back(constant.at<T>(i));
  });
  return integers;
}

Bytes from_integers(const std::vector<int64_t>& integers, DType dtype) {
  std::optional<Bytes> bytes;
  with_integer_type(dtype, [&]<class T>(T) {
    for (const int64_t integer : integers) {
      require(std::in_range<T>(integer), "{} does not fit in {}", integer, to_string(dtype));
    }
    const std::vector<T> elements(integers.begin(), integers.end());
    bytes = Bytes::copy_of(std::as_bytes(std::span(elements)));
  });
  require(bytes.has_value(), "'integers' cannot hold {}; use 'floats' or 'hex'", to_string(dtype));
  return *bytes;
}

std::string as_hex(const Bytes& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  digits.reserve(2 * bytes.size());
  for (const std::byte byte : bytes.span()) {
    digits += kDigits[std::to_integer<size_t>(byte) / 16];
    digits += kDigits[std::to_integer<size_t>(byte) % 16];
  }
  return digits;
}

Bytes from_hex(std::string_view digits) {
  require(digits.size() % 2 == 0, "'hex' has {} digits, but each byte takes two", digits.size());
  std::vector<std::byte> bytes(digits.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const std::string_view pair = digits.substr(2 * i, 2);
    const char* end = std::to_address(pair.end());
    uint8_t byte = 0;
    require(std::from_chars(std::to_address(pair.begin()), end, byte, 16).ptr == end,
            "'hex' has {:?} for byte {}, which is not two hexadecimal digits", pair, i);
    bytes[i] = std::byte{byte};
  }
  return Bytes(std::move(bytes));
}

}  // namespace inlay::native
