// The operator set. It is small on purpose: importers lower the formats' many spellings onto it.
//
// An operator is a struct of attributes, with one output and three members:
//   kName   its name in plans, messages and `--method`;
//   infer   its definition, which checks attributes and operands and returns the output's type;
//   fields  its attributes by name, which is all that the .inlay reader and writer know of it.
// An operand marked `?` may be absent. A negative axis counts from the end, and an empty list of
// axes means none. The structs are in operators/ and the definitions in definitions/, by family.
// What an operator computes is spelled out by its kernel in ops/reference.
//
// Arithmetic is on f32; on f16, which is computed in f32 and rounded when stored; or on u8 and i8
// that are quantised per tensor. A quantised result has the node's encoding, or else the first
// operand's. Operators that only move elements take any type, and keep its quantisation.

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

#include "graph/operators/arithmetic.h"
#include "graph/operators/conversions.h"
#include "graph/operators/movement.h"
#include "graph/operators/reshaping.h"
#include "graph/operators/sequences.h"
#include "graph/operators/spatial.h"
#include "inlay/types.h"

namespace inlay::graph {

// The operands of Conv, Deconv and MatMul. Each gives `scale * sum + bias`, where scale and bias
// have an element for each output channel. The scale is multiplied in when weights are packed, so
// folding a batch norm never copies them. With f16, bias and scale may be f32.
//
// With a quantised input, the weights are quantised too, per tensor or per output channel; the bias
// is i32, in units of the input's scale times the weights'; and there is no scale. A node without
// an encoding gives the plain i32 sums, for a Requantize to take.
enum LinearOperand : uint8_t { kInput, kWeights, kBias, kScale };

using Op = std::variant<Conv, Deconv, MatMul, BatchNorm, Pool, Reduce, Resize, Unary, Clamp, Binary,
                        Softmax, Concat, Pad, Reshape, Flatten, Squeeze, Unsqueeze, Transpose,
                        Slice, Gather, ShapeOf, Cast, Quantize, Dequantize, Requantize, InsertZeros,
                        Normalize, Attention, Recurrent, RunningSum, TopIndices, Iota, Compare,
                        Select, Choose, Expand, Lookup, Scatter, GridSample>;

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
