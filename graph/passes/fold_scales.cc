#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "graph/encoding.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

using enum Binary::Kind;

// scale * x + shift, for one channel.
struct Affine {
  double scale = 1;
  double shift = 0;
};

using Affines = std::vector<Affine>;  // One for each channel.

// Where a layer's output has its channels.
struct Channels {
  size_t axis;
  size_t rank;
  int64_t count;
};

bool is_finite(const Affine& affine) {
  return std::isfinite(static_cast<float>(affine.scale)) &&
         std::isfinite(static_cast<float>(affine.shift));
}

ValueId add_column(Graph& graph, std::string name, Sizes sizes, const Affines& affines,
                   double Affine::* column) {
  std::vector<float> elements(affines.size());
  std::ranges::transform(affines, elements.begin(),
                         [&](const Affine& affine) { return static_cast<float>(affine.*column); });
  return graph.add_constant(std::move(name), Constant::of(std::move(sizes), elements));
}

// Of a constant. None, if it is absent.
std::vector<float> floats_of(const Graph& graph, ValueId id) {
  return id == kAbsent ? std::vector<float>() : graph.constant(id)->floats();
}

// The channels of `x`, if a layer computes it that may take on more scale and bias.
std::optional<Channels> foldable_channels(const Rewriter& rewriter, ValueId x) {
  const Graph& graph = rewriter.graph();
  const Node* layer = graph.producer(x);
  if (layer == nullptr || !is_any_of<Conv, Deconv, MatMul>(layer->op) || rewriter.is_shared(x)) {
    return std::nullopt;
  }
  if (!is_float(graph.value(x).type.dtype)) return std::nullopt;
  for (const ValueId id : {layer->input(kBias), layer->input(kScale)}) {
    if (id != kAbsent && graph.constant(id) == nullptr) return std::nullopt;
  }
  const Shape& shape = graph.value(x).type.shape;
  const Window* window = window_of(layer->op);
  const size_t axis = window != nullptr ? window->channel_axis(shape.size()) : shape.size() - 1;
  if (!shape[axis].known()) return std::nullopt;
  return Channels{.axis = axis, .rank = shape.size(), .count = shape[axis].size};
}

// Adds a copy of the layer that computes `x`, with `after` applied to its scale and bias.
std::optional<ValueId> fold_into_layer(Graph& graph, ValueId x, Affines after, ValueId result) {
  Node layer = *graph.producer(x);
  const std::vector<float> bias = floats_of(graph, layer.input(kBias));
  const std::vector<float> scale = floats_of(graph, layer.input(kScale));
  for (int64_t i = 0; i < std::ssize(after); ++i) {
    if (!bias.empty()) after[i].shift += after[i].scale * bias[i];
    if (!scale.empty()) after[i].scale *= scale[i];
  }
  // Infinity does not distribute over a sum.
  if (!std::ranges::all_of(after, is_finite)) return std::nullopt;

  const Sizes sizes = {std::ssize(after)};
  layer.inputs.resize(kBias);
  layer.inputs.push_back(add_column(graph, layer.name + "/bias", sizes, after, &Affine::shift));
  if (std::ranges::count(after, 1.0, &Affine::scale) < std::ssize(after)) {
    layer.inputs.push_back(add_column(graph, layer.name + "/scale", sizes, after, &Affine::scale));
  }
  return graph.add_node(layer, graph.value(result).name);
}

// Whether broadcasting gives each channel one number, and leaves the output's shape alone.
bool is_per_channel(const Sizes& sizes, const Channels& channels) {
  if (sizes.size() > channels.rank) return false;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const bool along_channels = channels.rank - sizes.size() + i == channels.axis;
    if (sizes[i] != 1 && (!along_channels || sizes[i] != channels.count)) return false;
  }
  return true;
}

// `x op number` if `x_first`, and otherwise `number op x`.
std::optional<Affine> as_affine(Binary::Kind op, double number, bool x_first) {
  if (op == add) return Affine{.shift = number};
  if (op == subtract) return x_first ? Affine{.shift = -number} : Affine{-1, number};
  if (op == multiply) return Affine{.scale = number};
  if (op == divide && x_first) return Affine{.scale = 1 / number};
  return std::nullopt;
}

