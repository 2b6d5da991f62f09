// Operators that take parts of a tensor, or join them.

#include <limits>
#include <vector>

#include "frontends/tflite/lowerings.h"

namespace inlay::tflite {
namespace {

using graph::Slice;

// As a bound of a slice, it or its negative lies beyond any axis.
constexpr int64_t kFarAway = std::numeric_limits<int64_t>::max();

void concatenation(Node& node) {
  const auto& options = node.options<schema::ConcatenationOptions>();
  node.fuse(options.activation());
  std::vector<ValueId> parts;
  parts.reserve(node.input_count());
  for (size_t i = 0; i < node.input_count(); ++i) parts.push_back(node.requantized(node.input(i)));
  node.produce(node.select(graph::Concat{options.axis()}, parts));
}

void pack(Node& node) {
  const auto& options = node.options<schema::PackOptions>();
  std::vector<ValueId> parts;
  parts.reserve(node.input_count());
  for (int i = 0; i < options.values_count(); ++i) {
    parts.push_back(node.add(graph::Unsqueeze{{options.axis()}}, {node.input(i)}));
  }
  node.produce(node.select(graph::Concat{options.axis()}, parts));
}

void gather(Node& node) {
  const auto& options = node.options<schema::GatherOptions>();
  if (options.batch_dims() != 0) node.refuse("batch_dims");
  node.produce(node.select(graph::Gather{options.axis()}, {node.input(0), node.input(1)}));
}

// A size of -1 takes the rest of its axis.
void slice(Node& node) {
  const ValueId x = node.input(0);
  const Sizes starts = node.integers(1, "begin");
  Sizes ends = node.integers(2, "size");
  require(starts.size() == ends.size(), "'begin' has {} entries, but 'size' has {}", starts.size(),
          ends.size());
  for (size_t i = 0; i < ends.size(); ++i) {
    require(starts[i] >= 0 && ends[i] >= -1 && ends[i] <= kFarAway - starts[i],
            "{} elements cannot be taken from position {}", ends[i], starts[i]);
    ends[i] = ends[i] == -1 ? kFarAway : starts[i] + ends[i];
  }
  node.produce(node.select(Slice{}, {x, node.add_list(starts), node.add_list(ends)}));
}

void strided_slice(Node& node) {
  const auto& options = node.options<schema::StridedSliceOptions>();
  if (options.ellipsis_mask() != 0) node.refuse("ellipsis_mask");
  if (options.new_axis_mask() != 0) node.refuse("new_axis_mask");
  if (options.offset()) node.refuse("offset");

  const ValueId x = node.input(0);
  Sizes starts = node.integers(1, "begin");
  Sizes ends = node.integers(2, "end");
  Sizes steps = node.integers(3, "strides");
  require(starts.size() == steps.size() && ends.size() == steps.size() &&
              std::ssize(steps) <= node.rank(x),
          "'begin', 'end' and 'strides' have {}, {} and {} entries, for {} axes", starts.size(),
          ends.size(), steps.size(), node.rank(x));
  Sizes dropped;
  for (int64_t axis = 0; axis < std::ssize(steps); ++axis) {
    const auto is_in = [&](uint32_t mask) { return (mask >> axis & 1U) != 0; };
    const bool forwards = steps[axis] > 0;
    if (is_in(options.begin_mask())) starts[axis] = forwards ? 0 : -1;
    if (is_in(options.end_mask())) ends[axis] = forwards ? kFarAway : -kFarAway;
    if (is_in(options.shrink_axis_mask())) {  // One step leaves the axis, after one element.
      ends[axis] = steps[axis] = kFarAway;
      dropped.push_back(axis);
    }
  }
  const ValueId part = node.select(Slice{}, {x, node.add_list(starts), node.add_list(ends),
                                             graph::kAbsent, node.add_list(steps)});
  node.produce(dropped.empty() ? part : node.add(graph::Squeeze{dropped}, {part}));
}

void split(Node& node) {
  const int64_t count = node.options<schema::SplitOptions>().num_splits();
  const int64_t axis = node.integer(0, "axis");
  const ValueId x = node.input(1);
  const int64_t whole = node.known_size(x, axis);
  require(count > 0 && whole % count == 0, "an axis of {} does not divide into {} parts", whole,
          count);
  const int64_t length = whole / count;
  for (int64_t i = 0; i < count; ++i) {
    node.produce(node.select(Slice{}, {x, node.add_list({i * length}),
                                       node.add_list({(i + 1) * length}), node.add_list({axis})}));
  }
}

}  // namespace

Lowerings selection_lowerings() {
  return {
      {"CONCATENATION", concatenation},
      {"GATHER", gather},
      {"PACK", pack},
      {"SLICE", slice},
      {"SPLIT", split},
      {"STRIDED_SLICE", strided_slice},
  };
}

}  // namespace inlay::tflite
