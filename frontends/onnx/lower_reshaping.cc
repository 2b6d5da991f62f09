// Operators that keep every element, and change only the axes.

#include <algorithm>
#include <optional>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

void reshape(Node& node) {
  const graph::Reshape reshape{.literal_zero = node.flag("allowzero")};
  node.produce(reshape, {node.input(0), node.sizing_term(1, "shape").id()});
}

void flatten(Node& node) {
  const graph::Flatten flatten{.axis = node.integer("axis", 1)};
  node.produce(flatten, {node.input(0)});
}

void squeeze(Node& node) {
  Sizes axes = node.moved_integers("axes", 13, 1).value_or(Sizes{});
  const ValueId x = node.input(0);
  if (axes.empty()) axes = frontends::axes_of_size_one(node.type(x).shape);
  if (axes.empty()) {
    node.produce(x);
  } else {
    node.produce(graph::Squeeze{axes}, {x});
  }
}

void unsqueeze(Node& node) {
  const std::optional<Sizes> axes = node.moved_integers("axes", 13, 1);
  require(axes.has_value(), "'axes' is missing");
  node.produce(graph::Unsqueeze{*axes}, {node.input(0)});
}

void transpose(Node& node) {
  Sizes axes = node.integers("perm");
  const ValueId x = node.input(0);
  if (axes.empty()) {
    axes = axis_range(0, node.rank(x));
    std::ranges::reverse(axes);
  }
  node.produce(graph::Transpose{axes}, {x});
}

// Channels are ordered by block and then by depth, or the other way round.
struct Blocks {
  explicit Blocks(Node& node)
      : side(node.required<int64_t>("blocksize")),
        depth_first(node.choice<bool>("mode", {{"DCR", false}, {"CRD", true}})),
        x(node.term(0)) {
    require(side > 0 && x.rank() == 4, "{} cannot have blocks of {}", to_string(x.shape()), side);
  }

  int64_t side;
  bool depth_first;
  Term x;
};

void depth_to_space(Node& node) {
  const auto [side, depth_first, x] = Blocks(node);
  const Term step = x.list({side});
  const Term depth = x.size(1) / step / step;
  const Term blocks = depth_first ? x.reshaped({x.size(0), depth, side, side, x.sizes({2, 3})})
                                        .transposed({0, 1, 4, 2, 5, 3})
                                  : x.reshaped({x.size(0), side, side, depth, x.sizes({2, 3})})
                                        .transposed({0, 3, 4, 1, 5, 2});
  node.produce(blocks.reshaped({x.size(0), depth, x.sizes({2, 3}) * step}));
}

void space_to_depth(Node& node) {
  const auto [side, depth_first, x] = Blocks(node);
  const Term step = x.list({side});
  const Term rows = x.size(2) / step;
  const Term columns = x.size(3) / step;
  const Term blocks =
      x.reshaped({x.sizes({0, 1}), rows, side, columns, side})
          .transposed(depth_first ? Sizes{0, 1, 3, 5, 2, 4} : Sizes{0, 3, 5, 1, 2, 4});
  node.produce(blocks.reshaped({x.size(0), x.size(1) * step * step, rows, columns}));
}

}  // namespace

Lowerings reshaping_lowerings() {
  return {
      {"DepthToSpace", depth_to_space}, {"Flatten", flatten}, {"Reshape", reshape},
      {"SpaceToDepth", space_to_depth}, {"Squeeze", squeeze}, {"Transpose", transpose},
      {"Unsqueeze", unsqueeze},
  };
}

}  // namespace inlay::onnx
