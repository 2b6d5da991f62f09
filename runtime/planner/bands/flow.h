// A schedule as banded execution sees it: which buffers each step reads and writes, how far it
// reaches into them, and what it costs.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/footprint.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

// A reach as it is away from the borders: the inputs read beyond those in line with the outputs.
struct Margins {
  double before = 0;
  double after = 0;
};

struct Flow {
  explicit Flow(const Schedule& schedule);

  // The memory of a root, with all its views.
  struct Buffer {
    ops::Extent extent;
    int64_t bytes = 0;
    int64_t arena_bytes = 0;  // 0 for the caller's tensors.
    ops::Range steps;         // Its lifetime.
  };

  struct Access {
    TensorId buffer;
    int64_t bytes;

    // Whether the tensor has the buffer's own rows and columns, and is used a band at a time.
    bool in_line;

    // Of a read that is in line.
    ops::Footprint footprint;
    Margins rows;
    Margins columns;
  };

  struct Node {
    bool idle = false;  // A view, for one.
    std::optional<ops::Bands> bands;
    ops::Extent extent;
    std::vector<Access> reads;
    Access write;

    double cycles = 0;
    ops::Tiling tiling;  // If it runs whole.
    int64_t weight_bytes = 0;
    int64_t scratch_bytes = 0;
  };

  // Whether a sweep over these steps needs only a rolling buffer for it.
  bool rolls(TensorId buffer, ops::Range steps) const {
    const Buffer& held = buffers[buffer];
    return held.arena_bytes > 0 && held.steps.within(steps) == held.steps;
  }

  std::vector<Buffer> buffers;  // By TensorId.
  std::vector<Node> nodes;      // By step.

  // For each step, the arena's bytes that are alive on entering it, and those that it adds.
  std::vector<int64_t> inherited;
  std::vector<int64_t> born;
};

}  // namespace inlay::runtime
