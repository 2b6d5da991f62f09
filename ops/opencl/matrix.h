// A layer's weights as kernels/gemm.cl reads them: group by group, a line of factors for each
// column, and tables with each column's constants.

#pragma once

#include <cstdint>

#include "ops/filter.h"
#include "ops/opencl/builder.h"

namespace inlay::ops::opencl {

struct MatrixFormat {
  DType factors;     // f32, f16 or i8. Unsigned weights are lowered by 128, as is their zero point.
  int64_t channels;  // In a group, for each phase.
  int64_t depth;     // Of a line. What the filter does not fill holds a real zero.
};

void add_matrix(Builder& builder, Filter filter, const MatrixFormat& format);

}  // namespace inlay::ops::opencl
