#include "ops/sources.h"

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"

namespace inlay::ops {
namespace {

using graph::Pad;

// Which of `size` elements a Pad shows at `position`, which may lie outside them.
int64_t pad_source(int64_t position, int64_t size, Pad::Mode mode) {
  if (position >= 0 && position < size) return position;
  if (mode == Pad::Mode::constant) return kFilled;
  if (mode == Pad::Mode::wrap) return (position % size + size) % size;
  if (mode == Pad::Mode::edge || size == 1) return position < 0 ? 0 : size - 1;
  const int64_t period = 2 * (size - 1);
  const int64_t phase = std::abs(position) % period;
  return std::min(phase, period - phase);
}

graph::Sampling pad_sampling(int64_t size, int64_t before, int64_t after, Pad::Mode mode) {
  const int64_t first_kept = std::max<int64_t>(-before, 0);
  const int64_t kept = size - first_kept + std::min<int64_t>(after, 0);
  return [=](int64_t output) {
    const int64_t source = pad_source(output - before - first_kept, kept, mode);
    const int64_t position = source == kFilled ? kFilled : first_kept + source;
    return graph::Sample{position, position};
  };
}

Sizes positions_of(const graph::Range& range) {
  Sizes positions(range.count);
  for (int64_t i = 0; i < range.count; ++i) positions[i] = range.start + i * range.step;
  return positions;
}

Sizes spread_sources(const graph::Axis& axis) {
  Sizes sources(axis.output, kFilled);
  for (int64_t i = 0; i < axis.input; ++i) sources[i * axis.stride - axis.begin] = i;
  return sources;
}

}  // namespace

int64_t resolve_index(int64_t index, int64_t axis, int64_t size) {
  require(index >= -size && index < size, "an index is {}, but axis {} has {} elements", index,
          axis, size);
  return index < 0 ? index + size : index;
}

graph::Sampling sampling_of(const graph::Graph& graph, const graph::Node& node, size_t axis) {
  if (graph::is_any_of<graph::Resize>(node.op)) return graph::resize_sampling(graph, node, axis);
  if (const auto* pad = std::get_if<Pad>(&node.op)) {
    const Sizes sizes = graph.sizes(node.inputs[0]);
    const Sizes pads = graph.constant(node.input(1))->integers();
    return pad_sampling(sizes[axis], pads[axis], pads[sizes.size() + axis], pad->mode);
  }
  return [range = graph::slice_ranges(graph, node)[axis]](int64_t output) {
    const int64_t position = range.start + output * range.step;
    return graph::Sample{position, position};
  };
}

std::vector<Sizes> sources_of(const graph::Graph& graph, const graph::Node& node) {
  const Sizes sizes = graph.sizes(node.inputs[0]);
  const size_t rank = sizes.size();
  std::vector<Sizes> sources(rank);
  if (element_count(graph.sizes(node.output)) == 0) return sources;

  if (const auto* insert = std::get_if<graph::InsertZeros>(&node.op)) {
    const graph::Geometry geometry = graph::geometry_of(graph, node);
    const size_t first = insert->window.first_spatial_axis();
    for (size_t axis = 0; axis < rank; ++axis) sources[axis] = positions_of({0, sizes[axis]});
    if (rank == 4) sources[first] = spread_sources(geometry.y);
    sources[first + rank - 3] = spread_sources(geometry.x);
  } else {
    for (size_t axis = 0; axis < rank; ++axis) {
      const graph::Sampling sampling = sampling_of(graph, node, axis);
      sources[axis].resize(graph.sizes(node.output)[axis]);
      for (int64_t i = 0; i < std::ssize(sources[axis]); ++i) sources[axis][i] = sampling(i).low;
    }
  }
  return sources;
}

}  // namespace inlay::ops
