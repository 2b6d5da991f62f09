// Activations that an exporter spelled out.

#include <array>
#include <limits>
#include <numbers>

#include "graph/passes/patterns.h"

namespace inlay::graph {
namespace {

constexpr Unary kHardSigmoid{.kind = Unary::Kind::hard_sigmoid, .alpha = 1.0F / 6, .beta = 0.5F};

Match sixth_of(const Graph& graph, ValueId id) { return scaled(graph, id, 1.0F / 6); }
Match half_of(const Graph& graph, ValueId id) { return scaled(graph, id, 0.5F); }

Match clamp_of(const Graph& graph, ValueId id, float low, float high) {
  const Node* node = graph.producer(id);
  const auto* clamp = op_if<Clamp>(node);
  if (clamp == nullptr || clamp->low != low || clamp->high != high) return std::nullopt;
  return node->inputs[0];
}

// clamp(x + 3, 0, 6)
Match ramp_of(const Graph& graph, ValueId id) {
  const Match sum = clamp_of(graph, id, 0, 6);
  return sum ? shifted(graph, *sum, 3) : std::nullopt;
}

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

// erf(x / sqrt(2))
Match exact_step_of(const Graph& graph, ValueId id) {
  const Match argument = unary_of(graph, id, {Unary::Kind::erf});
  return argument ? scaled(graph, *argument, 1 / std::numbers::sqrt2_v<float>) : std::nullopt;
}

// tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))
Match tanh_step_of(const Graph& graph, ValueId id) {
  constexpr float kSlope = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  const Match argument = unary_of(graph, id, {Unary::Kind::tanh});
  const Match sum = argument ? scaled(graph, *argument, kSlope) : std::nullopt;
  if (!sum) return std::nullopt;
  return both_of(graph, *sum, Binary::Kind::add, itself, [&](const Graph& /*graph*/, ValueId term) {
    const Match cube = scaled(graph, term, 0.044715F);
    return cube ? power_of(graph, *cube, 3) : std::nullopt;
  });
}

// x * (1 + step(x)) / 2, wherever the half is taken.
template <Match (*StepOf)(const Graph&, ValueId)>
Match gelu_of(const Graph& graph, ValueId id) {
  const auto gate_of = [&](const Graph& /*graph*/, ValueId gate) {
    const Match step = shifted(graph, gate, 1);
    return step ? StepOf(graph, *step) : std::nullopt;
  };
  if (const Match whole = half_of(graph, id)) return product_of(graph, *whole, itself, gate_of);
  if (const Match x = product_of(graph, id, half_of, gate_of)) return x;
  return product_of(graph, id, itself, [&](const Graph& /*graph*/, ValueId half) {
    const Match gate = half_of(graph, half);
    return gate ? gate_of(graph, *gate) : std::nullopt;
  });
}

struct Activation {
  Match (*match)(const Graph&, ValueId);
  Unary unary;
};

constexpr auto kActivations = std::to_array<Activation>({
    {relu_of, {.kind = Unary::Kind::relu}},
    {hard_sigmoid_of, kHardSigmoid},
    {hard_swish_of, {.kind = Unary::Kind::hard_swish}},
    {silu_of, {.kind = Unary::Kind::silu}},
    {gelu_of<exact_step_of>, {.kind = Unary::Kind::gelu}},
    {gelu_of<tanh_step_of>, {.kind = Unary::Kind::gelu_tanh}},
});

}  // namespace

Match recognize_activation(Rewriter& rewriter, const Node& node) {
  const Graph& graph = rewriter.graph();
  for (const auto& [match, unary] : kActivations) {
    const Match x = match(graph, node.output);
    // A number with more axes than x, all of size 1, changes the shape.
    if (x && graph.value(*x).type == graph.value(node.output).type) {
      return rewriter.add_in_place_of(node, unary, {*x});
    }
  }
  return std::nullopt;
}

}  // namespace inlay::graph
