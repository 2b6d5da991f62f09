#include "runtime/planner/views.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "graph/geometry.h"

namespace inlay::runtime {
namespace {

using ops::Order;

int64_t position_in(const Order& order, int64_t axis) {
  return std::ranges::find(order, axis) - order.begin();
}

Region all_of(size_t rank) {
  return {.axes = ops::row_major(rank), .start = Sizes(rank), .steps = Sizes(rank, 1)};
}

Region transposed(const graph::Transpose& op) {
  Region region = all_of(op.axes.size());
  for (int64_t& axis : region.axes) axis = graph::resolve_axis(op.axes[axis], op.axes.size());
  return region;
}

Region sliced(const std::vector<graph::Range>& ranges) {
  Region region = all_of(ranges.size());
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    region.start[axis] = ranges[axis].start;
    if (ranges[axis].count > 1) region.steps[axis] = ranges[axis].step;
  }
  return region;
}

std::optional<Region> expanded(const Sizes& from, const Sizes& to) {
  if (from.empty()) return std::nullopt;
  Region region = all_of(from.size());
  for (size_t axis = 0; axis < from.size(); ++axis) region.steps[axis] = from[axis] > 1 ? 1 : 0;
  region.axes.insert(region.axes.begin(), to.size() - from.size(), 0);
  region.steps.insert(region.steps.begin(), to.size() - from.size(), 0);
  return region;
}

std::optional<Region> gathered(const Sizes& from, int64_t axis, const graph::Constant* indices) {
  if (indices == nullptr || !indices->sizes().empty()) return std::nullopt;
  const int64_t index = indices->integers()[0];
  if (index < -from[axis] || index >= from[axis]) return std::nullopt;  // A kernel reports it.
  Region region = all_of(from.size());
  region.start[axis] = index < 0 ? index + from[axis] : index;
  std::erase(region.axes, axis);
  region.steps.pop_back();
  return region;
}

std::optional<Region> region_of(const graph::Graph& graph, const graph::Node& node) {
  if (const auto* op = std::get_if<graph::Transpose>(&node.op)) return transposed(*op);
  const Sizes to = graph.sizes(node.output);
  if (element_count(to) == 0) return std::nullopt;
  if (graph::is_any_of<graph::Slice>(node.op)) return sliced(graph::slice_ranges(graph, node));
  const Sizes from = graph.sizes(node.inputs[0]);
  if (graph::is_any_of<graph::Expand>(node.op)) return expanded(from, to);
  if (const auto* op = std::get_if<graph::Gather>(&node.op)) {
    return gathered(from, graph::resolve_axis(op->axis, from.size()),
                    graph.constant(node.inputs[1]));
  }
  return std::nullopt;
}

// The shortest runs of the two shapes' axes that hold the same elements. Those of size 1 are in
// none.
struct Group {
  Order operand;
  Order result;
};

std::vector<Group> groups_of(const Sizes& from, const Sizes& to) {
  const Order operand = ops::significant_axes(from, ops::row_major(from.size()));
  const Order result = ops::significant_axes(to, ops::row_major(to.size()));
  std::vector<Group> groups;
  int64_t taken = 1;
  int64_t given = 1;
  for (size_t i = 0, j = 0; i < operand.size() || j < result.size();) {
    if (taken == given) groups.emplace_back();
    if (taken <= given) {
      taken *= from[groups.back().operand.emplace_back(operand[i++])];
    } else {
      given *= to[groups.back().result.emplace_back(result[j++])];
    }
  }
  return groups;
}

// A whole layout, from the order of the axes whose size is not 1.
Order completed(const Order& significant, const Sizes& sizes) {
  Order order = ops::row_major(sizes.size());
  if (std::ranges::is_sorted(significant)) return order;
  std::erase_if(order, [&](int64_t axis) { return sizes[axis] != 1; });
  order.insert(order.end(), significant.begin(), significant.end());
  return order;
}

std::optional<Region> split(const std::vector<Group>& groups, size_t rank, const Sizes& to) {
  if (groups.empty()) return std::nullopt;
  Region region = {.axes = Sizes(to.size()), .start = Sizes(rank), .steps = Sizes(to.size(), 1)};
  for (const Group& group : groups) {
    if (group.operand.size() > 1) return std::nullopt;
    int64_t step = 1;
    for (auto axis = group.result.rbegin(); axis != group.result.rend(); ++axis) {
      region.axes[*axis] = group.operand[0];
      region.steps[*axis] = std::exchange(step, step * to[*axis]);
    }
  }
  return region;
}

}  // namespace

std::optional<Selection> selection_of(const graph::Graph& graph, const graph::Node& node,
                                      const Order& order) {
  std::optional<Region> region = region_of(graph, node);
  if (!region) return std::nullopt;
  Order own = ops::row_major(region->axes.size());
  std::ranges::stable_sort(own, {},
                           [&](int64_t axis) { return position_in(order, region->axes[axis]); });
  return Selection{std::move(*region), std::move(own)};
}

bool is_readable(const Selection& selection, const Sizes& sizes, const Tensor& parent) {
  const Region& region = selection.region;
  const Order axes = ops::significant_axes(sizes, selection.order);
  if (axes.empty()) return true;
  return std::ranges::all_of(axes, [&](int64_t axis) { return region.steps[axis] > 0; }) &&
         region.steps[axes.back()] == 1 &&
         region.axes[axes.back()] == ops::significant_axes(parent.sizes, parent.order).back();
}

Reshaped reshaped(const Sizes& from, const Order& order, const Sizes& to) {
  if (element_count(from) == 0) return {ops::row_major(from.size()), ops::row_major(to.size())};

  // A group's axes have to be side by side. It goes where the longest of them is now.
  std::vector<Group> groups = groups_of(from, to);
  std::ranges::sort(groups, {}, [&](const Group& group) {
    return position_in(order, std::ranges::max(group.operand, {}, [&](int64_t axis) {
                         return std::pair(from[axis], axis);
                       }));
  });
  Group all;
  for (const Group& group : groups) {
    all.operand.insert(all.operand.end(), group.operand.begin(), group.operand.end());
    all.result.insert(all.result.end(), group.result.begin(), group.result.end());
  }
  return {completed(all.operand, from), completed(all.result, to), split(groups, from.size(), to)};
}

}  // namespace inlay::runtime
