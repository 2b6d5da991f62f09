// LSTM, GRU and RNN. In each direction, one product gives the input's share of every step's gates.

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::kAbsent;
using graph::Recurrent;
using Words = std::vector<std::string>;

// The positions of the inputs.
constexpr size_t kX = 0;
constexpr size_t kW = 1;
constexpr size_t kR = 2;
constexpr size_t kB = 3;
constexpr size_t kLengths = 4;
constexpr size_t kHidden = 5;
constexpr size_t kCell = 6;
constexpr size_t kPeepholes = 7;

// Whether each of the layer's directions runs backwards.
std::vector<bool> read_directions(Node& node) {
  return node.choice<std::vector<bool>>(
      "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
}

// Whether each direction has these activations, which exporters spell in either case.
bool repeats(Words given, const Words& wanted) {
  for (size_t i = 0; i < given.size(); ++i) {
    std::ranges::transform(given[i], given[i].begin(),
                           [](unsigned char c) { return std::tolower(c); });
    if (given[i] != wanted[i % wanted.size()]) return false;
  }
  return true;
}

Recurrent read_layer(Node& node, Recurrent::Kind kind) {
  using enum Recurrent::Kind;
  Recurrent layer{.kind = kind};
  layer.clip = node.real("clip", layer.clip);
  if (kind == gru) layer.reset_after = node.flag("linear_before_reset");
  if (kind == lstm) node.refuse_if_set("input_forget");
  // The weights give the size, and none of the activations below has parameters.
  node.ignore({"hidden_size", "activation_alpha", "activation_beta"});

  const Words given = node.find<Words>("activations").value_or(Words{});
  const Words usual = kind == lstm  ? Words{"sigmoid", "tanh", "tanh"}
                      : kind == gru ? Words{"sigmoid", "tanh"}
                                    : Words{"tanh"};
  if (repeats(given, usual)) return layer;
  if (kind != tanh || !repeats(given, {"relu"}))
    node.refuse(fmt::format("activations = {}", given));
  layer.kind = relu;
  return layer;
}

// The graph's layer for one direction: [planes, steps, batch, size], in f32.
Term states_of(Node& node, const Recurrent& layer, int64_t direction, bool batch_first) {
  const auto part = [&](size_t input, int64_t axis = 0) {
    return node.term(input).picked(axis, direction).widened();
  };
  const auto optional_part = [&](size_t input, int64_t axis) {
    return node.has_input(input) ? part(input, axis).id() : kAbsent;
  };
  Term x = node.term(kX).widened();
  if (batch_first) x = x.transposed({1, 0, 2});
  std::vector<Term> weights = {part(kW)};
  ValueId state_bias = kAbsent;
  if (node.has_input(kB)) {
    const Term biases = part(kB).reshaped({2, -1});
    weights.push_back(biases.picked(0, 0));
    state_bias = biases.picked(0, 1).id();
  }
  const int64_t direction_axis = batch_first ? 1 : 0;
  return {node,
          layer,
          {x.apply(graph::MatMul{.transpose_b = true}, weights).id(), part(kR).id(), state_bias,
           optional_part(kHidden, direction_axis), optional_part(kCell, direction_axis),
           optional_part(kPeepholes, 0), node.optional_input(kLengths)}};
}

template <Recurrent::Kind kKind>
void recurrent(Node& node) {
  Recurrent layer = read_layer(node, kKind);
  const std::vector<bool> directions = read_directions(node);
  const bool batch_first = node.flag("layout");
  const DType dtype = node.term(kX).dtype();

  std::vector<Term> sequences;  // Each is [steps, 1, batch, size].
  std::vector<Term> ends;       // Each is [planes, 1, batch, size].
  for (const bool reverse : directions) {
    layer.reverse = reverse;
    const Term states = states_of(node, layer, std::ssize(ends), batch_first);
    sequences.push_back(states.picked(0, 0).unsqueezed({1}));
    ends.push_back(reverse ? states.sliced(1, 0, 1) : states.sliced(1, -1, kToTheEnd));
  }

  Term y = joined(1, sequences);
  std::optional<Term> lengths = node.optional_term(kLengths);
  if (lengths) {
    lengths = lengths->cast(DType::i64).unsqueezed({1});
    y = y.positions(0).apply(graph::Compare::Kind::less, *lengths).select(y, y.like(0));
  }
  node.produce((batch_first ? y.transposed({2, 0, 1, 3}) : y).narrowed(dtype));
  const size_t planes = kKind == Recurrent::Kind::lstm ? 2 : 1;
  for (size_t plane = 0; plane < planes && plane + 1 < node.output_count(); ++plane) {
    Term last = joined(1, ends).picked(0, static_cast<int64_t>(plane));
    if (lengths) {  // As in ONNX Runtime, a sequence of no steps ends in zeros.
      last =
          lengths->like(0).apply(graph::Compare::Kind::less, *lengths).select(last, last.like(0));
    }
    node.produce((batch_first ? last.transposed({1, 0, 2}) : last).narrowed(dtype));
  }
}

}  // namespace

Lowerings recurrent_lowerings() {
  return {
      {"GRU", recurrent<Recurrent::Kind::gru>},
      {"LSTM", recurrent<Recurrent::Kind::lstm>},
      {"RNN", recurrent<Recurrent::Kind::tanh>},
  };
}

}  // namespace inlay::onnx
