// The operator set. It is small on purpose: importers lower the formats' many spellings onto it.
//
// An operator is a struct of attributes, with one output and three members:
//   kName   its name in plans, messages and `--method`;
//   infer   its definition, which checks attributes and operands and returns the output's type;
//   fields  its attributes by name, which is all that the .inlay reader and writer know of it.
// An operand marked `?` may be absent. A negative axis counts from the end, and an empty list of
// axes means none. The definitions are in definitions/. What an operator computes is spelled out by
// its kernel in ops/reference.
//
// Arithmetic is on f32; on f16, which is computed in f32 and rounded when stored; or on u8 and i8
// that are quantised per tensor. A quantised result has the node's encoding, or else the first
// operand's. Operators that only move elements take any type, and keep its quantisation.

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <variant>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;  // What `infer` sees of a node's inputs.

// How a kernel slides over the one or two spatial axes. An empty list means the default throughout.
struct Window {
  // `same_*` work the pads out from the sizes. Upper puts the odd unit at the end, lower first.
  enum class Padding : uint8_t { given, same_upper, same_lower };

  Sizes strides;
  Sizes dilations;
  Sizes pads_begin;
  Sizes pads_end;
  Padding padding = Padding::given;
  Layout layout = Layout::nchw;  // Of the input and the output. Weights do not depend on it.

  // Where the channel axis, and the first spatial one, are among a tensor's axes.
  size_t channel_axis(size_t rank) const { return layout == Layout::nchw ? 1 : rank - 1; }
  size_t first_spatial_axis() const { return layout == Layout::nchw ? 2 : 1; }

  static void fields(auto& self, auto&& field) {
    field("strides", self.strides);
    field("dilations", self.dilations);
    field("pads_begin", self.pads_begin);
    field("pads_end", self.pads_end);
    field("padding", self.padding);
    field("layout", self.layout);
  }
};

// The operands of Conv, Deconv and MatMul. Each gives `scale * sum + bias`, where scale and bias
// have an element for each output channel. The scale is multiplied in when weights are packed, so
// folding a batch norm never copies them. With f16, bias and scale may be f32.
//
// With a quantised input, the weights are quantised too, per tensor or per output channel; the bias
// is i32, in units of the input's scale times the weights'; and there is no scale. A node without
// an encoding gives the plain i32 sums, for a Requantize to take.
enum LinearOperand : uint8_t { kInput, kWeights, kBias, kScale };

// (x, weights [out, in / groups, k...], bias?, scale?)
struct Conv {
  Window window;
  int64_t groups = 1;

  static constexpr std::string_view kName = "conv";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    Window::fields(self.window, field);
    field("groups", self.groups);
  }
};

// (x, weights [in, out / groups, k...], bias?, scale?). Pads crop; a negative one extends.
struct Deconv {
  Window window;
  int64_t groups = 1;
  Sizes output_padding;
  Sizes output_sizes;  // Of the spatial axes. If given, the pads follow from them.

  static constexpr std::string_view kName = "deconv";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    Window::fields(self.window, field);
    field("groups", self.groups);
    field("output_padding", self.output_padding);
    field("output_sizes", self.output_sizes);
  }
};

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

// (x). Padding never wins a maximum. Of no elements, the maximum is -infinity and the average 0.
struct Pool {
  enum class Kind : uint8_t { max, average };

  Kind kind = Kind::max;
  Sizes kernel;
  Window window;
  bool ceil_mode = false;
  bool count_padding = false;  // Whether padding counts towards an average's divisor.

  static constexpr std::string_view kName = "pool";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("kernel", self.kernel);
    Window::fields(self.window, field);
    field("ceil_mode", self.ceil_mode);
    field("count_padding", self.count_padding);
  }
};

// (x). Global pooling is a reduction over the spatial axes.
struct Reduce {
  enum class Kind : uint8_t { mean, sum, max };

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

// (x, scales?, sizes?), with exactly one of the two, and an entry in it for each axis.
struct Resize {
  enum class Mode : uint8_t { nearest, linear };
  enum class Coordinates : uint8_t {
    half_pixel,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    asymmetric_f32,  // Times a step that is rounded to f32, as in TFLite and PyTorch.
  };
  enum class Rounding : uint8_t { half_down, half_up, floor, ceil };  // For `nearest`.

