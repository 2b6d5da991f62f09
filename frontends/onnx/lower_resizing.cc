// Operators that grow or shrink a tensor along its axes, by resampling or by padding.

#include <cmath>
#include <optional>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Constant;
using graph::kAbsent;
using graph::Pad;
using graph::Resize;

Sizes resolve_axes(Sizes axes, int64_t rank) {
  for (int64_t& axis : axes) axis = graph::resolve_axis(axis, rank);
  return axes;
}

// `defaults`, with `entries` in place of those at `positions`. The graph computes it, since the
// entries may depend on sizes that are not known yet.
ValueId override_entries(Node& node, ValueId defaults, const Sizes& positions, ValueId entries) {
  const Shape shape = node.type(entries).shape;
  require(shape.size() == 1 && (!shape[0].known() || shape[0].size == std::ssize(positions)),
          "'axes' calls for a list of {}, but it is {}", positions.size(), to_string(shape));
  const int64_t length = node.type(defaults).shape[0].size;
  Sizes sources = axis_range(0, length);
  for (int64_t i = 0; i < std::ssize(positions); ++i) sources[positions[i]] = length + i;
  const ValueId both = node.add(graph::Concat{.axis = 0}, {defaults, entries});
  const ValueId list = node.add(graph::Gather{}, {both, node.add_list(sources)});
  const std::optional<Constant> known = node.scope().evaluate(list);
  return known ? node.add(*known) : list;
}

// The positions of `axes` in a list that has every axis's start, and then every axis's end.
Sizes at_both_ends(const Sizes& axes, int64_t rank) {
  Sizes positions = axes;
  for (const int64_t axis : axes) positions.push_back(rank + axis);
  return positions;
}

Resize::Mode read_mode(Node& node) {
  return node.choice<Resize::Mode>("mode", {{"nearest", Resize::Mode::nearest},
                                            {"linear", Resize::Mode::linear},
                                            {"cubic", Resize::Mode::cubic}});
}

void upsample(Node& node) {
  const Resize resize{.mode = read_mode(node),
                      .coordinates = Resize::Coordinates::asymmetric,
                      .rounding = Resize::Rounding::floor};
  node.produce(resize, {node.input(0), node.sizing_term(1, "scales").id()});
}

Resize read_resize(Node& node) {
  using Coordinates = Resize::Coordinates;
  using Rounding = Resize::Rounding;
  const Resize::Mode mode = read_mode(node);
  return {
      .mode = mode,
      .coordinates =
          node.choice<Coordinates>("coordinate_transformation_mode",
                                   {{"half_pixel", Coordinates::half_pixel},
                                    {"pytorch_half_pixel", Coordinates::pytorch_half_pixel},
                                    {"align_corners", Coordinates::align_corners},
                                    {"asymmetric", Coordinates::asymmetric},
                                    {"half_pixel_symmetric", Coordinates::half_pixel_centred},
                                    {"tf_half_pixel_for_nn", Coordinates::pixel_centres},
                                    {"tf_crop_and_resize", Coordinates::region}}),
      .rounding =
          node.choice<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::half_down},
                                                 {"round_prefer_ceil", Rounding::half_up},
                                                 {"floor", Rounding::floor},
                                                 {"ceil", Rounding::ceil}}),
      .cubic_a = node.real("cubic_coeff_a", Resize{}.cubic_a),
      .antialias = node.flag("antialias") && mode != Resize::Mode::nearest,
      .exclude_outside = node.flag("exclude_outside"),
      .fill = node.real("extrapolation_value", 0),
  };
}

// Opset 11 has no way to leave the scales out but to give an empty list.
bool has_list(Node& node, size_t position) {
  return node.has_input(position) && node.term(position).shape() != Shape{0};
}

std::vector<float> read_region(Node& node, const Sizes& axes, int64_t rank) {
  if (has_list(node, 2)) unsupported("'tf_crop_and_resize' with scales; give sizes");
  std::vector<float> whole(rank, 0);
  whole.resize(2 * rank, 1);
  const ValueId region =
      override_entries(node, node.add(Constant::of({2 * rank}, whole)), at_both_ends(axes, rank),
                       node.term(1).cast(DType::f32).id());
  return node.reals(region, "roi").floats();
}

