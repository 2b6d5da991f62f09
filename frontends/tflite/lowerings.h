// How each TFLite operator is spelled with those of graph/operators.h. There is a file for each
// family, which ends in its table. To import another operator, write a function and add a row.

#pragma once

#include <map>
#include <string_view>

#include "frontends/tflite/node.h"

namespace inlay::tflite {

using Lowering = void (*)(Node&);

// By the operator's name, as in "CONV_2D" or "custom Convolution2DTransposeBias".
using Lowerings = std::map<std::string_view, Lowering>;

Lowerings arithmetic_lowerings();
Lowerings elementwise_lowerings();
Lowerings landmark_lowerings();
Lowerings reshaping_lowerings();
Lowerings resizing_lowerings();
Lowerings selection_lowerings();
Lowerings window_lowerings();

// What the layers with weights share.

// `weights` as a layer on `x` takes them. A float layer may have them stored in f16 or quantised.
ValueId weights_for(Node& node, ValueId x, ValueId weights);

// Refuses sums of any type but i32. An option that is not set reads as FLOAT32.
void check_sum_type(Node& node, schema::ElementType quantized_bias_type);

}  // namespace inlay::tflite
