// Writes the OpenCL C for a launch: its definitions, and then its file from kernels/.
//
//   Index, Count            a signed and an unsigned integer that hold every position and offset
//   PARAMETERS, ARGUMENTS   the kernel's parameter list, and the same names for passing them on
//
// and for each tensor t:
//
//   t_buffer, t_start       its memory, and its first byte there
//   t_TYPE, t_BYTES         how an element is stored
//   t_OFFSET(place)         in elements; t_stride0 is the stride of the innermost axis
//   t_RUN                   how many elements along that axis are always adjacent and aligned

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ops/opencl/launch.h"

namespace inlay::ops::opencl {

// A launch's tensor as the planner has placed it.
struct Placed {
  View view;
  size_t buffer = 0;  // Tensors in one cl_mem have one number. They count up from 0.
  int64_t start = 0;  // In bytes.
};

// The kernel takes each cl_mem once, and then `numbers`.
struct Source {
  std::string text;
  std::vector<std::variant<int32_t, int64_t, float>> numbers;
};

// `tensors` are as in the launch.
Source source_of(const Launch& launch, std::span<const Placed> tensors);

}  // namespace inlay::ops::opencl
