#include "graph/passes/patterns.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/encoding.h"
#include "graph/passes/passes.h"

namespace inlay::graph {
namespace {

using enum Binary::Kind;

// Exporters write a sixth with as few as six digits: 0.166667.
constexpr float kRelativeTolerance = 3e-6F;

Match recognize(Rewriter& rewriter, const Node& node) {
  // In a quantised graph, the rounding after each step is part of the result.
  if (!is_float(rewriter.graph().value(node.output).type.dtype)) return std::nullopt;
  for (const auto rule :
       {drop_identity, recognize_activation, recognize_normalization, recognize_attention}) {
    if (const Match replacement = rule(rewriter, node)) return replacement;
  }
  return std::nullopt;
}

}  // namespace

Graph recognize_idioms(Graph graph) { return Rewriter::apply(std::move(graph), recognize); }

bool is_near(float value, float wanted) {
  return std::abs(value - wanted) <= kRelativeTolerance * wanted;
}

std::optional<float> number_of(const Graph& graph, ValueId id) {
  const Constant* constant = graph.constant(id);
  if (constant == nullptr || constant->count() != 1 || !is_float(constant->dtype())) {
    return std::nullopt;
  }
  return constant->floats()[0];
}

bool is_number(const Graph& graph, ValueId id, float wanted) {
  const std::optional<float> number = number_of(graph, id);
  return number && is_near(*number, wanted);
}

bool is_filled_with(const Graph& graph, ValueId id, float number) {
  const Constant* constant = graph.constant(id);
  if (constant == nullptr || constant->count() == 0 || !is_float(constant->dtype())) return false;
  // Most weights differ at once, and are not worth copying.
  if (constant->dtype() == DType::f32 && constant->at<float>(0) != number) return false;
  return std::ranges::count(constant->floats(), number) == constant->count();
}

Match unary_of(const Graph& graph, ValueId id, const Unary& wanted) {
  const Node* node = graph.producer(id);
  const auto* unary = op_if<Unary>(node);
  const bool same = unary != nullptr && unary->kind == wanted.kind &&
                    is_near(unary->alpha, wanted.alpha) && is_near(unary->beta, wanted.beta);
  return same ? Match(node->inputs[0]) : std::nullopt;
}

Match shifted(const Graph& graph, ValueId id, float number) {
  const Node* node = graph.producer(id);
  if (!is_binary(node, add)) return std::nullopt;
  return in_either_order(*node, [&](ValueId x, ValueId other) {
    return is_number(graph, other, number) ? Match(x) : std::nullopt;
  });
}

std::optional<Multiple> multiple_of(const Graph& graph, ValueId id) {
  const auto times = [&](ValueId x, ValueId other) -> std::optional<Multiple> {
    const std::optional<float> factor = number_of(graph, other);
    return factor ? std::optional(Multiple{x, *factor}) : std::nullopt;
  };
  const Node* node = graph.producer(id);
  if (is_binary(node, multiply)) return in_either_order(*node, times);
  if (!is_binary(node, divide)) return std::nullopt;
  std::optional<Multiple> multiple = times(node->inputs[0], node->inputs[1]);
  if (multiple) multiple->factor = 1 / multiple->factor;
  return multiple;
}

Match scaled(const Graph& graph, ValueId id, float factor) {
  const std::optional<Multiple> multiple = multiple_of(graph, id);
  return multiple && is_near(multiple->factor, factor) ? Match(multiple->x) : std::nullopt;
}

Match power_of(const Graph& graph, ValueId id, int exponent) {
  if (exponent == 1) return id;
  const Node* node = graph.producer(id);
  if (is_binary(node, power) && number_of(graph, node->inputs[1]) == static_cast<float>(exponent)) {
    return node->inputs[0];
  }
  return product_of(graph, id, itself, [&](const Graph& /*graph*/, ValueId rest) {
    return power_of(graph, rest, exponent - 1);
  });
}

}  // namespace inlay::graph
