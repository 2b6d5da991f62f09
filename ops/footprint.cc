#include "ops/footprint.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "graph/geometry.h"
#include "ops/lattice.h"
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

// From what each output reads. A reflection turns back, so the list is first made to rise.
Reach listed(std::vector<Range> reads) {
  for (size_t i = 1; i < reads.size(); ++i) {
    reads[i].end = std::max(reads[i].end, reads[i - 1].end);
    reads.rbegin()[i].begin = std::min(reads.rbegin()[i].begin, reads.rbegin()[i - 1].begin);
  }
  return [reads = std::move(reads)](Range outputs) {
    return Range{reads[outputs.begin].begin, reads[outputs.end - 1].end};
  };
}

Reach sampling(const std::vector<graph::Sample>& samples) {
  std::vector<Range> reads(samples.size());
  std::ranges::transform(samples, reads.begin(), [](const graph::Sample& sample) {
    return Range{sample.low, sample.high + 1};
  });
  return listed(std::move(reads));
}

Reach rearranging(const Sizes& sources, int64_t inputs) {
  std::vector<Range> reads(sources.size());
  std::ranges::transform(sources, reads.begin(), [&](int64_t source) {
    return source == kFilled ? Range{inputs, 0} : Range{source, source + 1};
  });
  return listed(std::move(reads));
}

// Nothing if an image reads another.
std::optional<Footprint> along_axes(const Sizes& input, const auto& reach_along) {
  const Reach images = reach_along(0);
  for (int64_t n = 0; n < input[0]; ++n) {
    if (images({n, n + 1}) != Range{n, n + 1}) return std::nullopt;
  }
  Footprint footprint = {.columns = reach_along(input.size() - 1)};
  if (input.size() == 4) footprint.rows = reach_along(2);
  return footprint;
}

}  // namespace

std::optional<Extent> Extent::of(const Sizes& sizes) {
  if (sizes.size() != 3 && sizes.size() != 4) return std::nullopt;
  return Extent{sizes[0], sizes[1], sizes.size() == 4 ? sizes[2] : 1, sizes.back()};
}

std::optional<Footprint> footprint_of(const graph::Graph& graph, const graph::Node& node) {
  if (graph::is_elementwise(node.op)) return Footprint();
  const Sizes input = graph.sizes(node.inputs[0]);
  const Sizes output = graph.sizes(node.output);
  if (input.size() != output.size() || input[0] != output[0]) return std::nullopt;

  if (graph::window_of(node.op) != nullptr) {
    const auto [y, x] = graph::geometry_of(graph, node);
    const auto reach = graph::is_any_of<graph::Conv, graph::Pool>(node.op) ? gathering : scattering;
    return Footprint{reach(y), reach(x)};
  }
  if (graph::is_any_of<graph::Resize>(node.op)) {
    return along_axes(
        input, [&](size_t axis) { return sampling(graph::resize_samples(graph, node, axis)); });
  }
  if (graph::is_any_of<graph::Pad, graph::Slice>(node.op)) {
    const std::vector<Sizes> sources = sources_of(graph, node);
    return along_axes(input, [&](size_t axis) { return rearranging(sources[axis], input[axis]); });
  }
  const auto* softmax = std::get_if<graph::Softmax>(&node.op);
  if (softmax != nullptr && graph::resolve_axis(softmax->axis, input.size()) == 1) {
    return Footprint();
  }
  return std::nullopt;
}

}  // namespace inlay::ops
