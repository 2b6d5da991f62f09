// The layers that change the element type. inlay/layers.h has the common options.

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

// Between plain numbers. A float becomes an integer by rounding towards zero, and saturating.
struct Cast {
  std::string name{};
  DType to = DType::f32;
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// From floating point, or from another encoding. The layers after it compute in integers.
struct Quantize {
  std::string name{};
  std::optional<Encoding> encoding{};  // Required.
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

struct Dequantize {
  std::string name{};
  DType to = DType::f32;
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// The three ways in which a Requantize scales `s = sum + bias`. Each list has one entry, or one for
// each channel.

// `s * scale` in f32, with ties to even, plus the zero point.
struct FloatScale {
  std::vector<float> scales{};
};

// `s * multiplier * 2^(shift - 31)` by Rounding::fixed_point, plus the zero point.
struct FixedPoint {
  std::vector<int32_t> multipliers{};
  std::vector<int32_t> shifts = {0};
};

// `((s + offset) * multiplier) >> shift`, in 64 bits.
struct IntegerScale {
  int32_t offset = 0;
  std::vector<int32_t> multipliers{};
  std::vector<int32_t> shifts = {0};
};

// The output stage on its own: from i32 sums to u8, i8 or i16.
struct Requantize {
  std::string name{};
  std::variant<FloatScale, FixedPoint, IntegerScale> by{};
  std::vector<int32_t> bias{};
  std::optional<int64_t> axis{};                      // By default, the channels.
  int32_t low = std::numeric_limits<int32_t>::min();  // Bounds of the stored result.
  int32_t high = std::numeric_limits<int32_t>::max();
  std::optional<Encoding> encoding{};  // Required.
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
