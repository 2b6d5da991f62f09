// One step of a fused epilogue. This is all that a kernel knows of elementwise operators.
//
// Between stages a value `v` is an f32. A quantised value is centred: it is the stored number less
// its zero point, which an f32 holds exactly. The one exception is an integer layer's result, which
// starts as an int32 sum, until a stage that takes sums has converted it.

#pragma once

#include <cstdint>
#include <vector>

#include "inlay/types.h"

namespace inlay::ops {

// How values are stored in a tensor.
struct Element {
  DType dtype = DType::f32;
  int32_t zero_point = 0;

  bool is_byte() const { return dtype == DType::u8 || dtype == DType::i8; }
  bool operator==(const Element&) const = default;
};

struct Stage {
  enum class Kind : uint8_t {
    clamp,       // min(max(v, low), high), which passes a NaN on
    prelu,       // slope * v where v is negative
    affine,      // slope * v + offset, rounded twice as the nodes would be
    hard_swish,  // v * clamp(v / 6 + 1 / 2, 0, 1)
    sigmoid,
    silu,
    tanh,
    sqrt,
    floor,
    gelu,
    gelu_tanh,
    erf,
    exp,
    log,
    softplus,
    elu,  // slope * (exp(v) - 1) where v is negative
    abs,
    square,
    round_to_f16,

    add,            // v + operand
    multiply,       // v * operand
    subtract,       // v - operand
    subtract_from,  // operand - v
    divide,         // v / operand
    divide_into,    // operand / v
    minimum,        // min(v, operand), which passes a NaN on
    maximum,        // max(v, operand), likewise
    weighted_add,   // slope * v + offset * operand, for bytes, where both products are exact

    rescale,   // clamp(round(slope * v), low, high), with ties to even
    quantize,  // the same, and a NaN gives 0
    lookup,    // table[v - low]

    // These take sums. ops/quantization.h defines them.
    add_to_sums,        // v + multiplier, and still a sum
    sums_to_float,      // v
    fixed_point_scale,  // clamp(Multiplier{multiplier, exponent}.apply(v), low, high)
    integer_scale,      // clamp((((v + addend) * multiplier) >> exponent) - zero_point, low, high)
  };

  Kind kind = Kind::clamp;
  float low = 0;
  float high = 0;

  // Each list that is in use has one entry, or one for each channel.
  std::vector<float> slope;
  std::vector<float> offset;
  std::vector<int32_t> multiplier;
  std::vector<int32_t> exponent;

  std::vector<float> table;
  int32_t addend = 0;
  int32_t zero_point = 0;

  int operand = -1;  // Which of the epilogue's tensors it reads, if any.
  Element element;   // Of the operand.
};

}  // namespace inlay::ops
