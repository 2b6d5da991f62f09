// The vocabulary in which idioms are matched. A matcher takes a value and, if that is some function
// of another value, returns the other.

#pragma once

#include <optional>

#include "graph/passes/rewriter.h"

namespace inlay::graph {

using Match = std::optional<ValueId>;

// To within the digits that exporters write.
bool is_near(float value, float wanted);

// Of a constant with one floating-point element.
std::optional<float> number_of(const Graph& graph, ValueId id);
bool is_number(const Graph& graph, ValueId id, float wanted);

// Whether it is a floating-point constant, all of whose elements are exactly this.
bool is_filled_with(const Graph& graph, ValueId id, float number);

inline Match itself(const Graph& /*graph*/, ValueId id) { return id; }

Match unary_of(const Graph& graph, ValueId id, const Unary& wanted);

// x + number.
Match shifted(const Graph& graph, ValueId id, float number);

struct Multiple {
  ValueId x;
  float factor;
};

// x * factor, or x / (1 / factor).
std::optional<Multiple> multiple_of(const Graph& graph, ValueId id);
Match scaled(const Graph& graph, ValueId id, float factor);

// x to the power of 2 or 3, however that is spelled.
Match power_of(const Graph& graph, ValueId id, int exponent);

// A sum or a product whose operands, in either order, `left` and `right` match to the same value.
Match both_of(const Graph& graph, ValueId id, Binary::Kind kind, const auto& left,
              const auto& right) {
  const Node* node = graph.producer(id);
  if (!is_binary(node, kind)) return std::nullopt;
  return in_either_order(*node, [&](ValueId a, ValueId b) {
    const Match x = left(graph, a);
    return x && x == right(graph, b) ? x : std::nullopt;
  });
}

Match product_of(const Graph& graph, ValueId id, const auto& left, const auto& right) {
  return both_of(graph, id, Binary::Kind::multiply, left, right);
}

// Each rule of recognize_idioms returns the value that replaces the node's output, if any.
Match drop_identity(Rewriter& rewriter, const Node& node);
Match recognize_activation(Rewriter& rewriter, const Node& node);
Match recognize_normalization(Rewriter& rewriter, const Node& node);
Match recognize_attention(Rewriter& rewriter, const Node& node);

}  // namespace inlay::graph
