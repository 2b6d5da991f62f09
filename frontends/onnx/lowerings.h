// How each ONNX operator is spelled with those of graph/operators.h. There is a file for each
// family, which ends in its table. To import another operator, write a function and add a row.

#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "frontends/onnx/node.h"
#include "frontends/onnx/term.h"

namespace inlay::onnx {

using frontends::axis_range;

// The opsets whose definitions the lowerings follow.
inline constexpr int64_t kFirstOpset = 9;
inline constexpr int64_t kLastOpset = 29;

// ONNX Runtime's own operators. They have only ever had one opset.
inline constexpr std::string_view kMicrosoftDomain = "com.microsoft";

// Null if there is none.
Lowering find_lowering(std::string_view domain, std::string_view name);

using Lowerings = std::map<std::string_view, Lowering>;  // By the operator's name in ONNX.

// By domain. ONNX's own is "".
const std::map<std::string_view, Lowerings>& all_lowerings();

Lowerings arithmetic_lowerings();
Lowerings attention_lowerings();
Lowerings constant_lowerings();
Lowerings control_lowerings();
Lowerings einsum_lowerings();
Lowerings elementwise_lowerings();
Lowerings indexing_lowerings();
Lowerings logic_lowerings();
Lowerings microsoft_lowerings();
Lowerings normalization_lowerings();
Lowerings quantized_lowerings();
Lowerings recurrent_lowerings();
Lowerings reduction_lowerings();
Lowerings reshaping_lowerings();
Lowerings resizing_lowerings();
Lowerings selection_lowerings();
Lowerings window_lowerings();

}  // namespace inlay::onnx
