#include "graph/geometry.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <variant>

#include "base/arithmetic.h"

namespace inlay::graph {
namespace {

using Padding = Window::Padding;

int64_t entry_or(const Sizes& list, size_t index, int64_t fallback) {
  return list.empty() ? fallback : list[index];
}

// The attributes as they are given, with the output still to be worked out.
Axis given_axis(const Window& window, size_t index, int64_t input, int64_t kernel) {
  return {.input = input,
          .kernel = kernel,
          .stride = entry_or(window.strides, index, 1),
          .dilation = entry_or(window.dilations, index, 1),
          .begin = entry_or(window.pads_begin, index, 0),
          .end = entry_or(window.pads_end, index, 0)};
}

// The part of `total` that goes first. A negative total goes wholly to the end.
int64_t leading_share(int64_t total, Padding padding) {
  if (total < 0) return 0;
  return padding == Padding::same_upper ? floor_div(total, 2) : ceil_div(total, 2);
}

Axis slide(Axis axis, Padding padding, bool ceil_mode) {
  if (padding != Padding::given) {
    axis.output = ceil_div(axis.input, axis.stride);
    const int64_t reach = (axis.output - 1) * axis.stride + axis.extent();
    const int64_t total = std::max<int64_t>(reach - axis.input, 0);
    axis.begin = leading_share(total, padding);
    axis.end = total - axis.begin;
    return axis;
  }
  const int64_t room = axis.begin + axis.input + axis.end - axis.extent();
  axis.output = (ceil_mode ? ceil_div(room, axis.stride) : floor_div(room, axis.stride)) + 1;
  // Rounding up must not add a window that starts past the input.
  if (ceil_mode && (axis.output - 1) * axis.stride >= axis.begin + axis.input) --axis.output;
  return axis;
}

template <class Layer>
Geometry resolve(const Layer& layer, const Sizes& input, const Sizes& kernel) {
  const auto axis = [&](size_t index) {
    return axis_of(layer, index, input[layer.window.first_spatial_axis() + index], kernel[index]);
  };
  return kernel.size() == 1 ? Geometry{.x = axis(0)} : Geometry{.y = axis(0), .x = axis(1)};
}

// One axis of a resize.
struct Stretch {
  double input;
  double output;
  std::optional<float> scale;  // If the node gives one, it counts instead of `output / input`.
  double start = 0;            // Of the region, in input pixels.
  double end = 0;

  // A given scale is an f32, and so is the quotient: 1 / 0.1F has to be 10, not just below it.
  double unscale(double length) const {
    return scale ? static_cast<float>(length / *scale) : length * input / output;
  }

