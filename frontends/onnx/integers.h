// ONNX's integer tensors as the graph's quantised ones.
//
// In ONNX a scale and a zero point belong to the operator that reads a tensor. In the graph they
// belong to the tensor. So the quantisation of an imported tensor is only a label: the tensor
// always holds the numbers that ONNX says it does, and a reader that wants another label gets one.

#pragma once

#include <vector>

#include "frontends/onnx/node.h"

namespace inlay::onnx {

inline bool is_byte(DType dtype) { return dtype == DType::u8 || dtype == DType::i8; }

// The same stored numbers, under this quantisation. That is free for a constant, for an input of
// the model and for a tensor that already has it. Any other tensor is copied.
ValueId labelled(Node& node, ValueId x, const Quantization& quantization);

// The operands with which `op` does to stored numbers what it does in ONNX. Throws if it would
// compute on the real numbers that they stand for.
std::vector<ValueId> as_stored_numbers(Node& node, const graph::Op& op,
                                       std::vector<ValueId> operands);

}  // namespace inlay::onnx
