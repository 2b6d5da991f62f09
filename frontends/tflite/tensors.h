// What a tensor of the file is, in the graph's terms.

#pragma once

#include "base/bytes.h"
#include "frontends/tflite/file.h"
#include "graph/constant.h"
#include "inlay/types.h"

namespace inlay::tflite {

// A size that the shape signature leaves open is unknown.
TensorType type_of(const schema::Tensor& tensor);

// `data` is the tensor's buffer. A sparse one is made dense.
graph::Constant constant_of(const schema::Tensor& tensor, const Bytes& data);

}  // namespace inlay::tflite
