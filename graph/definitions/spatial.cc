// The operators that slide a window over the spatial axes, or resample them.

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"
#include "graph/definitions/results.h"
#include "graph/geometry.h"

namespace inlay::graph {
namespace {

// The number of spatial axes.
size_t check_image(const Operand& x) {
  x.check_min_rank(3);
  const size_t axes = x.rank() - 2;
  if (axes > 2) {
    unsupported("{} has {} spatial axes, but only 1 or 2 are supported", x.describe(), axes);
  }
  return axes;
}

// A list is empty, or has an entry for each spatial axis.
void check_list(std::string_view name, const Sizes& list, size_t axes, int64_t lowest,
                int64_t highest) {
  require(list.empty() || list.size() == axes, "{} has {} entries for {} spatial axes", name,
          list.size(), axes);
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] >= lowest && list[i] <= highest) continue;
    check_range(fmt::format("{}[{}]", name, i), list[i], lowest, highest);
  }
}

void check_window(const Window& window, size_t axes, int64_t lowest_pad) {
  check_enum("padding", window.padding, Window::Padding::same_lower);
  check_enum("layout", window.layout, Layout::nhwc);
  check_list("strides", window.strides, axes, 1, kMaxStep);
  check_list("dilations", window.dilations, axes, 1, kMaxStep);
  check_list("pads_begin", window.pads_begin, axes, lowest_pad, kMaxLength);
  check_list("pads_end", window.pads_end, axes, lowest_pad, kMaxLength);
}

const Dim& channels_of(const Operand& x, const Window& window) {
  return x.shape()[window.channel_axis(x.rank())];
}

// The kernel's sizes.
std::span<const Dim> check_weights(const Operand& weights, const Operand& x, int64_t groups) {
  require(weights.rank() == x.rank(), "{} must have as many axes as {}", weights.describe(),
          x.describe());
  check_range("groups", groups, 1, kMaxLength);
  const Dim& grouped = weights.shape()[0];
  require(!grouped.known() || grouped.size % groups == 0,
          "the first axis of {} does not divide into {} groups", weights.describe(), groups);
  const auto kernel = std::span(weights.shape()).subspan(2);
  for (const Dim& size : kernel) {
    if (size.known()) check_range("a kernel size", size.size, 1, kMaxLength);
  }
  return kernel;
}

// The channels of all groups, from the weights' second axis.
Dim channels_in_groups(const Operand& weights, int64_t groups) {
  return product(Shape{weights.shape()[1], groups});
}

void check_channels(const Operand& x, const Window& window, const Operand& weights,
                    const Dim& expected) {
  const Dim& channels = channels_of(x, window);
  require(unify(channels, expected).has_value(), "{} has {} channels, but {} are for {}",
          x.describe(), channels.size, weights.describe(), expected.size);
}

template <class Layer>
Dim output_size(const Layer& layer, size_t index, const Dim& input, const Dim& kernel) {
  if (!kernel.known()) return {};
  if (!input.known()) {
    // At stride 1 the output is the input plus a constant. So if one size passes through, all do.
    const Axis probe = axis_of(layer, index, kMaxLength, kernel.size);
    return probe.stride == 1 && probe.output == probe.input ? input : Dim{};
  }
  const Axis axis = axis_of(layer, index, input.size, kernel.size);
  require(axis.output > 0 || (axis.output == 0 && axis.input == 0),
          "spatial axis {} has no output: its input is {}, the kernel spans {}, and the pads are "
          "{} and {}; give a larger input",
          index, axis.input, axis.extent(), axis.begin, axis.end);
  return axis.output;
}

template <class Layer>
Shape output_shape(const Layer& layer, const Operand& x, const Dim& channels,
                   std::span<const Dim> kernel) {
  Shape shape = x.shape();
  shape[layer.window.channel_axis(x.rank())] = channels;
  for (size_t i = 0; i < kernel.size(); ++i) {
    Dim& size = shape[layer.window.first_spatial_axis() + i];
    size = output_size(layer, i, size, kernel[i]);
  }
  return shape;
}

Dim scaled(const Dim& size, float scale) {
  require(scale > 0 && scale <= kMaxStep, "a scale is {}, but must be above 0 and at most {}",
          scale, kMaxStep);
  if (scale == 1) return size;
  if (!size.known()) return {};
  if (scale == std::floor(scale)) return size.size * static_cast<int64_t>(scale);
  return static_cast<int64_t>(static_cast<float>(size.size) * scale);  // In f32, 10 * 0.7F is 7.
}

// The axes that are known to be resampled. A scale may do that and still keep the size.
int count_resized(const Operand& x, const Shape& shape, const Constant* scales) {
  int count = 0;
  for (int64_t i = 0; i < std::ssize(shape); ++i) {
    const bool same =
        scales != nullptr ? scales->at<float>(i) == 1 : unify(x.shape()[i], shape[i]).has_value();
    if (!same) ++count;
  }
  return count;
}

void check_filter(const Resize& resize, const Operand& x) {
  const auto is_finite = [](float number) { return std::isfinite(number); };
  const size_t bounds = resize.coordinates == Resize::Coordinates::region ? 2 * x.rank() : 0;
  require(resize.region.size() == bounds && std::ranges::all_of(resize.region, is_finite),
          "the region must be {} finite numbers", bounds);
  require(is_finite(resize.cubic_a), "cubic_a is {}, but must be finite", resize.cubic_a);
  require(!resize.antialias || resize.mode != Resize::Mode::nearest,
          "nearest has no filter for antialias to widen");
  if (!resize.has_two_taps()) x.check_float();
}

}  // namespace

