// Work that exporters write though it changes nothing: x * 1, a mask of zeros, a pad of no width.

#include <algorithm>

#include "graph/geometry.h"
#include "graph/passes/patterns.h"

namespace inlay::graph {
namespace {

using enum Binary::Kind;

// The operand that the node passes on, provided that the types agree.
Match passed_on(const Graph& graph, const Node& node) {
  const ValueId x = node.inputs[0];
  const auto beside = [&](float neutral) {
    return [&graph, neutral](ValueId a, ValueId b) {
      return is_filled_with(graph, b, neutral) ? Match(a) : std::nullopt;
    };
  };
  if (is_binary(&node, add)) return in_either_order(node, beside(0));
  if (is_binary(&node, multiply)) return in_either_order(node, beside(1));
  if (is_binary(&node, subtract)) return beside(0)(x, node.inputs[1]);
  if (is_binary(&node, divide)) return beside(1)(x, node.inputs[1]);
  if (is_any_of<Expand, Cast>(node.op)) return x;
  if (!is_known(graph.value(x).type.shape)) return std::nullopt;

  if (is_reshaping(node.op)) return x;
  if (is_any_of<Pad>(node.op)) {
    const Constant* pads = graph.constant(node.inputs[1]);
    if (pads != nullptr && std::ranges::count(pads->integers(), 0) == pads->count()) return x;
  }
  if (is_any_of<Slice>(node.op)) {
    const auto forwards = [](const Range& range) { return range.step > 0; };
    if (std::ranges::all_of(slice_ranges(graph, node), forwards)) return x;
  }
  return std::nullopt;
}

// A Binary node broadcasts by itself, so an Expand before it is needless if the other operand has
// the whole shape.
Match without_expand(Rewriter& rewriter, const Node& node) {
  const Graph& graph = rewriter.graph();
  const Shape& shape = graph.value(node.output).type.shape;
  if (!is_any_of<Binary>(node.op) || !is_known(shape)) return std::nullopt;
  for (const size_t i : {0, 1}) {
    const Node* expand = graph.producer(node.inputs[i]);
    if (op_if<Expand>(expand) && graph.value(node.inputs[1 - i]).type.shape == shape) {
      std::vector<ValueId> inputs = node.inputs;
      inputs[i] = expand->inputs[0];
      return rewriter.add_in_place_of(node, node.op, inputs);
    }
  }
  return std::nullopt;
}

}  // namespace

Match drop_identity(Rewriter& rewriter, const Node& node) {
  const Graph& graph = rewriter.graph();
  const TensorType& type = graph.value(node.output).type;
  const Match x = is_known(type.shape) ? passed_on(graph, node) : std::nullopt;
  return x && graph.value(*x).type == type ? x : without_expand(rewriter, node);
}

}  // namespace inlay::graph
