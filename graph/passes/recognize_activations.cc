#include <utility>

// Each matcher takes a value and, if that is some function of another value, returns the other.

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "graph/encoding.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

using Match = std::optional<ValueId>;
using enum Binary::Kind;

constexpr Unary kHardSigmoid{.kind = Unary::Kind::hard_sigmoid, .alpha = 1.0F / 6, .beta = 0.5F};

// Exporters write a sixth with as few as six digits: 0.166667.
constexpr float kRelativeTolerance = 3e-6F;

bool is_near(float value, float wanted) {
  return std::abs(value - wanted) <= kRelativeTolerance * wanted;
}

bool is_number(const Graph& graph, ValueId id, float wanted) {
  const Constant* constant = graph.constant(id);
  return constant != nullptr && constant->count() == 1 && is_near(constant->floats()[0], wanted);
}

// x + number, or x * number.
Match combined_with(const Graph& graph, ValueId id, Binary::Kind kind, float number) {
  const Node* node = graph.producer(id);
  if (!is_binary(node, kind)) return std::nullopt;
  return in_either_order(*node, [&](ValueId x, ValueId other) {
    return is_number(graph, other, number) ? Match(x) : std::nullopt;
  });
}

// x / 6
Match sixth_of(const Graph& graph, ValueId id) {
  const Node* node = graph.producer(id);
  if (is_binary(node, divide) && is_number(graph, node->inputs[1], 6)) return node->inputs[0];
  return combined_with(graph, id, multiply, 1.0F / 6);
}

Match clamp_of(const Graph& graph, ValueId id, float low, float high) {
  const Node* node = graph.producer(id);
  const auto* clamp = op_if<Clamp>(node);
  if (clamp == nullptr || clamp->low != low || clamp->high != high) return std::nullopt;
  return node->inputs[0];
}

Match unary_of(const Graph& graph, ValueId id, const Unary& wanted) {
  const Node* node = graph.producer(id);
  const auto* unary = op_if<Unary>(node);
  const bool same = unary != nullptr && unary->kind == wanted.kind &&
                    is_near(unary->alpha, wanted.alpha) && is_near(unary->beta, wanted.beta);
  return same ? Match(node->inputs[0]) : std::nullopt;
}

// clamp(x + 3, 0, 6)
Match ramp_of(const Graph& graph, ValueId id) {
  const Match sum = clamp_of(graph, id, 0, 6);
  return sum ? combined_with(graph, *sum, add, 3) : std::nullopt;
}

// A product whose factors, in either order, `left` and `right` match to the same value.
Match product_of(const Graph& graph, ValueId id, const auto& left, const auto& right) {
  const Node* node = graph.producer(id);
  if (!is_binary(node, multiply)) return std::nullopt;
  return in_either_order(*node, [&](ValueId a, ValueId b) {
    const Match x = left(graph, a);
    return x == right(graph, b) ? x : std::nullopt;
  });
}

Match itself(const Graph& /*graph*/, ValueId id) { return id; }

Match relu_of(const Graph& graph, ValueId id) {
  return clamp_of(graph, id, 0, std::numeric_limits<float>::infinity());
}

Match hard_sigmoid_of(const Graph& graph, ValueId id) {
  if (const Match whole = sixth_of(graph, id)) return ramp_of(graph, *whole);
  return unary_of(graph, id, kHardSigmoid);
}

Match hard_swish_of(const Graph& graph, ValueId id) {
  if (const Match whole = sixth_of(graph, id)) return product_of(graph, *whole, itself, ramp_of);
  if (const Match x = product_of(graph, id, sixth_of, ramp_of)) return x;
  return product_of(graph, id, itself, hard_sigmoid_of);
}

Match sigmoid_of(const Graph& graph, ValueId id) {
  return unary_of(graph, id, {.kind = Unary::Kind::sigmoid});
}

Match silu_of(const Graph& graph, ValueId id) { return product_of(graph, id, itself, sigmoid_of); }

struct Activation {
  Match (*match)(const Graph&, ValueId);
  Unary unary;
};

constexpr auto kActivations = std::to_array<Activation>({
    {relu_of, {.kind = Unary::Kind::relu}},
    {hard_sigmoid_of, kHardSigmoid},
    {hard_swish_of, {.kind = Unary::Kind::hard_swish}},
    {silu_of, {.kind = Unary::Kind::silu}},
});

std::optional<ValueId> recognize(Rewriter& rewriter, const Node& node) {
  const Graph& graph = rewriter.graph();
  // In a quantised graph, the rounding after each step is part of the result.
  if (!is_float(graph.value(node.output).type.dtype)) return std::nullopt;
  for (const auto& [match, unary] : kActivations) {
    const Match x = match(graph, node.output);
    // A number with more axes than x, all of size 1, changes the shape.
    if (x && graph.value(*x).type == graph.value(node.output).type) {
      return rewriter.add_in_place_of(node, unary, {*x});
    }
  }
  return std::nullopt;
}

}  // namespace

Graph recognize_activations(Graph graph) { return Rewriter::apply(std::move(graph), recognize); }

}  // namespace inlay::graph
