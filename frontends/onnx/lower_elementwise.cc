// Operators that work on each element alone.

#include <algorithm>
#include <optional>
#include <string_view>

#include "frontends/onnx/lowerings.h"
#include "frontends/onnx/tensors.h"
#include "graph/encoding.h"

namespace inlay::onnx {
namespace {

using graph::Binary;
using graph::Unary;
using enum Binary::Kind;

bool is_integer(const Term& x) { return x.dtype() == DType::i32 || x.dtype() == DType::i64; }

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

void relu(Node& node) {
  const Term x = node.term(0);
  node.produce(is_integer(x) ? x.apply(maximum, x.like(0)) : x.apply(Unary::Kind::relu));
}

void absolute(Node& node) {
  const Term x = node.term(0);
  node.produce(is_integer(x) ? x.apply(maximum, x * -1) : x.apply(Unary::Kind::abs));
}

void sign(Node& node) {
  const Term x = node.term(0);
  node.produce(is_integer(x) ? x.apply(maximum, x.like(-1)).apply(minimum, x.like(1))
                             : x.apply(Unary::Kind::sign));
}

void negate(Node& node) { node.produce(node.term(0) * -1); }

void reciprocal(Node& node) { node.produce(node.term(0).like(1) / node.term(0)); }

Term swish_of(Node& node) {
  const float alpha = node.real("alpha", 1);
  const Term x = node.term(0);
  return alpha == 1 ? x.apply(Unary::Kind::silu) : x * (x * alpha).apply(Unary::Kind::sigmoid);
}

Term gelu_of(Node& node) {
  const auto kind = node.choice<Unary::Kind>(
      "approximate", {{"none", Unary::Kind::gelu}, {"tanh", Unary::Kind::gelu_tanh}});
  return node.term(0).apply(kind);
}

template <Term (*kActivation)(Node&)>
void activation(Node& node) {
  node.produce(kActivation(node));
}

template <Term (*kActivation)(Node&)>
void gated(Node& node) {
  const Term gate = kActivation(node);
  node.produce(gate * node.term(1));
}

Unary elu_with(float alpha) { return {.kind = Unary::Kind::elu, .alpha = alpha}; }

void elu(Node& node) {
  const Unary op = elu_with(node.real("alpha", 1));
  node.produce(op, {node.input(0)});
}

void selu(Node& node) {
  const Unary op = elu_with(node.real("alpha", 1.6732632F));
  const float gamma = node.real("gamma", 1.050701F);
  node.produce(node.term(0).apply(op) * gamma);
}

void celu(Node& node) {
  const float alpha = node.real("alpha", 1);
  if (alpha <= 0) node.refuse("an alpha that is not positive");
  node.produce((node.term(0) / alpha).apply(elu_with(1)) * alpha);
}

void mish(Node& node) {
  const Term x = node.term(0);
  node.produce(x * x.apply(Unary::Kind::softplus).apply(Unary::Kind::tanh));
}

void softsign(Node& node) {
  const Term x = node.term(0);
  node.produce(x / (x.apply(Unary::Kind::abs) + 1));
}

void mod(Node& node) {
  const Binary op{node.flag("fmod") ? remainder : modulo};
  node.produce(op, {node.input(0), node.input(1)});
}

// The result has the base's type, whatever the exponent's.
void raise_to_power(Node& node) {
  const Term base = node.term(0);
  const Term exponent = node.term(1);
  if (is_integer(base)) {
    node.produce(base.cast(DType::f64)
                     .apply(power, exponent.cast(DType::f64))
                     .apply(graph::Cast{base.dtype()}));
  } else if (exponent.dtype() == base.dtype()) {
    node.produce(base.apply(power, exponent));
  } else {
    const Term wide = base.widened();
    node.produce(wide.apply(power, exponent.cast(wide.dtype())).narrowed(base.dtype()));
  }
}

Term fold_inputs(Node& node, Binary::Kind kind) {
  Term result = node.term(0);
  for (size_t i = 1; i < node.input_count(); ++i) result = result.apply(kind, node.term(i));
  return result;
}

template <Binary::Kind kKind>
void variadic(Node& node) {
  node.produce(fold_inputs(node, kKind));
}

void mean(Node& node) {
  node.produce(fold_inputs(node, add) / static_cast<double>(node.input_count()));
}

std::optional<float> clip_bound(Node& node, std::string_view name, size_t position) {
  if (node.opset() < 11) return node.find<float>(name);
  if (!node.has_input(position)) return std::nullopt;
  const graph::Constant bound = node.reals(node.input(position), name);
  require(bound.count() == 1, "'{}' must be one number, but is {}", name, to_string(bound.sizes()));
  return bound.at<float>(0);
}

// Where the bounds cross, the upper one wins.
void clip(Node& node) {
  const auto fits_clamp = [&](size_t position) {
    if (!node.has_input(position)) return true;
    const Term bound = node.term(position);
    return graph::is_float(bound.dtype()) && node.scope().is_constant(bound.id());
  };
  if (node.opset() < 11 || (node.input_count() > 1 && fits_clamp(1) && fits_clamp(2))) {
    graph::Clamp clamp;
    clamp.high = clip_bound(node, "max", 2).value_or(clamp.high);
    clamp.low = std::min(clip_bound(node, "min", 1).value_or(clamp.low), clamp.high);
    node.produce(clamp, {node.input(0)});
    return;
  }
  Term x = node.term(0);
  if (node.has_input(1)) x = x.apply(maximum, node.term(1).reshaped({}));
  if (node.has_input(2)) x = x.apply(minimum, node.term(2).reshaped({}));
  node.produce(x);
}

void produce_cast(Node& node, DType to) {
  node.ignore({"saturate", "round_mode"});  // They concern only 8-bit floats.
  node.produce(node.term(0).cast(to));
}

void cast(Node& node) { produce_cast(node, to_dtype(node.required<int64_t>("to"))); }

void cast_like(Node& node) { produce_cast(node, node.term(1).dtype()); }

void identity(Node& node) { node.produce(node.input(0)); }

void dropout(Node& node) {
  node.ignore({"ratio", "seed"});
  node.ignore_input(1);
  if (const auto training = node.constant_input(2, "training_mode")) {
    const auto is_set = [](std::byte byte) { return byte != std::byte{0}; };
    if (std::ranges::any_of(training->bytes().span(), is_set)) node.refuse("training_mode = 1");
  }
  identity(node);
  if (node.opset() >= 10 && node.wants_output(1)) {
    const Term x = node.term(0);
    node.produce(x.like(1).cast(DType::boolean).expanded({x.sizes()}));
  }
}

}  // namespace

Lowerings elementwise_lowerings() {
  return {
      {"Abs", absolute},
      {"Acos", unary<Unary::Kind::acos>},
      {"Acosh", unary<Unary::Kind::acosh>},
      {"Add", binary<add>},
      {"Asin", unary<Unary::Kind::asin>},
      {"Asinh", unary<Unary::Kind::asinh>},
      {"Atan", unary<Unary::Kind::atan>},
      {"Atanh", unary<Unary::Kind::atanh>},
      {"Cast", cast},
      {"CastLike", cast_like},
      {"Ceil", unary<Unary::Kind::ceil>},
      {"Celu", celu},
      {"Clip", clip},
      {"Cos", unary<Unary::Kind::cos>},
      {"Cosh", unary<Unary::Kind::cosh>},
      {"Div", binary<divide>},
      {"Dropout", dropout},
      {"Elu", elu},
      {"Erf", unary<Unary::Kind::erf>},
      {"Exp", unary<Unary::Kind::exp>},
      {"Floor", unary<Unary::Kind::floor>},
      {"GeGLU", gated<gelu_of>},
      {"Gelu", activation<gelu_of>},
      {"HardSigmoid", hard_sigmoid},
      {"HardSwish", unary<Unary::Kind::hard_swish>},
      {"Identity", identity},
      {"LeakyRelu", leaky_relu},
      {"Log", unary<Unary::Kind::log>},
      {"Max", variadic<maximum>},
      {"Mean", mean},
      {"Min", variadic<minimum>},
      {"Mish", mish},
      {"Mod", mod},
      {"Mul", binary<multiply>},
      {"Neg", negate},
      {"PRelu", binary<prelu>},
      {"Pow", raise_to_power},
      {"Reciprocal", reciprocal},
      {"Relu", relu},
      {"Round", unary<Unary::Kind::round>},
      {"Selu", selu},
      {"Sigmoid", unary<Unary::Kind::sigmoid>},
      {"Sign", sign},
      {"Sin", unary<Unary::Kind::sin>},
      {"Sinh", unary<Unary::Kind::sinh>},
      {"Softplus", unary<Unary::Kind::softplus>},
      {"Softsign", softsign},
      {"Sqrt", unary<Unary::Kind::sqrt>},
      {"Sub", binary<subtract>},
      {"Sum", variadic<add>},
      {"SwiGLU", gated<swish_of>},
      {"Swish", activation<swish_of>},
      {"Tan", unary<Unary::Kind::tan>},
      {"Tanh", unary<Unary::Kind::tanh>},
  };
}

}  // namespace inlay::onnx