TensorType Conv::infer(const Operands& in) const {
  const auto [x, weights, bias, scale] = in.named("x", "weights", "bias?", "scale?");
  check_window(window, check_image(x), /*lowest_pad=*/0);
  const auto kernel = check_weights(weights, x, groups);
  check_channels(x, window, weights, channels_in_groups(weights, groups));
  const Dim& channels = weights.shape()[0];
  bias.check_vector(channels);
  scale.check_vector(channels);
  return linear_type(in, {x, weights, bias, scale, /*channel_axis=*/0},
                     output_shape(*this, x, channels, kernel));
}

TensorType Deconv::infer(const Operands& in) const {
  const auto [x, weights, bias, scale] = in.named("x", "weights", "bias?", "scale?");
  const size_t axes = check_image(x);
  check_window(window, axes, /*lowest_pad=*/-kMaxLength);
  check_list("output_padding", output_padding, axes, 0, kMaxLength);
  check_list("output_sizes", output_sizes, axes, 1, kMaxLength);
  const auto kernel = check_weights(weights, x, groups);
  check_channels(x, window, weights, weights.shape()[0]);
  const Dim channels = channels_in_groups(weights, groups);
  bias.check_vector(channels);
  scale.check_vector(channels);

  Shape shape = output_shape(*this, x, channels, kernel);
  for (size_t i = 0; i < output_sizes.size(); ++i) {
    shape[window.first_spatial_axis() + i] = output_sizes[i];  // Even if x's size is open.
  }
  // Where each group has one input channel, a scale for each of those serves its outputs too.
  const std::optional<Quantization>& quantization = weights.type().quantization;
  const bool by_group = quantization && quantization->axis == 0 && weights.shape()[0] == groups;
  return linear_type(in, {x, weights, bias, scale, /*channel_axis=*/by_group ? 0U : 1U}, shape);
}

TensorType Pool::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  const size_t axes = check_image(x);
  check_enum("kind", kind, Kind::average);
  check_window(window, axes, /*lowest_pad=*/0);
  require(!kernel.empty(), "it lacks a kernel");
  check_list("kernel", kernel, axes, 1, kMaxLength);
  const Shape shape = output_shape(*this, x, channels_of(x, window), to_shape(kernel));
  return kind == Kind::max ? chosen_type(in, x, shape) : computed_type(in, x, shape);
}

TensorType InsertZeros::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  const size_t axes = check_image(x);
  check_window(window, axes, /*lowest_pad=*/0);
  require(window.padding == Window::Padding::given, "it takes no padding rule: give the border");
  check_list("dilations", window.dilations, axes, 1, 1);
  return moved_type(x, output_shape(*this, x, channels_of(x, window), Shape(axes, 1)));
}

TensorType Resize::infer(const Operands& in) const {
  const auto [x, scales, sizes] = in.named("x", "scales?", "sizes?");
  check_enum("mode", mode, Mode::cubic);
  check_enum("coordinates", coordinates, Coordinates::region);
  check_enum("rounding", rounding, Rounding::ceil);
  x.check_min_rank(1);
  require(scales || sizes, "it needs scales or sizes");
  const int64_t rank = std::ssize(x.shape());
  scales.check_f32();
  scales.check_vector(rank);
  check_filter(*this, x);

  Shape shape(rank);
  if (const Constant* factors = scales.constant()) {
    for (int64_t i = 0; i < rank; ++i) shape[i] = scaled(x.shape()[i], factors->at<float>(i));
  }
  if (const std::optional<Sizes> wanted = sizes.integer_list(rank)) {
    for (int64_t i = 0; i < rank; ++i) {
      const int64_t size = (*wanted)[i];
      require(size == 0 || (size > 0 && x.shape()[i].size != 0), "{} cannot be resized to {}",
              x.describe(), to_string(*wanted));
      shape[i] = size;
    }
  }
  // The coordinates, too, have to be known before anything runs.
  if ((sizes && !sizes.constant()) || (scales && !scales.constant())) shape = Shape(rank);
  if (mode == Mode::nearest) return chosen_type(in, x, shape);
  if (x.quantized() && count_resized(x, shape, scales.constant()) > 2) {
    unsupported("{} can be interpolated along two axes at most; dequantize it first", x.describe());
  }
  return computed_type(in, x, shape);
}

TensorType GridSample::infer(const Operands& in) const {
  const auto [x, grid] = in.named("x", "grid");
  check_enum("mode", mode, Resize::Mode::cubic);
  check_enum("border", border, Border::reflect);
  x.check_float();
  grid.check_float();
  x.check_min_rank(3);
  require(grid.rank() == x.rank(), "{} must have as many axes as {}", grid.describe(),
          x.describe());
  const std::span<const Dim> spatial = std::span(x.shape()).subspan(2);
  require(known_count(spatial) > 0, "{} has no pixels to sample", x.describe());

  Shape shape = grid.shape();
  shape.front() = x.shape()[0];
  shape.back() = std::ssize(spatial);
  grid.check_shape(shape);
  shape.pop_back();
  shape.insert(shape.begin() + 1, x.shape()[1]);
  return {x.dtype(), shape};
}

}  // namespace inlay::graph
