// Operators that scale each element by statistics of the others.

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Binary;
using graph::Normalize;
using graph::Unary;
using enum graph::Reduce::Kind;

constexpr float kDefaultEpsilon = 1e-5F;

void batch_normalization(Node& node) {
  const graph::BatchNorm norm{.epsilon = node.real("epsilon", kDefaultEpsilon)};
  node.ignore({"momentum"});
  node.refuse_if_set("training_mode");
  // Before that attribute, asking for the statistics was what meant training.
  if (node.opset() < 14 && node.output_count() > 1) node.refuse("the outputs of training");
  node.produce(norm, {node.input(0), node.input(1), node.input(2), node.input(3), node.input(4)});
}

float read_epsilon(Node& node) {
  node.ignore({"stash_type"});  // Statistics are never taken in less than f32.
  return node.real("epsilon", kDefaultEpsilon);
}

// Over `axis` and all the axes after it.
Normalize read_trailing(Node& node, bool centre) {
  const float epsilon = read_epsilon(node);
  const int64_t axis = node.integer("axis", -1);
  const Term x = node.term(0);
  return {.axes = axis_range(x.axis(axis), x.rank()), .epsilon = epsilon, .centre = centre};
}

void layer_normalization(Node& node) {
  if (node.output_count() > 1 && node.integer("stash_type", 1) != 1) {
    node.refuse("statistics in a type other than float");
  }
  const Normalize op = read_trailing(node, /*centre=*/true);
  node.produce(op, {node.input(0), node.input(1), node.optional_input(2)});
  if (node.output_count() == 1) return;

  const Term x = node.term(0).widened();
  const Term centre = x.reduce(mean, op.axes);
  node.produce(centre);
  if (node.output_count() == 2) return;
  const Term offsets = x - centre;
  const Term variance = (offsets * offsets).reduce(mean, op.axes);
  node.produce(x.like(1) / (variance + op.epsilon).apply(Unary::Kind::sqrt));
}

// The result has the scale's type.
void rms_normalization(Node& node) {
  const Normalize op = read_trailing(node, /*centre=*/false);
  const Term x = node.term(0);
  const Term scale = node.term(1);
  node.produce(x.dtype() == scale.dtype() ? x.apply(op, {scale})
                                          : x.apply(op).cast(scale.dtype()) * scale);
}

void instance_normalization(Node& node) {
  const float epsilon = node.real("epsilon", kDefaultEpsilon);
  const Term x = node.term(0);
  const Sizes spatial = axis_range(1, x.rank() - 1);
  node.produce(x.apply(Normalize{.axes = axis_range(2, x.rank()), .epsilon = epsilon},
                       {node.term(1).unsqueezed(spatial), node.term(2).unsqueezed(spatial)}));
}

// Scale and bias have an entry for each group before opset 21, and then for each channel.
void group_normalization(Node& node) {
  const Normalize op{.axes = {2, 3}, .epsilon = read_epsilon(node)};
  const auto groups = node.required<int64_t>("num_groups");
  require(groups > 0, "'num_groups' is {}", groups);
  const Term x = node.term(0);
  const auto by_group = [&](size_t position) {
    return node.term(position).reshaped({groups, -1, 1});
  };
  const Term grouped = x.reshaped({x.size(0), groups, x.size(1) / x.list({groups}), -1});
  node.produce(grouped.apply(op, {by_group(1), by_group(2)}).reshaped({x.sizes()}));
}

void mean_variance_normalization(Node& node) {
  Sizes axes = node.find<Sizes>("axes").value_or(Sizes{0, 2, 3});
  const float epsilon = node.real("epsilon", 1e-9F);
  const Term x = node.term(0).widened();
  if (axes.empty()) axes = axis_range(0, x.rank());
  const Term offsets = x - x.reduce(mean, axes);
  const Term deviation = (offsets * offsets).reduce(mean, axes).apply(Unary::Kind::sqrt);
  node.produce((offsets / (deviation + epsilon)).narrowed(node.term(0).dtype()));
}

void lp_normalization(Node& node) {
  const Sizes axes = {node.integer("axis", -1)};
  const int64_t p = node.integer("p", 2);
  require(p == 1 || p == 2, "'p' is {}, but must be 1 or 2", p);
  const Term x = node.term(0).widened();
  const Term norm = p == 1 ? x.apply(Unary::Kind::abs).reduce(sum, axes)
                           : (x * x).reduce(sum, axes).apply(Unary::Kind::sqrt);
  const Term divisor = norm.apply(graph::Compare::Kind::equal, x.like(0)).select(x.like(1), norm);
  node.produce((x / divisor).narrowed(node.term(0).dtype()));
}

// Its window runs along the channels, which a pool sees as the rows of a picture.
void local_response_normalization(Node& node) {
  const auto size = node.required<int64_t>("size");
  require(size > 0, "'size' is {}", size);
  const float alpha = node.real("alpha", 1e-4F);
  const float beta = node.real("beta", 0.75F);
  const float bias = node.real("bias", 1);
  const graph::Pool pool{.kind = graph::Pool::Kind::average,
                         .kernel = {size, 1},
                         .window = {.pads_begin = {(size - 1) / 2, 0}, .pads_end = {size / 2, 0}},
                         .count_padding = true};
  const Term x = node.term(0).widened();
  const Term means =
      (x * x).reshaped({x.size(0), 1, x.size(1), -1}).apply(pool).reshaped({x.sizes()});
  const Term factor = (means * alpha + bias).apply(Binary::Kind::power, x.like(-beta));
  node.produce((x * factor).narrowed(node.term(0).dtype()));
}

// Before opset 13 these run over `axis` and all the axes after it together.
template <Term (*kAlong)(const Term&, int64_t)>
void along_axis(Node& node) {
  const bool flattens = node.opset() < 13;
  const int64_t axis = node.integer("axis", flattens ? 1 : -1);
  const Term x = node.term(0);
  node.produce(!flattens || x.axis(axis) == x.rank() - 1
                   ? kAlong(x, axis)
                   : kAlong(x.apply(graph::Flatten{axis}), -1).reshaped({x.sizes()}));
}

Term softmax(const Term& x, int64_t axis) { return x.apply(graph::Softmax{axis}); }

Term log_softmax(const Term& given, int64_t axis) {
  const Term x = given.widened();
  const Term shifted = x - x.reduce(max, {axis});
  const Term total = shifted.apply(Unary::Kind::exp).reduce(sum, {axis});
  return (shifted - total.apply(Unary::Kind::log)).narrowed(given.dtype());
}

Term hardmax(const Term& x, int64_t axis) {
  const Term best = x.apply(graph::TopIndices{axis}, {x.list({1})});
  return best.apply(graph::Compare::Kind::equal, x.positions(axis)).apply(graph::Cast{x.dtype()});
}

}  // namespace

Lowerings normalization_lowerings() {
  return {
      {"BatchNormalization", batch_normalization},
      {"GroupNormalization", group_normalization},
      {"Hardmax", along_axis<hardmax>},
      {"InstanceNormalization", instance_normalization},
      {"LRN", local_response_normalization},
      {"LayerNormalization", layer_normalization},
      {"LogSoftmax", along_axis<log_softmax>},
      {"LpNormalization", lp_normalization},
      {"MeanVarianceNormalization", mean_variance_normalization},
      {"RMSNormalization", rms_normalization},
      {"Softmax", along_axis<softmax>},
  };
}

}  // namespace inlay::onnx
