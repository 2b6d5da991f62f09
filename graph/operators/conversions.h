// The operators that change how numbers are stored.

#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;

// (x). A float becomes an integer by rounding towards zero and saturating, and a NaN becomes 0.
// An integer that is narrowed wraps around. Of a quantised x, it takes the stored numbers.
struct Cast {
  DType to = DType::f32;

  static constexpr std::string_view kName = "cast";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("to", self.to); }
};

// (x), in floating point or quantised. Gives the same real numbers in the node's encoding.
struct Quantize {
  static constexpr std::string_view kName = "quantize";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

// (x), quantised per tensor or per channel, of any integer type. Gives its real numbers.
struct Dequantize {
  DType to = DType::f32;

  static constexpr std::string_view kName = "dequantize";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("to", self.to); }
};

// (sums, bias?, multiplier, shift?). The output stage on its own: from i32 to the node's encoding,
// in u8, i8 or i16. The operands after the first are constants, with one element or one for each
// index of `axis`. With s = sums + bias, and before the clamp:
struct Requantize {
  enum class Kind : uint8_t {
    fixed_point,  // s * multiplier * 2^(shift - 31) by the fixed-point rule, plus the zero point.
    floating,     // s * multiplier, which is f32, by the floating rule, plus the zero point.
    integer,      // ((s + offset) * multiplier) >> shift, in 64 bits.
  };

  Kind kind = Kind::fixed_point;
  int64_t axis = 1;
  int64_t offset = 0;
  int64_t low = std::numeric_limits<int32_t>::min();  // The output type's range applies too.
  int64_t high = std::numeric_limits<int32_t>::max();

  static constexpr std::string_view kName = "requantize";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("axis", self.axis);
    field("offset", self.offset);
    field("low", self.low);
    field("high", self.high);
  }
};

}  // namespace inlay::graph