  Mode mode = Mode::nearest;
  Coordinates coordinates = Coordinates::half_pixel;
  Rounding rounding = Rounding::half_down;

  static constexpr std::string_view kName = "resize";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("mode", self.mode);
    field("coordinates", self.coordinates);
    field("rounding", self.rounding);
  }
};

// (x)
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

// (a, b), which broadcast against each other as in NumPy. Integers divide towards zero.
struct Binary {
  enum class Kind : uint8_t { add, subtract, multiply, divide, prelu };

  Kind kind = Kind::add;

  static constexpr std::string_view kName = "binary";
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

// (x...), all of one type and quantisation.
struct Concat {
  int64_t axis = 1;

  static constexpr std::string_view kName = "concat";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

// (x, pads, value?). `pads` has every axis's leading pad, then every axis's trailing one.
// The value has x's element type; without one, it is a real zero.
// A negative pad crops, before the others are filled.
struct Pad {
  enum class Mode : uint8_t { constant, reflect, edge };

  Mode mode = Mode::constant;

  static constexpr std::string_view kName = "pad";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("mode", self.mode); }
};

// (x, shape). One entry may be -1, for what is left. A 0 copies x's size unless `literal_zero`.
struct Reshape {
  bool literal_zero = false;

  static constexpr std::string_view kName = "reshape";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("literal_zero", self.literal_zero); }
};

// (x). A matrix whose rows run over the axes before `axis`.
struct Flatten {
  int64_t axis = 1;

  static constexpr std::string_view kName = "flatten";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

// (x). Removes axes of size 1.
struct Squeeze {
  Sizes axes;

  static constexpr std::string_view kName = "squeeze";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axes", self.axes); }
};

// (x). Inserts axes of size 1, which `axes` numbers as in the output.
struct Unsqueeze {
  Sizes axes;

  static constexpr std::string_view kName = "unsqueeze";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axes", self.axes); }
};

// (x). Output axis i is x's axis `axes[i]`.
struct Transpose {
  Sizes axes;

  static constexpr std::string_view kName = "transpose";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axes", self.axes); }
};

// (x, starts, ends, axes?, steps?), with Python's rules for negative and out-of-range bounds.
struct Slice {
  static constexpr std::string_view kName = "slice";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

// (x, indices)
struct Gather {
  int64_t axis = 0;

  static constexpr std::string_view kName = "gather";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

// (x). Its sizes, as i64.
struct ShapeOf {
  static constexpr std::string_view kName = "shape_of";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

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

// (x). Zero-insertion upsampling: input i goes to output `i * stride + pad_begin`, and all else is
// a real zero. The window's pads are the border, and it has no dilation or padding rule.
struct InsertZeros {
  Window window;

  static constexpr std::string_view kName = "insert_zeros";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { Window::fields(self.window, field); }
};

using Op =
    std::variant<Conv, Deconv, MatMul, BatchNorm, Pool, Reduce, Resize, Unary, Clamp, Binary,
                 Softmax, Concat, Pad, Reshape, Flatten, Squeeze, Unsqueeze, Transpose, Slice,
                 Gather, ShapeOf, Cast, Quantize, Dequantize, Requantize, InsertZeros>;

// `kName`, or the kind where there is one: "conv", "relu", "add", "max_pool", "reduce_mean".
std::string_view name_of(const Op& op);

template <class... Operators>
bool is_any_of(const Op& op) {
  return (std::holds_alternative<Operators>(op) || ...);
}

// Whether each output element depends only on the elements at its place: Unary, Clamp, Binary
// and the changes of type, which are Cast, Quantize, Dequantize and Requantize.
bool is_elementwise(const Op& op);

// Whether the output has the first operand's elements, in order, under another shape.
template <class T>
concept Reshaping = std::same_as<T, Reshape> || std::same_as<T, Flatten> ||
                    std::same_as<T, Squeeze> || std::same_as<T, Unsqueeze>;
bool is_reshaping(const Op& op);

// Null unless the operator is a Conv, a Deconv, a Pool or an InsertZeros.
const Window* window_of(const Op& op);
Window* window_of(Op& op);

// The position that `axis` means among `rank` axes. Throws if there is none.
int64_t resolve_axis(int64_t axis, size_t rank);

}  // namespace inlay::graph
