// Puts a launch together, and adds what it reads to a proposal. Names are those that the kernel's
// source uses.

#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/geometry.h"
#include "ops/method.h"
#include "ops/opencl/launch.h"
#include "ops/opencl/target.h"
#include "ops/stages.h"

namespace inlay::ops::opencl {

// How many tensors a kernel reads for its stages, within the limit on its arguments.
inline constexpr size_t kMostOperands = 4;

// How many neighbours a thread can take along an axis of this size.
inline int64_t lanes_for(int64_t size) { return size % 4 == 0 ? 4 : 1; }

// The order for a step's result: the caller's if it is theirs, and otherwise `usual`.
Order result_order(const Request& request, const Stages& stages, const Order& usual);

// Weights that are these very bytes.
Packing table_packing(std::span<const std::byte> bytes);

// One field of each item, for a table.
template <class Item, class T>
std::vector<T> each(const std::vector<Item>& items, T Item::* field) {
  std::vector<T> values(items.size());
  std::ranges::transform(items, values.begin(), field);
  return values;
}

// The places that a kernel goes over.
struct Space {
  // For each of the kernel's axes, the result's own, or -1, and its size.
  Sizes axes;
  Sizes sizes;

  static Space in_order(const Sizes& result, const Order& order);
  static Space of_image(const Sizes& result);  // Channels first, with one or two spatial axes.
  static Space along(const Sizes& result, Sizes axes);

  // The kernel's axis for one of the result's.
  int64_t position_of(int64_t axis) const;

  // The axes of an operand that broadcasts to the result.
  Sizes broadcast(size_t operand_rank, size_t result_rank) const;

  // Whether its axes are all those of a result of rank 3 or 4.
  bool is_picture() const;

  int64_t lanes() const { return lanes_for(sizes[0]); }
};

// Completes a launch that is expected to take `cycles`, and adds it to the proposal.
void add_launch(const Target& target, Launch launch, double cycles, Proposal& proposal);

class Builder {
 public:
  Builder(const Target& target, Proposal& proposal, std::string kernel, Space space, int64_t lanes);

  void define(std::string_view name, const auto& value) {
    part_.definitions += fmt::format("#define {} {}\n", name, value);
  }
  void flag(std::string_view name, bool value) { define(name, value ? 1 : 0); }
  void number(std::string name, int64_t value);
  void real(std::string name, float value);

  // The Place `name`, from the numbers `prefix`0, `prefix`1 and so on.
  void place(std::string_view name, std::string_view prefix, const Sizes& values);

  // The numbers of kernels/window.cl.
  void window(const graph::Geometry& geometry);

  // `axes` are as in Part::Tensor.
  void input(const std::string& name, const Operand& operand, Sizes axes, int32_t zero_point = 0);
  void output(int32_t zero_point = 0);

  // The first node's own operand, as "input".
  void source(const Request& request, const Order& order, Sizes axes);

  // Dense weights, with `sizes` along the kernel's axes from `first_axis` on.
  void weights(const std::string& name, Packing packing, DType dtype, const Sizes& sizes,
               int64_t first_axis = 0);

  template <class T>
  void table(const std::string& name, const std::vector<T>& values, const Sizes& sizes,
             int64_t first_axis = 0) {
    weights(name, table_packing(std::as_bytes(std::span(values))), *dtype_of<T>, sizes, first_axis);
  }

  // The stages, and all that they read. `channel_axis` is the one they were made for.
  void stages(const Request& request, const Stages& stages, int64_t channel_axis);

  // The same and the output, for a kernel that is the whole of its step.
  void epilogue(const Request& request, const Stages& stages, int64_t channel_axis);

  // Lets the launch cover a band, if its space is a picture. Without `coverage`, its work-groups
  // each take `group_items` times as many places as a thread has lanes.
  void offer_bands(const Coverage& coverage);
  void offer_bands(int64_t group_items, int64_t lanes);

  // Each of these completes the launch. The first gives a thread to each place, which reads
  // `reads` elements for each lane.
  void launch_over_space(int64_t reads = 1) &&;
  void launch(const Grid& grid, double cycles, Decision decision = {}) &&;

  // For a launch of several.
  Part part() && { return std::move(part_); }

  int64_t usual_threads() const { return target_.usual_threads(); }
  double streaming_cycles(int64_t elements) const;

 private:
  void add_tensor(Part::Tensor tensor, int32_t zero_point);
  std::string stage_call(const Stage& stage, const std::string& name, int64_t channel_position,
                         std::vector<std::string>& reads);

  const Target& target_;
  Proposal& proposal_;
  Space space_;
  int64_t lanes_;
  Part part_;
  std::optional<Coverage> coverage_;
};

}  // namespace inlay::ops::opencl
