#include "ops/opencl/builder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace inlay::ops::opencl {
namespace {

// What one compute unit reads or writes in a cycle.
constexpr double kElementsPerCycle = 24;

}  // namespace

Order result_order(const Request& request, const Stages& stages, const Order& usual) {
  const bool callers = request.ends_in_output && stages.nodes == request.chain.size();
  return callers ? row_major(usual.size()) : usual;
}

Packing table_packing(std::span<const std::byte> bytes) {
  return {.key = "table " + std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()),
          .bytes = std::ssize(bytes),
          .pack = [copy = Bytes::copy_of(bytes)](std::byte* destination) {
            std::ranges::copy(copy.span(), destination);
          }};
}

Space Space::along(const Sizes& result, Sizes axes) {
  axes.resize(std::max<size_t>(axes.size(), kLeastRank), -1);
  Space space = {std::move(axes)};
  for (const int64_t axis : space.axes) space.sizes.push_back(axis < 0 ? 1 : result[axis]);
  return space;
}

Space Space::in_order(const Sizes& result, const Order& order) {
  Sizes axes(order.rbegin(), order.rend());
  std::ranges::stable_partition(axes, [&](int64_t axis) { return result[axis] != 1; });
  return along(result, std::move(axes));
}

Space Space::of_image(const Sizes& result) {
  return along(result, result.size() == 3 ? Sizes{1, 2, -1, 0} : Sizes{1, 3, 2, 0});
}

int64_t Space::position_of(int64_t axis) const {
  return std::ranges::find(axes, axis) - axes.begin();
}

bool Space::is_picture() const {
  const auto rank = std::ranges::count_if(axes, [](int64_t axis) { return axis >= 0; });
  return axes.size() == kLeastRank && rank >= 3;
}

Sizes Space::broadcast(size_t operand_rank, size_t result_rank) const {
  Sizes operand_axes = axes;
  for (int64_t& axis : operand_axes) axis = operand_axis(axis, result_rank, operand_rank);
  return operand_axes;
}

void add_launch(const Target& target, Launch launch, double cycles, Proposal& proposal) {
  launch.nvidia = target.nvidia;
  launch.specialized |= target.nvidia && !target.any_shape;
  launch.residence = target.residence_of(launch.grid, cycles);
  proposal.cycles += kLaunchCycles + cycles;
  proposal.launches.push_back(std::make_shared<const Launch>(std::move(launch)));
}

Builder::Builder(const Target& target, Proposal& proposal, std::string kernel, Space space,
                 int64_t lanes)
    : target_(target),
      proposal_(proposal),
      space_(std::move(space)),
      lanes_(lanes),
      part_{std::move(kernel)} {
  define("RANK", space_.axes.size());

  // A band may begin and end anywhere, so lanes then have to be channels.
  const bool keeps_lanes = lanes == 1 || !space_.is_picture() || space_.axes[0] == 1;
  part_.definitions += keeps_lanes ? "" : "#if BANDED\n#define LANES 1\n#else\n";
  define("LANES", lanes);
  part_.definitions += keeps_lanes ? "" : "#endif\n";
  place("SIZES", "size", space_.sizes);
}

void Builder::number(std::string name, int64_t value) {
  part_.numbers.push_back({std::move(name), value});
}

void Builder::real(std::string name, float value) {
  part_.numbers.push_back({std::move(name), value});
}

void Builder::place(std::string_view name, std::string_view prefix, const Sizes& values) {
  std::vector<std::string> names;
  for (const int64_t value : values) {
    names.push_back(fmt::format("{}{}", prefix, names.size()));
    number(names.back(), value);
  }
  define(name, fmt::format("((Place){{{{{}}}}})", fmt::join(names, ", ")));
}

void Builder::window(const graph::Geometry& geometry) {
  for (const auto& [suffix, axis] : {std::pair("_x", geometry.x), std::pair("_y", geometry.y)}) {
    number(std::string("input") + suffix, axis.input);
    number(std::string("output") + suffix, axis.output);
    number(std::string("kernel") + suffix, std::max<int64_t>(axis.kernel, 1));
    number(std::string("stride") + suffix, axis.stride);
    number(std::string("dilation") + suffix, axis.dilation);
    number(std::string("begin") + suffix, axis.begin);
  }
}