  double source_of(double position, Resize::Coordinates coordinates) const {
    using enum Resize::Coordinates;
    if (coordinates == asymmetric) return unscale(position);
    if (coordinates == asymmetric_f32) {
      return static_cast<float>(position) * static_cast<float>(unscale(1));
    }
    if (coordinates == pixel_centres) return unscale(position + 0.5);
    if (coordinates == half_pixel_centred) {
      return unscale(position + 0.5) - 0.5 + (input - unscale(output)) / 2;
    }
    if (coordinates == region) {
      return std::lerp(start, end, output == 1 ? 0.5 : position / (output - 1));
    }
    if (coordinates != half_pixel && output == 1) return 0;
    if (coordinates == align_corners) return position * (input - 1) / (output - 1);
    return unscale(position + 0.5) - 0.5;
  }
};

double round_to_pixel(double position, Resize::Rounding rounding) {
  if (rounding == Resize::Rounding::half_down) return std::ceil(position - 0.5);
  if (rounding == Resize::Rounding::half_up) return std::floor(position + 0.5);
  return rounding == Resize::Rounding::floor ? std::floor(position) : std::ceil(position);
}

Stretch stretch_of(const Graph& graph, const Node& node, size_t axis) {
  const Sizes output = graph.sizes(node.output);
  Stretch stretch{.input = static_cast<double>(graph.sizes(node.input(0))[axis]),
                  .output = static_cast<double>(element_count(output) > 0 ? output[axis] : 0)};
  if (const Constant* scales = graph.constant(node.input(1))) {
    stretch.scale = scales->floats()[axis];
  }
  if (const std::vector<float>& region = std::get<Resize>(node.op).region; !region.empty()) {
    stretch.start = region[axis] * (stretch.input - 1);
    stretch.end = region[output.size() + axis] * (stretch.input - 1);
  }
  return stretch;
}

// The filter's taps around `source`, with weights that add up to 1.
std::vector<Tap> taps_around(double source, const Resize& resize, const Stretch& stretch) {
  const auto pixel = [&](double position) {
    return static_cast<int64_t>(std::clamp(position, 0.0, stretch.input - 1));
  };
  if (resize.mode == Resize::Mode::nearest) {
    return {{pixel(round_to_pixel(source, resize.rounding)), 1}};
  }
  const double width =
      resize.antialias ? std::clamp(stretch.unscale(1), 1.0, 2 * stretch.input) : 1;
  const double reach = width * (resize.mode == Resize::Mode::cubic ? 2 : 1);
  std::vector<Tap> taps;
  double total = 0;
  for (int64_t i = 0; static_cast<double>(i) <= 2 * reach; ++i) {
    const double at = std::ceil(source - reach) + static_cast<double>(i);
    const double weight = filter_weight(resize.mode, (at - source) / width, resize.cubic_a);
    if (weight == 0 || (resize.exclude_outside && (at < 0 || at >= stretch.input))) continue;
    taps.push_back({pixel(at), weight});
    total += weight;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

}  // namespace

Axis axis_of(const Conv& conv, size_t index, int64_t input, int64_t kernel) {
  return slide(given_axis(conv.window, index, input, kernel), conv.window.padding,
               /*ceil_mode=*/false);
}

Axis axis_of(const Pool& pool, size_t index, int64_t input, int64_t kernel) {
  return slide(given_axis(pool.window, index, input, kernel), pool.window.padding, pool.ceil_mode);
}

Axis axis_of(const Deconv& deconv, size_t index, int64_t input, int64_t kernel) {
  Axis axis = given_axis(deconv.window, index, input, kernel);
  const int64_t full = (input - 1) * axis.stride + axis.extent();
  const int64_t uncropped = full + entry_or(deconv.output_padding, index, 0);
  if (deconv.output_sizes.empty() && deconv.window.padding == Padding::given) {
    axis.output = uncropped - axis.begin - axis.end;
  } else {
    axis.output = entry_or(deconv.output_sizes, index, input * axis.stride);
    axis.begin = leading_share(uncropped - axis.output, deconv.window.padding);
  }
  axis.end = full - axis.begin - axis.output;
  return axis;
}

Axis axis_of(const InsertZeros& insert, size_t index, int64_t input, int64_t kernel) {
  Axis axis = given_axis(insert.window, index, input, kernel);
  axis.output = axis.begin + (input - 1) * axis.stride + axis.extent() + axis.end;
  axis.begin = -axis.begin;
  axis.end = -axis.end;
  return axis;
}

Geometry geometry_of(const Graph& graph, const Node& node) {
  const Sizes input = graph.sizes(node.input(kInput));
  if (const auto* pool = std::get_if<Pool>(&node.op)) return resolve(*pool, input, pool->kernel);
  if (const auto* insert = std::get_if<InsertZeros>(&node.op)) {
    return resolve(*insert, input, Sizes(input.size() - 2, 1));
  }
  const Sizes weights = graph.sizes(node.input(kWeights));
  const Sizes kernel(weights.begin() + 2, weights.end());
  if (const auto* conv = std::get_if<Conv>(&node.op)) return resolve(*conv, input, kernel);
  return resolve(std::get<Deconv>(node.op), input, kernel);
}

Sampling resize_sampling(const Graph& graph, const Node& node, size_t axis) {
  return [resize = std::get<Resize>(node.op),
          stretch = stretch_of(graph, node, axis)](int64_t output) {
    double source = stretch.source_of(static_cast<double>(output), resize.coordinates);
    if (resize.mode == Resize::Mode::nearest) source = round_to_pixel(source, resize.rounding);
    source = std::clamp(source, 0.0, stretch.input - 1);
    const auto low = static_cast<int64_t>(source);
    const auto weight = static_cast<float>(source - std::floor(source));
    return Sample{.low = low, .high = weight > 0 ? low + 1 : low, .weight = weight};
  };
}

std::vector<Sample> resize_samples(const Graph& graph, const Node& node, size_t axis) {
  const Sampling sampling = resize_sampling(graph, node, axis);
  std::vector<Sample> samples(graph.sizes(node.output)[axis]);
  for (int64_t i = 0; i < std::ssize(samples); ++i) samples[i] = sampling(i);
  return samples;
}

std::vector<std::vector<Tap>> resize_taps(const Graph& graph, const Node& node, size_t axis) {
  const auto& resize = std::get<Resize>(node.op);
  const Stretch stretch = stretch_of(graph, node, axis);
  std::vector<std::vector<Tap>> taps(static_cast<size_t>(stretch.output));
  for (size_t i = 0; i < taps.size(); ++i) {
    const double source = stretch.source_of(static_cast<double>(i), resize.coordinates);
    const bool outside = !resize.region.empty() && (source < 0 || source > stretch.input - 1);
    if (!outside) taps[i] = taps_around(source, resize, stretch);
  }
  return taps;
}

double filter_weight(Resize::Mode mode, double distance, double cubic_a) {
  const double d = std::abs(distance);
  if (mode == Resize::Mode::linear) return std::max(1 - d, 0.0);
  // Keys's cubic, factored so that it is exactly zero at the neighbouring pixels.
  if (d < 1) return (d - 1) * ((cubic_a + 2) * d * d - d - 1);
  return d < 2 ? cubic_a * (d - 1) * (d - 2) * (d - 2) : 0;
}

Range slice_range(int64_t size, int64_t start, int64_t end, int64_t step) {
  // Going backwards, the bounds run from just before the first element to the last.
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto position = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, lowest + size);
  };
  const int64_t distance = (position(end) - position(start)) * (step > 0 ? 1 : -1);
  if (distance <= 0) return {};
  step = std::clamp(step, -distance, distance);  // A longer step takes the same one element.
  return {.start = position(start), .count = ceil_div(distance, std::abs(step)), .step = step};
}

std::vector<Range> slice_ranges(const Graph& graph, const Node& node) {
  const auto list = [&](size_t position) {
    const Constant* constant = graph.constant(node.input(position));
    return constant != nullptr ? constant->integers() : Sizes{};
  };
  const Sizes sizes = graph.sizes(node.input(0));
  const Sizes starts = list(1);
  const Sizes ends = list(2);
  const Sizes axes = list(3);
  const Sizes steps = list(4);

  std::vector<Range> ranges;
  for (const int64_t size : sizes) ranges.push_back({.count = size});
  for (int64_t i = 0; i < std::ssize(starts); ++i) {
    const int64_t axis = resolve_axis(entry_or(axes, i, i), sizes.size());
    ranges[axis] = slice_range(sizes[axis], starts[i], ends[i], entry_or(steps, i, 1));
  }
  return ranges;
}

}  // namespace inlay::graph
