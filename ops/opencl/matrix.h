// A layer's weights as the kernels read them, and tables with each column's constants.

#pragma once

#include <cstdint>

#include "ops/filter.h"
#include "ops/opencl/builder.h"
#include "ops/opencl/fragments.h"

namespace inlay::ops::opencl {

struct MatrixFormat {
  DType factors;     // A float, or i8. Unsigned weights are lowered by 128, as is their zero point.
  int64_t channels;  // In a group, for each phase.
  int64_t depth;     // Of a line. What the filter does not fill holds a real zero.
};

// For kernels/gemm.cl: group by group, a line of factors for each column.
void add_matrix(Builder& builder, Filter filter, const MatrixFormat& format);

// The depth is the window's rows, each with `places_across` taps of `tap_depth` channels. What the
// filter does not fill holds zero.
struct FragmentFormat {
  DType factors;  // f16 or bf16.
  Unit unit;
  int64_t fragments;
  int64_t bites;
  int64_t tap_depth;
  int64_t taps_across;
  int64_t places_across;
};

// For kernels/block_product.cl: each fragment of columns in turn, a bite at a time.
void add_fragment_matrix(Builder& builder, const Filter& filter, const FragmentFormat& format);

// As f32, with the channels along C and a tap at each X.
void add_depthwise_weights(Builder& builder, const Filter& filter);

}  // namespace inlay::ops::opencl
