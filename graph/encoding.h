// Small facts about how numbers are stored, and the way from one encoding to another.

#pragma once

#include <cstdint>
#include <string>

#include "graph/graph.h"
#include "inlay/types.h"

namespace inlay::graph {

// Whether arithmetic takes it as floating point.
inline bool is_float(DType dtype) { return dtype == DType::f32 || dtype == DType::f16; }

// Both are inclusive.
struct StoredRange {
  int32_t low;
  int32_t high;
};

// Of an integer type, as far as 32 bits go. Throws for the others, which cannot be quantised.
StoredRange stored_range(DType dtype);

// The stored number for a real zero, in a type that is plain or quantised per tensor.
int32_t zero_point_of(const TensorType& type);

TensorType encoded_type(const Encoding& encoding, Shape shape);

// For messages: "i8 with scale 0.5 and zero point -3".
std::string describe(const Encoding& encoding);

// `x` if it has that encoding, and otherwise the output of a new Quantize node called `name`.
// This is how the operands of a Concat are brought to agree.
ValueId in_encoding(Graph& graph, ValueId x, const Encoding& encoding, std::string name);

}  // namespace inlay::graph
