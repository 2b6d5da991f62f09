// One run of one kernel, as plain data. A method makes it while planning, when the tensors have no
// strides, addresses or storage types yet. source.h completes it once they do.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "ops/view.h"

namespace inlay::ops::opencl {

// A kernel has at least these axes, innermost first, which are those of an image.
inline constexpr size_t kChannel = 0;
inline constexpr size_t kColumn = 1;
inline constexpr size_t kRow = 2;
inline constexpr size_t kImage = 3;
inline constexpr size_t kLeastRank = 4;

struct Launch {
  // A size or a constant. It is an argument of the kernel, unless the launch is specialised.
  struct Number {
    std::string name;
    std::variant<int64_t, float> value;
  };

  struct Tensor {
    enum class Role : uint8_t { input, output, weights };

    std::string name;
    Role role = Role::input;
    size_t index = 0;  // Into Proposal::inputs or Proposal::weights.

    // For each of the kernel's axes, the tensor's own, or -1 where it is broadcast.
    Sizes axes;

    View packed;  // Of weights, which have their form from the start.
  };

  std::string kernel;  // The function, and the file in kernels/.
  std::string definitions;
  std::vector<Number> numbers;
  std::vector<Tensor> tensors;
  int64_t groups = 1;
  int64_t threads = 1;  // In a group.

  // Whether the numbers are compiled in. That is faster, but each shape needs a compilation.
  bool specialized = false;
};

}  // namespace inlay::ops::opencl
