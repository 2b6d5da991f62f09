// Operators that grow or shrink a tensor along its axes, by resampling or by padding.

#include <optional>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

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
  return node.add(graph::Gather{}, {both, node.add_list(sources)});
}

Resize::Mode read_mode(Node& node) {
  return node.choice<Resize::Mode>(
      "mode", {{"nearest", Resize::Mode::nearest}, {"linear", Resize::Mode::linear}});
}

void upsample(Node& node) {
  const Resize resize{.mode = read_mode(node),
                      .coordinates = Resize::Coordinates::asymmetric,
                      .rounding = Resize::Rounding::floor};
  node.produce(resize, {node.input(0), node.input(1)});
}

Resize read_resize(Node& node) {
  using Coordinates = Resize::Coordinates;
  using Rounding = Resize::Rounding;
  node.refuse_if_set("antialias");
  node.choice<bool>("keep_aspect_ratio_policy", {{"stretch", true}});
  // These, and the region of interest, matter only in modes that are refused.
  node.ignore({"cubic_coeff_a", "exclude_outside", "extrapolation_value"});
  node.ignore_input(1);
  return {
      .mode = read_mode(node),
      .coordinates =
          node.choice<Coordinates>("coordinate_transformation_mode",
                                   {{"half_pixel", Coordinates::half_pixel},
                                    {"pytorch_half_pixel", Coordinates::pytorch_half_pixel},
                                    {"align_corners", Coordinates::align_corners},
                                    {"asymmetric", Coordinates::asymmetric}}),
      .rounding =
          node.choice<Rounding>("nearest_mode", {{"round_prefer_floor", Rounding::half_down},
                                                 {"round_prefer_ceil", Rounding::half_up},
                                                 {"floor", Rounding::floor},
                                                 {"ceil", Rounding::ceil}}),
  };
}

// Opset 11 has no way to leave the scales out but to give an empty list.
ValueId input_unless_empty(Node& node, size_t position) {
  const ValueId list = node.optional_input(position);
  return list == kAbsent || node.type(list).shape == Shape{0} ? kAbsent : list;
}

void resize(Node& node) {
  if (node.opset() < 11) {
    upsample(node);
    return;
  }
  const Resize resize = read_resize(node);
  const ValueId x = node.input(0);
  ValueId scales = input_unless_empty(node, 2);
  ValueId sizes = input_unless_empty(node, 3);

  const int64_t rank = node.rank(x);
  if (const Sizes axes = resolve_axes(node.integers("axes"), rank); !axes.empty()) {
    if (scales != kAbsent) {
      const ValueId ones = node.add(graph::Constant::of({rank}, std::vector<float>(rank, 1)));
      scales = override_entries(node, ones, axes, scales);
    }
    if (sizes != kAbsent) sizes = override_entries(node, node.add_shape_of(x), axes, sizes);
  }
  node.produce(resize, {x, scales, sizes});
}

void pad(Node& node) {
  const Pad pad{node.choice<Pad::Mode>("mode", {{"constant", Pad::Mode::constant},
                                                {"reflect", Pad::Mode::reflect},
                                                {"edge", Pad::Mode::edge}})};
  const ValueId x = node.input(0);
  if (node.opset() < 11) {
    const float fill = node.real("value", 0);
    node.produce(pad, {x, node.add_list(node.required<Sizes>("pads")),
                       fill != 0 ? node.add_scalar(fill, node.type(x).dtype) : kAbsent});
    return;
  }

  ValueId pads = node.input(1);
  if (const auto given = node.constant_input(3, "axes")) {
    const int64_t rank = node.rank(x);
    const Sizes axes = resolve_axes(given->integers(), rank);
    Sizes positions = axes;
    for (const int64_t axis : axes) positions.push_back(rank + axis);
    pads = override_entries(node, node.add_list(Sizes(2 * rank, 0)), positions, pads);
  }
  ValueId fill = input_unless_empty(node, 2);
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
