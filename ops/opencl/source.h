// Writes the OpenCL C for one launch, or for a resident kernel of many.
//
// A program is kernels/program.cl, then its parts, then a kernel that calls them. A part is its
// definitions and then its file. Afterwards its macros are undefined, and the names that it
// declares get a suffix, so that parts know nothing of each other. All see:
//
//   Index, Count            a signed and an unsigned integer that hold every position and offset
//   NVIDIA, RESIDENT        whether the program may use PTX, and is a resident kernel
//   BANDED                  whether it is given a Band, and covers only that
//   THREADS                 in a work-group of the part's launch
//   PARAMETERS, ARGUMENTS   the part's parameter list, and the same names for passing them on
//
// and for each of their tensors t:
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

inline constexpr const char* kKernelName = "run";

// A launch's tensor as the planner has placed it.
struct Placed {
  View view;
  size_t buffer = 0;  // Tensors in one cl_mem have one number. They count up from 0.
  int64_t start = 0;  // In bytes.
  int64_t shift = 0;  // From one launch to the next, the start may move by multiples of this.
};

// The kernel takes each cl_mem once, then `numbers` and then, if it is banded, a Band.
struct Source {
  std::string text;
  std::vector<std::variant<int32_t, int64_t, float>> numbers;
  std::vector<size_t> starts;  // For each tensor, which number is its start, if that can move.
};

// `tensors` are those of all the launch's parts, in order.
Source source_of(const Launch& launch, std::span<const Placed> tensors, bool banded);

// As in kernels/program.cl.
struct Band {
  // Of these outputs.
  static Band of(const Coverage& coverage, int64_t image, Range rows, Range columns);

  int64_t groups(const Coverage& coverage) const;

  int64_t image;
  int64_t top, left, height, width;                      // The window's positions.
  int64_t kept_top, kept_left, kept_height, kept_width;  // The outputs.
};

// A launch within a resident kernel.
struct Resident {
  // Where one of the launch's buffers lies in one of the kernel's.
  struct Stretch {
    size_t buffer = 0;
    int64_t start = 0;
  };

  const Launch* launch;
  std::vector<Placed> tensors;
  std::vector<Stretch> buffers;

  int64_t step = 0;   // Both count up from 0.
  int64_t phase = 0;  // A launch starts when those of all earlier phases have finished.
};

// A resident kernel takes each cl_mem once, then its state, and then the number of its run, from 1.
// The state starts as zeros, and has one of these for each step.
struct alignas(128) ResidentState {
  uint32_t arrivals;
  int64_t nanoseconds;  // If it is `timed`, when the step ended, by a clock that may stand still.
};

std::string resident_source_of(std::span<const Resident> launches, bool timed);

}  // namespace inlay::ops::opencl
