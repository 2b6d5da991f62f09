#include "inlay/layers/spatial.h"

#include <algorithm>
#include <array>

#include "frontends/dsl/axes.h"
#include "frontends/dsl/draft.h"
#include "inlay/layers/movement.h"

namespace inlay {
namespace {

using dsl::Draft;

template <class Layer>
graph::Pool pool_of(const Layer& layer, graph::Pool::Kind kind, const Tensor& x) {
  const Extent& stride = layer.stride.empty() ? layer.kernel : layer.stride;
  return {.kind = kind,
          .kernel = layer.kernel.over(dsl::spatial_axes(x).size()),
          .window = dsl::window_over(x, stride, layer.padding, layer.dilation),
          .ceil_mode = layer.ceil_mode};
}

graph::Resize resize_of(const Resize& layer) {
  using Coordinates = Resize::Coordinates;
  const bool nearest = layer.mode == Resize::Mode::nearest;
  const Coordinates coordinates =
      layer.coordinates.value_or(nearest ? Coordinates::asymmetric_f32 : Coordinates::half_pixel);
  const bool asymmetric =
      coordinates == Coordinates::asymmetric || coordinates == Coordinates::asymmetric_f32;
  const Resize::Rounding rounding =
      layer.rounding.value_or(asymmetric ? Resize::Rounding::floor : Resize::Rounding::half_down);
  return {static_cast<graph::Resize::Mode>(layer.mode),
          static_cast<graph::Resize::Coordinates>(coordinates),
          static_cast<graph::Resize::Rounding>(rounding)};
}

// `whole`, which has an entry for each axis of `x`, with those of the spatial axes replaced.
template <class T, class U>
std::vector<T> with_spatial(std::vector<T> whole, const std::vector<U>& spatial, const Tensor& x) {
  const Sizes axes = dsl::spatial_axes(x);
  require(!axes.empty() && spatial.size() == axes.size(),
          "it has {} sizes or scales, but its input, {}, has {} spatial axes", spatial.size(),
          to_string(x.shape()), axes.size());
  for (size_t i = 0; i < axes.size(); ++i) whole[axes[i]] = spatial[i];
  return whole;
}

Shape spatial_shape(const Tensor& x) {
  Shape shape;
  for (const int64_t axis : dsl::spatial_axes(x)) shape.push_back(x.shape()[axis]);
  return shape;
}

// The sizes of a Resize of `x` as a tensor, for when they are settled only at planning.
Tensor sizes_when_planned(const Resize& layer, const Tensor& x) {
  const Sizes axes = dsl::spatial_axes(x);
  const Tensor spatial =
      layer.like ? *layer.like << ShapeOf{} << Gather{.indices = dsl::spatial_axes(*layer.like)}
                 : x.net().constant(Array({std::ssize(axes)}, layer.size.over(axes.size())));
  const Tensor batch = x << ShapeOf{} << Gather{.indices = {0}};
  const Tensor channels = x << ShapeOf{} << Gather{.indices = {x.channel_axis()}};
  return x.layout() == Layout::nchw ? concat({batch, channels, spatial})
                                    : concat({batch, spatial, channels});
}

}  // namespace

Tensor MaxPool::operator()(const Tensor& x) const {
  return Draft(*this, pool_of(*this, graph::Pool::Kind::max, x), x).finish();
}

Tensor AveragePool::operator()(const Tensor& x) const {
  graph::Pool pool = pool_of(*this, graph::Pool::Kind::average, x);
  pool.count_padding = count_padding;
  return Draft(*this, pool, x).finish();
}

Tensor Resize::operator()(const Tensor& x) const {
  graph::Resize op = resize_of(*this);
  op.cubic_a = cubic_a;
  op.antialias = antialias;
  op.exclude_outside = exclude_outside;
  op.region = region;
  op.fill = fill;
  if (!region.empty()) op.coordinates = graph::Resize::Coordinates::region;
  Draft draft(*this, op, x);
  const std::array given = {!scale.empty(), !size.empty(), like.has_value(), !axis_scales.empty()};
  draft.check(std::ranges::count(given, true) == 1,
              "it needs exactly one of scale, size, like and axis_scales");
  if (!axis_scales.empty()) return draft.list("scales", axis_scales).finish();

  const size_t axes = dsl::spatial_axes(x).size();
  if (!scale.empty()) {
    const std::vector<float> scales = draft.naming_errors(
        [&] { return with_spatial(std::vector<float>(x.shape().size(), 1), scale.over(axes), x); });
    return draft.list("scales", scales).finish();
  }

  draft.check(std::ranges::all_of(size.over(axes), [](int64_t n) { return n > 0; }),
              "the size is {}, but must be positive", to_string(size.over(axes)));
  const Shape shape = draft.naming_errors([&] {
    return with_spatial(x.shape(), like ? spatial_shape(*like) : to_shape(size.over(axes)), x);
  });
  if (is_known(shape)) return draft.absent().list("sizes", to_sizes(shape)).finish();

  // With sizes that are not constant, the graph knows none of the result's. A Reshape that changes
  // nothing tells it those that are known, since later layers need the number of channels.
  Sizes known;
  for (const Dim& dim : shape) known.push_back(dim.known() ? dim.size : 0);
  const Tensor sizes = draft.naming_errors([&] { return sizes_when_planned(*this, x); });
  return draft.absent().operand(sizes).finish() << Reshape{.shape = known};
}

Tensor GridSample::operator()(const Tensor& x, const Tensor& grid) const {
  const graph::GridSample op = {static_cast<graph::Resize::Mode>(mode),
                                static_cast<graph::GridSample::Border>(border), align_corners};
  Draft draft(*this, op, x);
  draft.check(x.layout() == Layout::nchw, "its input must be channels-first; add a ToLayout");
  return draft.operand(grid).finish();
}

Tensor InsertZeros::operator()(const Tensor& x) const {
  Draft draft(*this, graph::InsertZeros{dsl::window_over(x, stride, padding)}, x);
  draft.naming_errors(
      [&] { dsl::add_border(draft.op<graph::InsertZeros>().window, inner_border, /*sign=*/1); });
  return draft.finish();
}

}  // namespace inlay