// From opset 19 ONNX's own tests align the corners of the scaled length before it is rounded down,
// while ONNX Runtime and PyTorch align those of the result.
void check_corners(Node& node, const Term& x, ValueId scales) {
  const Constant* factors = node.scope().graph().constant(scales);
  if (node.opset() < 19 || factors == nullptr || factors->count() != x.rank()) return;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const float length = static_cast<float>(x.dim(axis).size) * factors->floats()[axis];
    if (x.dim(axis).known() && length != std::floor(length)) {
      unsupported(
          "'align_corners' with a scale that gives part of a pixel, on which engines disagree; "
          "give sizes");
    }
  }
}

void resize(Node& node) {
  if (node.opset() < 11) {
    upsample(node);
    return;
  }
  using Fit = std::optional<graph::Reduce::Kind>;
  Resize resize = read_resize(node);
  const Fit fit =
      node.choice<Fit>("keep_aspect_ratio_policy", {{"stretch", std::nullopt},
                                                    {"not_larger", graph::Reduce::Kind::min},
                                                    {"not_smaller", graph::Reduce::Kind::max}});
  const Sizes given_axes = node.integers("axes");
  const Term x = node.term(0);
  const int64_t rank = x.rank();
  const Sizes axes = given_axes.empty() ? axis_range(0, rank) : resolve_axes(given_axes, rank);
  node.ignore_input(1);
  if (resize.coordinates == Resize::Coordinates::region)
    resize.region = read_region(node, axes, rank);

  ValueId scales = has_list(node, 2) ? node.sizing_term(2, "scales").id() : kAbsent;
  ValueId sizes = has_list(node, 3) ? node.sizing_term(3, "sizes").id() : kAbsent;
  require((scales == kAbsent) != (sizes == kAbsent), "it needs exactly one of scales and sizes");
  if (fit && sizes != kAbsent) {
    const Term lengths = x.sizes(axes).cast(DType::f32);
    const Term scale = (Term(node, sizes).cast(DType::f32) / lengths).reduce(*fit, {0});
    scales = scale.expanded({std::ssize(axes)}).id();
    sizes = (scale * lengths + 0.5).cast(DType::i64).id();
  }
  if (scales != kAbsent && (fit || !given_axes.empty())) {
    scales = override_entries(node, node.add(Constant::of({rank}, std::vector<float>(rank, 1))),
                              axes, scales);
  }
  if (sizes != kAbsent && !given_axes.empty())
    sizes = override_entries(node, x.sizes().id(), axes, sizes);
  if (resize.coordinates == Resize::Coordinates::align_corners && sizes == kAbsent)
    check_corners(node, x, scales);
  node.produce(resize, {x.id(), scales, sizes});
}

void pad(Node& node) {
  const Pad pad{node.choice<Pad::Mode>("mode", {{"constant", Pad::Mode::constant},
                                                {"reflect", Pad::Mode::reflect},
                                                {"edge", Pad::Mode::edge},
                                                {"wrap", Pad::Mode::wrap}})};
  const ValueId x = node.input(0);
  if (node.opset() < 11) {
    const float fill = node.real("value", 0);
    node.produce(pad, {x, node.add_list(node.required<Sizes>("pads")),
                       fill != 0 ? node.add_scalar(fill, node.type(x).dtype) : kAbsent});
    return;
  }

  ValueId pads = node.sizing_term(1, "pads").id();
  if (const auto given = node.constant_input(3, "axes")) {
    const int64_t rank = node.rank(x);
    const Sizes positions = at_both_ends(resolve_axes(given->integers(), rank), rank);
    pads = override_entries(node, node.add_list(Sizes(2 * rank, 0)), positions, pads);
  }
  ValueId fill = has_list(node, 2) ? node.input(2) : kAbsent;
  // ONNX's default is a stored zero, and the graph's a real one.
  if (const TensorType type = node.type(x); fill == kAbsent && type.quantization) {
    fill = node.add_scalar(0, type.dtype);
  }
  node.produce(pad, {x, pads, fill});
}

}  // namespace

Lowerings resizing_lowerings() {
  return {
      {"Pad", pad},
      {"Resize", resize},
      {"Upsample", upsample},
  };
}

}  // namespace inlay::onnx
