// Operators that work on each element alone.

#include <algorithm>
#include <optional>
#include <string_view>

#include "frontends/onnx/lowerings.h"
#include "frontends/onnx/tensors.h"

namespace inlay::onnx {
namespace {

using graph::Binary;
using graph::Unary;

template <Unary::Kind kKind>
void unary(Node& node) {
  node.produce(Unary{kKind}, {node.input(0)});
}

template <Binary::Kind kKind>
void binary(Node& node) {
  node.produce(Binary{kKind}, {node.input(0), node.input(1)});
}

void leaky_relu(Node& node) {
  const Unary op{.kind = Unary::Kind::leaky_relu, .alpha = node.real("alpha", 0.01F)};
  node.produce(op, {node.input(0)});
}

void hard_sigmoid(Node& node) {
  const Unary op{.kind = Unary::Kind::hard_sigmoid,
                 .alpha = node.real("alpha", 0.2F),
                 .beta = node.real("beta", 0.5F)};
  node.produce(op, {node.input(0)});
}

void swish(Node& node) {
  if (node.real("alpha", 1) != 1) node.refuse("an alpha other than 1");
  unary<Unary::Kind::silu>(node);
}

std::optional<float> clip_bound(Node& node, std::string_view name, size_t position) {
  if (node.opset() < 11) return node.find<float>(name);
  if (!node.has_input(position)) return std::nullopt;
  const graph::Constant bound = node.reals(node.input(position), name);
  require(bound.count() == 1, "'{}' must be one number, but is {}", name, to_string(bound.sizes()));
  return bound.at<float>(0);
}

void clip(Node& node) {
  graph::Clamp clamp;
  clamp.high = clip_bound(node, "max", 2).value_or(clamp.high);
  // Where the bounds cross, the upper one wins.
  clamp.low = std::min(clip_bound(node, "min", 1).value_or(clamp.low), clamp.high);
  node.produce(clamp, {node.input(0)});
}

void cast(Node& node) {
  const graph::Cast cast{to_dtype(node.required<int64_t>("to"))};
  node.ignore({"saturate", "round_mode"});  // They concern only 8-bit floats.
  const ValueId x = node.input(0);
  if (node.type(x).dtype == cast.to) {
    node.produce(x);
  } else {
    node.produce(cast, {x});
  }
}

void identity(Node& node) { node.produce(node.input(0)); }

void dropout(Node& node) {
  node.ignore({"ratio", "seed"});
  node.ignore_input(1);
  if (const auto training = node.constant_input(2, "training_mode")) {
    const auto is_set = [](std::byte byte) { return byte != std::byte{0}; };
    if (std::ranges::any_of(training->bytes().span(), is_set)) node.refuse("training_mode = 1");
  }
  identity(node);
}

}  // namespace

Lowerings elementwise_lowerings() {
  return {
      {"Add", binary<Binary::Kind::add>},
      {"Cast", cast},
      {"Clip", clip},
      {"Div", binary<Binary::Kind::divide>},
      {"Dropout", dropout},
      {"Floor", unary<Unary::Kind::floor>},
      {"HardSigmoid", hard_sigmoid},
      {"HardSwish", unary<Unary::Kind::hard_swish>},
      {"Identity", identity},
      {"LeakyRelu", leaky_relu},
      {"Mul", binary<Binary::Kind::multiply>},
      {"PRelu", binary<Binary::Kind::prelu>},
      {"Relu", unary<Unary::Kind::relu>},
      {"Sigmoid", unary<Unary::Kind::sigmoid>},
      {"Sqrt", unary<Unary::Kind::sqrt>},
      {"Sub", binary<Binary::Kind::subtract>},
      {"Swish", swish},
      {"Tanh", unary<Unary::Kind::tanh>},
  };
}

}  // namespace inlay::onnx
