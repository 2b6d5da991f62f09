// Operators that keep every element, and change only the axes.

#include <algorithm>
#include <optional>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

void reshape(Node& node) {
  const graph::Reshape reshape{.literal_zero = node.flag("allowzero")};
  node.produce(reshape, {node.input(0), node.input(1)});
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

}  // namespace

Lowerings reshaping_lowerings() {
  return {
      {"Flatten", flatten},     {"Reshape", reshape},     {"Squeeze", squeeze},
      {"Transpose", transpose}, {"Unsqueeze", unsqueeze},
  };
}

}  // namespace inlay::onnx
