#include "ops/footprint.h"

#include <algorithm>
#include <utility>

#include "graph/geometry.h"
#include "ops/lattice.h"
#include "ops/shuffle.h"
#include "ops/sources.h"

namespace inlay::ops {
namespace {

Range clamped(Range range, int64_t size) {
  return {std::clamp<int64_t>(range.begin, 0, size), std::clamp<int64_t>(range.end, 0, size)};
}

Reach gathering(const graph::Axis& axis) {
  return [axis](Range outputs) {
    const Lattice starts = {-axis.begin, axis.stride};
    return clamped({starts.at(outputs.begin), starts.at(outputs.end - 1) + axis.extent()},
                   axis.input);
  };
}

Reach scattering(const graph::Axis& axis) {
  return [axis](Range outputs) {
    const Lattice starts = {-axis.begin, axis.stride};
    return clamped(starts.within({outputs.begin - (axis.extent() - 1), outputs.end}), axis.input);
  };
}

Reach everything(int64_t inputs) {
  return [inputs](Range /*outputs*/) { return Range{0, inputs}; };
}

// For samples that never fall within `rising`. The outputs before that read no more than up to
// `turns.end`, and those after it from `turns.begin`.
Reach sampling(graph::Sampling sample, Range rising, Range turns) {
  return [=, sample = std::move(sample)](Range outputs) {
    const auto at = [&](int64_t output) {
      return sample(std::clamp(output, rising.begin, rising.end - 1));
    };
    return Range{std::min(at(outputs.begin).low, turns.begin),
                 std::max(at(outputs.end - 1).high + 1, turns.end)};
  };
}

// Of a Resize, a Pad or a Slice.
Reach reach_along(const graph::Graph& graph, const graph::Node& node, size_t axis) {
  const Sizes input = graph.sizes(node.inputs[0]);
  const int64_t inputs = input[axis];
  const int64_t outputs = graph.sizes(node.output)[axis];
  graph::Sampling sample = sampling_of(graph, node, axis);
  const auto* pad = std::get_if<graph::Pad>(&node.op);
  if (pad == nullptr) {
    const bool rises = sample(0).low <= sample(outputs - 1).low;
    return rises ? sampling(std::move(sample), {0, outputs}, {inputs, 0}) : everything(inputs);
  }

  const Sizes pads = graph.constant(node.inputs[1])->integers();
  const int64_t before = std::max<int64_t>(pads[axis], 0);
  const int64_t after = std::max<int64_t>(pads[input.size() + axis], 0);
  const Range kept = {before, outputs - after};
  if (kept.empty() || (pad->mode == graph::Pad::Mode::wrap && before + after > 0)) {
    return everything(inputs);
  }
  Range turns = {inputs, 0};
  if (pad->mode == graph::Pad::Mode::reflect)
    turns = clamped({inputs - 1 - after, before + 1}, inputs);
  return sampling(std::move(sample), kept, turns);
}

Reach scaled(int64_t block, bool to_space) {
  return [=](Range outputs) {
    return to_space ? Range{outputs.begin / block, ceil_div(outputs.end, block)}
                    : Range{outputs.begin * block, outputs.end * block};
  };
}

// Nothing if an image reads another.
std::optional<Footprint> along_axes(const graph::Graph& graph, const graph::Node& node) {
  const Sizes input = graph.sizes(node.inputs[0]);
  const Reach images = reach_along(graph, node, 0);
  for (int64_t n = 0; n < input[0]; ++n) {
    if (images({n, n + 1}) != Range{n, n + 1}) return std::nullopt;
  }
  Footprint footprint = {.columns = reach_along(graph, node, input.size() - 1)};
  if (input.size() == 4) footprint.rows = reach_along(graph, node, 2);
  return footprint;
}

}  // namespace

std::optional<Extent> Extent::of(const Sizes& sizes) {
  if (sizes.size() != 3 && sizes.size() != 4) return std::nullopt;
  return Extent{sizes[0], sizes[1], sizes.size() == 4 ? sizes[2] : 1, sizes.back()};
}

std::optional<Footprint> footprint_of(const graph::Graph& graph, const graph::Node& node) {
  if (graph::is_elementwise(node.op)) return Footprint();
  if (const std::optional<Shuffle> shuffle = shuffle_of(graph, node)) {
    return Footprint{scaled(shuffle->height, shuffle->to_space),
                     scaled(shuffle->width, shuffle->to_space)};
  }
  const Sizes input = graph.sizes(node.inputs[0]);
  const Sizes output = graph.sizes(node.output);
  if (input.size() != output.size() || input[0] != output[0]) return std::nullopt;

  if (graph::window_of(node.op) != nullptr) {
    const auto [y, x] = graph::geometry_of(graph, node);
    const auto reach = graph::is_any_of<graph::Conv, graph::Pool>(node.op) ? gathering : scattering;
    return Footprint{reach(y), reach(x)};
  }
  const auto* resize = std::get_if<graph::Resize>(&node.op);
  if (resize != nullptr ? resize->has_two_taps()
                        : graph::is_any_of<graph::Pad, graph::Slice>(node.op)) {
    return along_axes(graph, node);
  }
  const auto* softmax = std::get_if<graph::Softmax>(&node.op);
  if (softmax != nullptr && graph::resolve_axis(softmax->axis, input.size()) == 1) {
    return Footprint();
  }
  return std::nullopt;
}

}  // namespace inlay::ops
