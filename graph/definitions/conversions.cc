// The operators that change how numbers are stored.

#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/operands.h"
#include "graph/encoding.h"

namespace inlay::graph {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
constexpr int64_t kLowest = std::numeric_limits<int32_t>::min();

// The shape of `x`, in the node's encoding.
TensorType newly_encoded(const Operands& in, const Operand& x) {
  const std::optional<Encoding>& encoding = in.encoding();
  if (!encoding) fail(ErrorCode::invalid, "it lacks an encoding for its result");
  if (encoding->dtype != DType::i16 && size_of(encoding->dtype) != 1) {
    unsupported("the result cannot be {}: only u8, i8 and i16 are supported", describe(*encoding));
  }
  return encoded_type(*encoding, x.shape());
}

// A constant with one element, or one for each index of `axis`.
void check_parameter(const Operand& parameter, const Operand& sums, int64_t axis) {
  if (!parameter) return;
  require(parameter.constant() != nullptr, "{} must be a constant", parameter.describe());
  if (parameter.constant()->count() != 1) {
    parameter.check_vector(sums.shape()[resolve_axis(axis, sums.rank())]);
  }
}

void check_integers(const Operand& parameter, int64_t lowest, int64_t highest) {
  if (!parameter) return;
  require(parameter.dtype() == DType::i32 || parameter.dtype() == DType::i64,
          "{} must be i32 or i64", parameter.describe());
  const std::string name = fmt::format("an element of {}", parameter.describe());
  for (const int64_t element : parameter.constant()->integers()) {
    check_range(name, element, lowest, highest);
  }
}

void check_scaling(Requantize::Kind kind, const Operand& multiplier, const Operand& shift) {
  switch (kind) {
    case Requantize::Kind::fixed_point:
      check_integers(multiplier, 0, kLargest);
      check_integers(shift, kLowest, 30);
      break;
    case Requantize::Kind::integer:  // These bounds keep the product within 64 bits.
      check_integers(multiplier, -kLargest, kLargest);
      check_integers(shift, 0, 63);
      break;
    case Requantize::Kind::floating:
      multiplier.check_f32();
      for (const float scale : multiplier.constant()->floats()) {
        require(std::isfinite(scale), "a multiplier is {}, but must be finite", scale);
      }
      require(!shift, "only the fixed_point and integer kinds take a shift");
  }
}

}  // namespace

TensorType Cast::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_dtype(to);
  return {to, x.shape()};
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Quantize::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  x.check_arithmetic();
  return newly_encoded(in, x);
}

TensorType Dequantize::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_dtype(to);
  require(x.quantized(), "{} has no scale and zero point; use a cast", x.describe());
  if (!is_float(to)) unsupported("the result cannot be {}: only f32 and f16 can", to_string(to));
  return {to, x.shape()};
}

TensorType Requantize::infer(const Operands& in) const {
  const auto [sums, bias, multiplier, shift] = in.named("sums", "bias?", "multiplier", "shift?");
  check_enum("kind", kind, Kind::integer);
  require(sums.dtype() == DType::i32, "{} must be i32, as from a quantised layer with no encoding",
          sums.describe());
  for (const Operand& parameter : {bias, multiplier, shift}) check_parameter(parameter, sums, axis);
  check_integers(bias, kLowest, kLargest);
  check_scaling(kind, multiplier, shift);
  check_range("offset", offset, kLowest, kLargest);
  require(offset == 0 || kind == Kind::integer,
          "only the integer kind takes an offset; the others add the encoding's zero point");
  require(low <= high, "low is {}, which is above high, {}", low, high);
  return newly_encoded(in, sums);
}

}  // namespace inlay::graph
