// One run of one kernel, as plain data. A method makes it while planning, when the tensors have no
// strides, addresses or storage types yet. source.h completes it once they do.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ops/lattice.h"
#include "ops/view.h"

namespace inlay::ops::opencl {

// A kernel has at least these axes, innermost first, which are those of an image.
inline constexpr size_t kChannel = 0;
inline constexpr size_t kColumn = 1;
inline constexpr size_t kRow = 2;
inline constexpr size_t kImage = 3;
inline constexpr size_t kLeastRank = 4;

// The unit of local memory, and the widest load.
inline constexpr int64_t kChunkBytes = 16;

// A function of kernels/, with all that it is told.
struct Part {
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

  std::string kernel;  // The function, and its file.
  std::string definitions;
  std::vector<Number> numbers;
  std::vector<Tensor> tensors;
};

struct Grid {
  int64_t groups = 1;
  int64_t threads = 1;      // In a group.
  int64_t local_bytes = 0;  // Likewise.
};

// Which of the ways to compute something was taken. Tuning measures the others.
struct Decision {
  std::string problem;  // Empty if there was nothing to decide.
  std::string variant;
  std::vector<std::string> variants;  // All of them, from the best estimate down.
  double nanoseconds = 0;             // What is expected of the one taken.
};

// How a launch can be part of a resident kernel.
struct Residence {
  int64_t groups = 1;  // The resident kernel's, which all fit the device at once.
  int64_t threads = 1;
  int64_t slots = 1;  // How many of the launch's work-groups each of those plays at a time.
};

// How a launch can cover just a band of a picture.
struct Coverage {
  // Position j of its window gives `phases` outputs, from `outputs.at(j)` on.
  struct Axis {
    int64_t positions = 1;
    Lattice outputs;
    int64_t phases = 1;
  };

  Axis y;
  Axis x;

  // Each position is `items` of work. A work-group takes `group_items`, and `repeats` groups do.
  int64_t items = 1;
  int64_t group_items = 1;
  int64_t repeats = 1;
};

struct Launch {
  std::vector<Part> parts;  // Each work-group runs them in turn.
  Grid grid;
  Decision decision;

  bool nvidia = false;  // Whether it may use PTX.

  // Whether the numbers are compiled in. That is faster, but each shape needs a compilation.
  bool specialized = false;

  std::optional<Residence> residence;
  std::optional<Coverage> coverage;
};

}  // namespace inlay::ops::opencl
