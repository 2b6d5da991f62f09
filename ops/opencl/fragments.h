// The definitions that kernels/fragments.cl needs, for every kernel that multiplies matrices.

#pragma once

#include <cstdint>
#include <string_view>

#include "ops/opencl/builder.h"

namespace inlay::ops::opencl {

inline constexpr int64_t kFragment = 16;  // Its rows, and its columns.

// What does the multiplying.
enum class Unit : uint8_t {
  fma,
  mma,    // NVIDIA's tensor cores.
  split,  // The same, with three products for each of f32's.
  wgmma,  // Hopper's, fed by four warps at a time.
};

std::string_view name_of(Unit unit);

// The fastest that a single warp can use, and that is as accurate as was asked.
Unit usual_unit(const Target& target, DType factors);

// How many chunks of the depth it takes at a time.
inline int64_t bite_of(Unit unit) { return unit == Unit::fma ? 1 : 2; }

// SIZE_OF_LINES, in bytes.
int64_t bytes_of_lines(int64_t count, int64_t chunks);

// `input` is the type of the rows in the graph. For wgmma, a warp's sums have `columns` columns.
void add_fragments(Builder& builder, Unit unit, DType input, DType factors, int64_t columns = 0);

}  // namespace inlay::ops::opencl