void Builder::add_tensor(Part::Tensor tensor, int32_t zero_point) {
  real(tensor.name + "_zero", static_cast<float>(zero_point));
  tensor.axes.resize(space_.axes.size(), -1);
  part_.tensors.push_back(std::move(tensor));
}

void Builder::input(const std::string& name, const Operand& operand, Sizes axes,
                    int32_t zero_point) {
  std::vector<Operand>& inputs = proposal_.inputs;
  // The first has a footprint of its own, so no other tensor may stand in for it.
  const auto from = inputs.begin() + (name == "input" || inputs.empty() ? 0 : 1);
  const auto same = std::find_if(from, inputs.end(), [&](const Operand& other) {
    return other.value == operand.value && other.order == operand.order;
  });
  const size_t index = same - inputs.begin();
  if (same == inputs.end()) inputs.push_back(operand);
  inputs[index].may_overwrite &= operand.may_overwrite;
  add_tensor({name, Part::Tensor::Role::input, index, std::move(axes)}, zero_point);
}

void Builder::output(int32_t zero_point) {
  add_tensor({"output", Part::Tensor::Role::output, 0, space_.axes}, zero_point);
}

void Builder::source(const Request& request, const Order& order, Sizes axes) {
  const graph::ValueId value = request.node().inputs[0];
  const Element element = element_of(request.graph.value(value).type);
  input("input", {value, order}, std::move(axes), element.zero_point);
  flag("QUANTIZED", element.is_byte());
}

void Builder::weights(const std::string& name, Packing packing, DType dtype, const Sizes& sizes,
                      int64_t first_axis) {
  Order order = row_major(sizes.size());
  Sizes axes(first_axis, -1);
  axes.insert(axes.end(), order.begin(), order.end());
  std::ranges::reverse(order);
  add_tensor({name, Part::Tensor::Role::weights, proposal_.weights.size(), std::move(axes),
              View{nullptr, dtype, sizes, dense_strides(sizes, order)}},
             0);
  proposal_.weights.push_back(std::move(packing));
}

double Builder::streaming_cycles(int64_t elements) const {
  return static_cast<double>(elements) / kElementsPerCycle /
         static_cast<double>(target_.device.compute_units);
}

void Builder::offer_bands(const Coverage& coverage) {
  // With no rows, the kernel's spare axis stands in for them.
  const bool has_rows = std::ranges::count(space_.axes, 3) > 0;
  define("IMAGE_AXIS", space_.position_of(0));
  define("ROW_AXIS", space_.position_of(has_rows ? 2 : -1));
  define("COLUMN_AXIS", space_.position_of(has_rows ? 3 : 2));
  coverage_ = coverage;
  proposal_.bands = {.row_cuts = coverage.y.outputs, .column_cuts = coverage.x.outputs};
}

void Builder::offer_bands(int64_t group_items, int64_t lanes) {
  if (!space_.is_picture()) return;
  Sizes sizes;
  for (int64_t axis = 0; std::ranges::count(space_.axes, axis) > 0; ++axis) {
    sizes.push_back(space_.sizes[space_.position_of(axis)]);
  }
  offer_bands({.y = {sizes.size() == 4 ? sizes[2] : 1},
               .x = {sizes.back()},
               .items = sizes[1] / (space_.axes[0] == 1 ? lanes : 1),
               .group_items = group_items});
}

void Builder::launch_over_space(int64_t reads) && {
  offer_bands(usual_threads(), lanes_);
  const int64_t elements = element_count(space_.sizes);
  std::move(*this).launch({ceil_div(elements / lanes_, usual_threads()), usual_threads()},
                          streaming_cycles(elements) * static_cast<double>(reads + 1));
}

void Builder::launch(const Grid& grid, double cycles, Decision decision) && {
  add_launch(target_,
             {.parts = {std::move(part_)},
              .grid = grid,
              .decision = std::move(decision),
              .coverage = coverage_},
             cycles, proposal_);
}

}  // namespace inlay::ops::opencl
