// How the planner talks to a back end.
//
// A method is one way to compute an operator. Asked about a node, it either declines with a reason
// or proposes: it states its cost, layouts and memory, and hands over the kernel that needs exactly
// those. Checking and configuring are one function, so they cannot drift apart. Proposing is cheap
// and has no effects: it reads no weights and allocates no tensors.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "graph/graph.h"
#include "ops/box.h"
#include "ops/lattice.h"
#include "ops/view.h"

namespace inlay::ops {

namespace opencl {
struct Launch;
}

// Where a back end's kernels find their tensors.
enum class Memory : uint8_t { host, device };

// Of arena buffers, scratch and packed weights: a cache line, and the widest vector.
inline constexpr int64_t kAlignment = 64;

// Weights in the form that a kernel reads. They are made in prepare(), once for each key.
struct Packing {
  std::string key;  // Equal keys mean equal bytes.
  int64_t bytes = 0;
  Bytes source;  // What `pack` reads. Its pages are released afterwards.
  std::function<void(std::byte* destination)> pack;
};

struct Call {
  std::span<const View> inputs;  // As in Proposal::inputs.
  const View& output;
  std::span<const std::byte* const> weights;  // As in Proposal::weights.
  std::byte* scratch;                         // This thread's. It holds nothing on entry.
  Box box;
};

// Computes one box. It has no state and allocates nothing, so threads and sessions share it.
using Kernel = std::function<void(const Call&)>;

struct Request {
  const graph::Graph& graph;

  // The node to compute, then the elementwise nodes that may be fused into it.
  std::span<const graph::Node* const> chain;

  // How each value lies in memory so far, by ValueId.
  std::span<const Order> orders;

  // Whether the chain's result is a graph output, which has to end up row-major.
  bool ends_in_output = false;

  int threads = 1;

  // Under a budget, the cycles that a byte of weights or scratch is worth.
  double byte_price = 0;

  // Whether the plan has to save memory by bands. A method then offers them even at a cost.
  bool in_bands = false;

  const graph::Node& node() const { return *chain.front(); }
};

// A tensor that a kernel reads when it runs. Where the layout differs, the planner adds a copy.
// The innermost axis then has stride 1, but the others may leave gaps.
struct Operand {
  graph::ValueId value = graph::kAbsent;
  Order order;

  // Whether the output may take this tensor's place, because each element is read before the
  // same element of the output is written, and never after.
  bool may_overwrite = false;
};

// The offer of a kernel to compute a picture (footprint.h) a band at a time. It then reads no more
// than the band's footprint, and takes rolling buffers. A box's rows are the picture's.
struct Bands {
  // Whether a box's channels are the picture's columns, and its columns the picture's channels.
  bool planar = false;

  // Work is wasted on a band that ends elsewhere, or whose height is no multiple of `tile_rows`.
  Lattice row_cuts;
  Lattice column_cuts;
  int64_t tile_rows = 1;
};

struct Proposal {
  std::string reason;  // Why this method suits the node, in one sentence.
  double cycles = 0;   // An estimate, for one core.
  size_t nodes = 1;    // How much of the chain it computes.

  std::vector<Operand> inputs;
  Order output_order;

  std::vector<Packing> weights;
  int64_t table_bytes = 0;    // Biases and the like, which the kernel itself holds.
  int64_t scratch_bytes = 0;  // For each thread.

  Tiling tiling;
  Kernel kernel;
  std::optional<Bands> bands;

  // What a device runs, in order, instead of `kernel`.
  std::vector<std::shared_ptr<const opencl::Launch>> launches;

  int64_t weight_bytes() const {
    int64_t bytes = 0;
    for (const Packing& packing : weights) bytes += packing.bytes;
    return bytes;
  }
};

struct Decline {
  std::string reason;
};

using Answer = std::variant<Proposal, Decline>;

struct Method {
  std::string_view name;
  std::string_view backend;
  bool (*serves)(const graph::Op&);  // Whether it is a method of this operator at all.
  std::function<Answer(const Request&)> propose;

  // Whether it also takes a block: a Request::chain that goes on through further layers, each of
  // which is the only user of the result before it. It computes all of a block, or declines.
  bool takes_blocks = false;
};

// What the planner needs of a back end.
struct Backend {
  std::string_view name;
  std::string_view instruction_set;

  // Where costs are equal, the earlier wins.
  std::vector<Method> methods;

  // Proposes to copy the kernel's only input to an output of the same type in the order `to`.
  std::function<Proposal(const TensorType& type, const Order& from, const Order& to, int threads)>
      copy;

  Memory memory = Memory::host;

  // How the planner is to store f32 tensors between steps. The kernels take either form.
  DType f32_storage = DType::f32;
};

}  // namespace inlay::ops
