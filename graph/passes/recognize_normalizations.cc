// Layer and RMS normalisation that is spelled out with means, and group normalisation that is
// spelled as an instance normalisation between two reshapes.

#include <algorithm>
#include <string>

#include "graph/axes.h"
#include "graph/passes/patterns.h"

namespace inlay::graph {
namespace {

using enum Binary::Kind;

struct Mean {
  ValueId x;
  Sizes axes;  // In order, and none negative.

  bool operator==(const Mean&) const = default;
};

std::optional<Mean> mean_of(const Graph& graph, ValueId id) {
  const Node* node = graph.producer(id);
  const auto* reduce = op_if<Reduce>(node);
  if (reduce == nullptr || reduce->kind != Reduce::Kind::mean || !reduce->keep_axes) {
    return std::nullopt;
  }
  Mean mean = {node->inputs[0], reduce->axes};
  for (int64_t& axis : mean.axes) axis = resolve_axis(axis, graph.value(id).type.shape.size());
  std::ranges::sort(mean.axes);
  return mean;
}

// x - mean(x)
Match centred(const Graph& graph, ValueId id, const Sizes& axes) {
  const Node* node = graph.producer(id);
  if (!is_binary(node, subtract)) return std::nullopt;
  const ValueId x = node->inputs[0];
  return mean_of(graph, node->inputs[1]) == Mean{x, axes} ? Match(x) : std::nullopt;
}

struct Normalized {
  ValueId x;
  Normalize op;
};

// numerator / sqrt(mean(numerator^2) + epsilon), given what is under the root.
std::optional<Normalized> normalized(const Graph& graph, ValueId numerator, Match radicand) {
  const Node* sum = radicand ? graph.producer(*radicand) : nullptr;
  if (!is_binary(sum, add)) return std::nullopt;
  return in_either_order(*sum, [&](ValueId a, ValueId b) -> std::optional<Normalized> {
    const std::optional<Mean> variance = mean_of(graph, a);
    const std::optional<float> epsilon = number_of(graph, b);
    const Match squared = variance ? power_of(graph, variance->x, 2) : std::nullopt;
    if (!squared || !epsilon) return std::nullopt;

    // Some exporters subtract the mean twice over, once for each use.
    const Match x = centred(graph, numerator, variance->axes);
    if (x && x == centred(graph, *squared, variance->axes)) {
      return Normalized{*x, {variance->axes, *epsilon}};
    }
    if (squared != numerator) return std::nullopt;
    return Normalized{numerator, {variance->axes, *epsilon, /*centre=*/false}};
  });
}

Match root_of(const Graph& graph, ValueId id) {
  const Node* node = graph.producer(id);
  if (is_binary(node, power) && number_of(graph, node->inputs[1]) == 0.5F) return node->inputs[0];
  return unary_of(graph, id, {Unary::Kind::sqrt});
}

Match inverse_root_of(const Graph& graph, ValueId id) {
  const Node* node = graph.producer(id);
  if (is_binary(node, power) && number_of(graph, node->inputs[1]) == -0.5F) return node->inputs[0];
  const bool inverts = is_binary(node, divide) && number_of(graph, node->inputs[0]) == 1;
  return inverts ? root_of(graph, node->inputs[1]) : std::nullopt;
}

// The scale and the bias that follow are left for the epilogue.
Match recognize_spelled_out(Rewriter& rewriter, const Node& node) {
  const Graph& graph = rewriter.graph();
  std::optional<Normalized> match;
  if (is_binary(&node, divide)) {
    match = normalized(graph, node.inputs[0], root_of(graph, node.inputs[1]));
  } else if (is_binary(&node, multiply)) {
    match = in_either_order(node, [&](ValueId a, ValueId b) {
      return normalized(graph, a, inverse_root_of(graph, b));
    });
  }
  if (!match || graph.value(match->x).type != graph.value(node.output).type) return std::nullopt;
  return rewriter.add_in_place_of(node, match->op, {match->x});
}

ValueId add_reshape(Graph& graph, const std::string& name, ValueId x, const Sizes& sizes) {
  const ValueId shape =
      graph.add_constant(name + "/shape", Constant::of({std::ssize(sizes)}, sizes));
  return graph.add_node(name, Reshape{}, {x, shape});
}

// Flattening a group to one axis would make a channels-last picture change its layout and back.
// Splitting the channels, and spanning the other axes as they are, does not.
Match recognize_groups(Rewriter& rewriter, const Node& node) {
  Graph& graph = rewriter.graph();
  const Node* inner = graph.producer(node.inputs[0]);
  if (!is_reshaping(node.op) || op_if<Normalize>(inner) == nullptr) return std::nullopt;
  const Node* flatten = graph.producer(inner->inputs[0]);
  const TensorType& type = graph.value(node.output).type;
  if (flatten == nullptr || !is_reshaping(flatten->op) || !is_known(type.shape) ||
      !is_known(graph.value(flatten->output).type.shape) ||
      graph.value(flatten->inputs[0]).type != type) {
    return std::nullopt;
  }
  const auto is_neutral = [&](size_t operand, float number) {
    return inner->input(operand) == kAbsent || is_filled_with(graph, inner->input(operand), number);
  };
  Normalize op = std::get<Normalize>(inner->op);
  const Sizes flat = graph.sizes(flatten->output);
  Sizes sizes = graph.sizes(node.output);
  if (flat.size() != 3 || sizes.size() < 3 || sizes.size() == kMaxRank ||
      element_count(flat) == 0 || flat[0] != sizes[0] || sizes[1] % flat[1] != 0 ||
      op.axes.size() != 1 || resolve_axis(op.axes[0], 3) != 2 || !is_neutral(1, 1) ||
      !is_neutral(2, 0)) {
    return std::nullopt;
  }

  const std::string name = inner->name;
  ValueId x = flatten->inputs[0];
  const int64_t groups = flat[1];
  if (groups > 1) {
    sizes[1] /= groups;
    sizes.insert(sizes.begin() + 1, groups);
    x = add_reshape(graph, name + "/groups", x, sizes);
  }
  op.axes = first_axes(std::ssize(sizes));
  op.axes.erase(op.axes.begin(), op.axes.begin() + (groups > 1 ? 2 : 1));
  const ValueId y = graph.add_node(name, op, {x});
  return groups > 1 ? add_reshape(graph, node.name, y, graph.sizes(node.output)) : y;
}

}  // namespace

Match recognize_normalization(Rewriter& rewriter, const Node& node) {
  return is_any_of<Binary>(node.op) ? recognize_spelled_out(rewriter, node)
                                    : recognize_groups(rewriter, node);
}

}  // namespace inlay::graph
