// Weights from the caller's memory.

#pragma once

#include "graph/constant.h"
#include "inlay/weights.h"

namespace inlay::dsl {

inline graph::Constant to_constant(const Array& array) {
  return {array.dtype(), array.sizes(), Bytes::copy_of(array.bytes())};
}

}  // namespace inlay::dsl
