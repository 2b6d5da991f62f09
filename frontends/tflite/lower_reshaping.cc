// Operators that keep every element and change only the axes, and SHAPE, which reads them.

#include "frontends/tflite/lowerings.h"

namespace inlay::tflite {
namespace {

using graph::Reshape;

// Older files have the shape in the options, where [0] stands for a scalar's.
void reshape(Node& node) {
  Sizes sizes = integers_of(node.options<schema::ReshapeOptions>().new_shape());
  if (sizes == Sizes{0}) sizes.clear();
  const ValueId x = node.input(0);
  ValueId shape = node.optional_input(1);
  if (shape == graph::kAbsent || node.rank(shape) != 1) shape = node.add_list(sizes);
  node.produce(node.select(Reshape{.literal_zero = true}, {x, shape}));
}

void squeeze(Node& node) {
  Sizes axes = integers_of(node.options<schema::SqueezeOptions>().squeeze_dims());
  const ValueId x = node.input(0);
  if (axes.empty()) axes = frontends::axes_of_size_one(node.type(x).shape);
  node.produce(node.select(graph::Squeeze{axes}, {x}));
}

void expand_dims(Node& node) {
  node.produce(node.select(graph::Unsqueeze{{node.integer(1, "axis")}}, {node.input(0)}));
}

void transpose(Node& node) {
  node.produce(node.select(graph::Transpose{node.integers(1, "perm")}, {node.input(0)}));
}

// Gives an image six axes and swaps the middle two, which trades the rows of a block of pixels for
// its place in the row of blocks. A 0 is the batch.
void swap_blocks(Node& node, ValueId x, const Sizes& split, const Sizes& merged) {
  const ValueId blocks = node.add(Reshape{}, {x, node.add_list(split)});
  const ValueId swapped = node.select(graph::Transpose{{0, 1, 3, 2, 4, 5}}, {blocks});
  node.produce(node.add(Reshape{}, {swapped, node.add_list(merged)}));
}

void depth_to_space(Node& node) {
  const int64_t block = node.options<schema::DepthToSpaceOptions>().block_size();
  const ValueId x = node.image(0);
  const int64_t height = node.known_size(x, 1);
  const int64_t width = node.known_size(x, 2);
  const int64_t depth = node.known_size(x, 3);
  require(block > 0 && depth > 0 && depth % (block * block) == 0,
          "{0} channels do not divide into blocks of {1}x{1}", depth, block);
  swap_blocks(node, x, {0, height, width, block, block, -1},
              {0, height * block, width * block, -1});
}

void space_to_depth(Node& node) {
  const int64_t block = node.options<schema::SpaceToDepthOptions>().block_size();
  const ValueId x = node.image(0);
  const int64_t height = node.known_size(x, 1);
  const int64_t width = node.known_size(x, 2);
  require(block > 0 && height % block == 0 && width % block == 0,
          "{0}x{1} pixels do not divide into blocks of {2}x{2}", height, width, block);
  swap_blocks(node, x, {0, height / block, block, width / block, block, -1},
              {0, height / block, width / block, -1});
}

// Its options only repeat the output's type.
void shape(Node& node) {
  const graph::Cast cast{node.output_type().dtype};
  node.produce(node.select(cast, {node.add_shape_of(node.input(0))}));
}

}  // namespace

Lowerings reshaping_lowerings() {
  return {
      {"DEPTH_TO_SPACE", depth_to_space},
      {"EXPAND_DIMS", expand_dims},
      {"RESHAPE", reshape},
      {"SHAPE", shape},
      {"SPACE_TO_DEPTH", space_to_depth},
      {"SQUEEZE", squeeze},
      {"TRANSPOSE", transpose},
  };
}

}  // namespace inlay::tflite