std::optional<ValueId> fold_binary(Rewriter& rewriter, const Node& node, Binary::Kind op) {
  return in_either_order(node, [&](ValueId x, ValueId other) -> std::optional<ValueId> {
    const Constant* numbers = rewriter.graph().constant(other);
    const std::optional<Channels> channels = foldable_channels(rewriter, x);
    if (!numbers || !channels || !is_per_channel(numbers->sizes(), *channels)) return std::nullopt;
    const std::vector<float> floats = numbers->floats();
    Affines affines(floats.size());
    for (size_t i = 0; i < floats.size(); ++i) {
      const std::optional<Affine> affine = as_affine(op, floats[i], x == node.inputs[0]);
      if (!affine) return std::nullopt;
      affines[i] = *affine;
    }
    if (affines.size() == 1) affines.assign(channels->count, Affine(affines.front()));
    return fold_into_layer(rewriter.graph(), x, std::move(affines), node.output);
  });
}

// Nothing, unless the statistics are constants.
std::optional<Affines> as_affines(const Graph& graph, const Node& node, const BatchNorm& norm) {
  std::vector<std::vector<float>> statistics;
  for (const ValueId id : std::span(node.inputs).subspan(1)) {
    if (graph.constant(id) == nullptr) return std::nullopt;
    statistics.push_back(graph.constant(id)->floats());
  }
  const auto& [scale, bias, mean, variance] =
      std::tie(statistics[0], statistics[1], statistics[2], statistics[3]);
  Affines affines;
  for (size_t i = 0; i < scale.size(); ++i) {
    const double factor = scale[i] / std::sqrt(double{variance[i]} + norm.epsilon);
    affines.push_back({.scale = factor, .shift = bias[i] - factor * mean[i]});
  }
  return affines;
}

std::optional<ValueId> fold_batch_norm(Rewriter& rewriter, const Node& node,
                                       const BatchNorm& norm) {
  Graph& graph = rewriter.graph();
  const ValueId x = node.inputs[0];
  const std::optional<Affines> affines = as_affines(graph, node, norm);
  if (!affines) return std::nullopt;
  if (const auto channels = foldable_channels(rewriter, x); channels && channels->axis == 1) {
    if (const auto folded = fold_into_layer(graph, x, *affines, node.output)) return folded;
  }
  Sizes sizes(graph.value(x).type.shape.size() - 1, 1);
  sizes[0] = std::ssize(*affines);
  const ValueId scale = add_column(graph, node.name + "/scale", sizes, *affines, &Affine::scale);
  const ValueId shift = add_column(graph, node.name + "/shift", sizes, *affines, &Affine::shift);

  // Both steps are in f32, since the shift may cancel most of the product.
  const DType dtype = graph.value(x).type.dtype;
  const ValueId wide =
      dtype == DType::f32 ? x : graph.add_node(node.name + "/widened", Cast{DType::f32}, {x});
  const ValueId scaled = graph.add_node(node.name + "/scaled", Binary{multiply}, {wide, scale});
  if (wide == x) return rewriter.add_in_place_of(node, Binary{add}, {scaled, shift});
  const ValueId shifted = graph.add_node(node.name + "/shifted", Binary{add}, {scaled, shift});
  return rewriter.add_in_place_of(node, Cast{dtype}, {shifted});
}

std::optional<ValueId> fold(Rewriter& rewriter, const Node& node) {
  if (const auto* binary = op_if<Binary>(&node)) return fold_binary(rewriter, node, binary->kind);
  if (const auto* norm = op_if<BatchNorm>(&node)) return fold_batch_norm(rewriter, node, *norm);
  return std::nullopt;
}

}  // namespace

Graph fold_scales(Graph graph) { return Rewriter::apply(std::move(graph), fold); }

Graph fold_scales_into_windows(Graph graph) {
  return Rewriter::apply(std::move(graph), [](Rewriter& rewriter, const Node& node) {
    const bool follows_window = std::ranges::any_of(node.inputs, [&](ValueId id) {
      const Node* layer = rewriter.graph().producer(id);
      return layer != nullptr && is_any_of<Conv, Deconv>(layer->op);
    });
    return follows_window ? fold(rewriter, node) : std::nullopt;
  });
}

}  // namespace inlay::graph
