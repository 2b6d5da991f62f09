// Operators that grow or shrink a tensor along its axes, by resampling or by padding.

#include "frontends/tflite/lowerings.h"

namespace inlay::tflite {
namespace {

using graph::Pad;
using graph::Resize;

// The image's shape, with the height and width that the second input gives.
ValueId resized_shape(Node& node, ValueId x) {
  const ValueId size = node.input(1);
  const Shape shape = node.type(x).shape;
  require(node.type(size).shape == Shape{2}, "'size' is {}, but must be a list of 2",
          to_string(node.type(size)));
  if (node.is_constant(size) && shape[0].known() && shape[3].known()) {
    const Sizes sides = node.integers(1, "size");
    return node.add_list({shape[0].size, sides[0], sides[1], shape[3].size});
  }
  const ValueId both = node.add(graph::Concat{.axis = 0},
                                {node.add_shape_of(x), node.add(graph::Cast{DType::i64}, {size})});
  return node.add(graph::Gather{}, {both, node.add_list({0, 4, 5, 3})});
}

template <Resize::Mode kMode, class Options>
void resize(Node& node) {
  const auto& options = node.options<Options>();
  Resize resize{.mode = kMode, .rounding = Resize::Rounding::half_up};
  if (options.align_corners()) {
    if (options.half_pixel_centers()) node.refuse("align_corners with half_pixel_centers");
    resize.coordinates = Resize::Coordinates::align_corners;
  } else if (!options.half_pixel_centers()) {
    resize.coordinates = Resize::Coordinates::asymmetric_f32;
    resize.rounding = Resize::Rounding::floor;
  }
  const ValueId x = node.image(0);
  node.produce(node.select(resize, {x, graph::kAbsent, resized_shape(node, x)}));
}

// The file has a pair for each axis.
ValueId read_pads(Node& node) {
  const Sizes pairs = node.integers(1, "paddings");
  Sizes pads;
  for (const size_t side : {0, 1}) {
    for (size_t i = side; i < pairs.size(); i += 2) pads.push_back(pairs[i]);
  }
  return node.add_list(pads);
}

void pad(Node& node) {
  node.produce(node.select(Pad{}, {node.input(0), read_pads(node), node.optional_input(2)}));
}

void mirror_pad(Node& node) {
  const schema::MirrorMode mode = node.options<schema::MirrorPadOptions>().mode();
  if (mode != schema::MirrorMode::REFLECT) {
    node.refuse("mode " + spelling(mode, schema::EnumNameMirrorMode));
  }
  node.produce(node.select(Pad{Pad::Mode::reflect}, {node.input(0), read_pads(node)}));
}

}  // namespace

Lowerings resizing_lowerings() {
  return {
      {"MIRROR_PAD", mirror_pad},
      {"PAD", pad},
      {"PADV2", pad},
      {"RESIZE_BILINEAR", resize<Resize::Mode::linear, schema::ResizeBilinearOptions>},
      {"RESIZE_NEAREST_NEIGHBOR",
       resize<Resize::Mode::nearest, schema::ResizeNearestNeighborOptions>},
  };
}

}  // namespace inlay::tflite
