// The operators that compute new numbers without regard to spatial axes.

#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;

// (a [..., m, k], b [..., k, n], bias?, scale?). Leading axes broadcast; channels are columns.
struct MatMul {
  bool transpose_b = false;  // b is [..., n, k].

  static constexpr std::string_view kName = "matmul";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("transpose_b", self.transpose_b); }
};

// (x, scale, bias, mean, variance), along axis 1.
struct BatchNorm {
  float epsilon = 1e-5F;

  static constexpr std::string_view kName = "batch_norm";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("epsilon", self.epsilon); }
};

// (x, scale?, bias?), in floating point. Gives `(x - mean) / sqrt(variance + epsilon) * scale +
// bias` with the statistics taken over `axes`. Scale and bias broadcast to x's shape, and may be
// f32. Layer, instance and group normalisation differ only in their axes.
struct Normalize {
  Sizes axes;
  float epsilon = 1e-5F;
  bool centre = true;  // Otherwise the mean is taken to be 0, as in RMS normalisation.

  static constexpr std::string_view kName = "normalize";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("axes", self.axes);
    field("epsilon", self.epsilon);
    field("centre", self.centre);
  }
};

// (x). Global pooling is a reduction over the spatial axes. Plain f64, i32 and i64 are reduced too,
// and so are booleans by `max` and `min`. `min` and `product` have no quantised form.
struct Reduce {
  enum class Kind : uint8_t { mean, sum, max, min, product };

  Kind kind = Kind::mean;
  Sizes axes;
  bool keep_axes = true;

  static constexpr std::string_view kName = "reduce";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("axes", self.axes);
    field("keep_axes", self.keep_axes);
  }
};

// (x), which may be f64 too.
struct Unary {
  enum class Kind : uint8_t {
    relu,
    leaky_relu,    // alpha * x where x is negative.
    hard_sigmoid,  // clamp(alpha * x + beta, 0, 1).
    hard_swish,    // x * clamp(x / 6 + 1 / 2, 0, 1).
    sigmoid,
    silu,  // x * sigmoid(x).
    tanh,
    sqrt,
    floor,
    gelu,       // x * (1 + erf(x / sqrt(2))) / 2.
    gelu_tanh,  // x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2.
    erf,
    exp,
    log,
    softplus,  // log(1 + exp(x)).
    elu,       // alpha * (exp(x) - 1) where x is negative.
    abs,
    sign,
    ceil,
    round,  // Ties go to even.
    sin,
    cos,
    tan,
    asin,
    acos,
    atan,
    sinh,
    cosh,
    asinh,
    acosh,
    atanh,
  };

  Kind kind = Kind::relu;
  float alpha = 0;
  float beta = 0;

  static constexpr std::string_view kName = "unary";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("alpha", self.alpha);
    field("beta", self.beta);
  }
};

// (x). Gives min(max(x, low), high), and passes a NaN on.
struct Clamp {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  static constexpr std::string_view kName = "clamp";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("low", self.low);
    field("high", self.high);
  }
};

// (a, b), which broadcast against each other as in NumPy. They may be plain f64, i32 or i64 too.
// Integers divide towards zero, and have no `prelu` or `power`.
struct Binary {
  enum class Kind : uint8_t {
    add,
    subtract,
    multiply,
    divide,
    prelu,
    power,
    minimum,    // Passes a NaN on. Of booleans, it is their `and`.
    maximum,    // Passes a NaN on. Of booleans, it is their `or`.
    remainder,  // Has the sign of a, as in C.
    modulo,     // Has the sign of b, as in Python.
  };

  Kind kind = Kind::add;

  bool has_quantized_form() const { return kind <= Kind::multiply || kind == Kind::prelu; }

  static constexpr std::string_view kName = "binary";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("kind", self.kind); }
};

// (a, b), of any one type, which broadcast. Gives booleans. A NaN is only ever `not_equal`.
struct Compare {
  enum class Kind : uint8_t { equal, not_equal, less, less_equal };

  Kind kind = Kind::equal;

  static constexpr std::string_view kName = "compare";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("kind", self.kind); }
};

// (x)
struct Softmax {
  int64_t axis = -1;

  static constexpr std::string_view kName = "softmax";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

}  // namespace inlay::graph
