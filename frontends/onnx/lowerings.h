// How each ONNX operator is spelled with those of graph/operators.h. There is a file for each
// family, which ends in its table. To import another operator, write a function and add a row.

#pragma once

#include <map>
#include <string_view>

#include "frontends/onnx/node.h"

namespace inlay::onnx {

using frontends::axis_range;

using Lowering = void (*)(Node&);
using Lowerings = std::map<std::string_view, Lowering>;  // By the operator's name in ONNX.

Lowerings arithmetic_lowerings();
Lowerings constant_lowerings();
Lowerings elementwise_lowerings();
Lowerings reshaping_lowerings();
Lowerings resizing_lowerings();
Lowerings selection_lowerings();
Lowerings window_lowerings();

}  // namespace inlay::onnx
