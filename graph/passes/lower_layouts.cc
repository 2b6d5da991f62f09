// Transposes drift towards the outputs: a node that can work on a transpose's operand does so, and
// its result is transposed instead. Two that meet become one, or none.

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

using Permutation = Sizes;  // As in Transpose, with no negative axes.

Permutation permutation_of(const Transpose& transpose) {
  Permutation axes = transpose.axes;
  for (int64_t& axis : axes) axis = resolve_axis(axis, axes.size());
  return axes;
}

Permutation inverse(const Permutation& axes) {
  Permutation result(axes.size());
  for (int64_t i = 0; i < std::ssize(axes); ++i) result[axes[i]] = i;
  return result;
}

Sizes permuted(const Sizes& list, const Permutation& axes) {
  Sizes result;
  for (const int64_t axis : axes) result.push_back(list[axis]);
  return result;
}

// `x` transposed by a node called `name`, merged with the Transpose that made `x`, if one did.
ValueId transposed(Graph& graph, ValueId x, Permutation axes, const std::string& name) {
  if (const auto* before = op_if<Transpose>(graph.producer(x))) {
    axes = permuted(permutation_of(*before), axes);
    x = graph.producer(x)->inputs[0];
  }
  return std::ranges::is_sorted(axes) ? x : graph.add_node(name, Transpose{axes}, {x});
}

// The constant's sizes at the permutation's rank and in its order, if no element has to move.
std::optional<Sizes> sizes_transposed_in_place(const Constant& constant, const Permutation& axes) {
  Sizes sizes = constant.sizes();
  sizes.insert(sizes.begin(), axes.size() - sizes.size(), 1);
  Permutation long_axes = axes;
  std::erase_if(long_axes, [&](int64_t axis) { return sizes[axis] == 1; });
  if (!std::ranges::is_sorted(long_axes)) return std::nullopt;
  return permuted(sizes, axes);
}

// An operand of an elementwise node or a Concat, transposed. Nothing, if that would take a copy.
std::optional<ValueId> transposed_operand(Graph& graph, ValueId id, const Permutation& axes) {
  const Value value = graph.value(id);
  if (value.constant) {
    const std::optional<Sizes> sizes = sizes_transposed_in_place(*value.constant, axes);
    if (!sizes || (value.type.quantization && !encoding_of(value.type))) return std::nullopt;
    return graph.add_constant(value.name, {value.type.dtype, *sizes, value.constant->bytes()},
                              value.type.quantization);
  }
  if (value.type.shape.size() < axes.size()) {
    Sizes leading(axes.size() - value.type.shape.size());
    std::iota(leading.begin(), leading.end(), 0);
    id = graph.add_node(value.name + "/unsqueezed", Unsqueeze{leading}, {id});
  }
  return transposed(graph, id, axes, value.name + "/transposed");
}

// Computes the node's output as `op` of `inputs`, transposed by `axes`.
ValueId add_then_transpose(Rewriter& rewriter, const Node& node, Op op, std::vector<ValueId> inputs,
                           const Permutation& axes) {
  const ValueId result = rewriter.add_in_place_of(node, std::move(op), std::move(inputs));
  return transposed(rewriter.graph(), result, axes, node.name + "/transposed");
}

ValueId make_channels_first(Rewriter& rewriter, const Node& node) {
  Graph& graph = rewriter.graph();
  const bool one_dimensional = graph.value(node.output).type.shape.size() == 3;
  const Permutation to_first = one_dimensional ? Permutation{0, 2, 1} : Permutation{0, 3, 1, 2};
  Op op = node.op;
  window_of(op)->layout = Layout::nchw;
  std::vector<ValueId> inputs = node.inputs;
  inputs[kInput] = transposed(graph, inputs[kInput], to_first, node.name + "/channels_first");
  return add_then_transpose(rewriter, node, op, inputs, inverse(to_first));
}

// How the first of the node's transposed operands was transposed, among those of full rank.
std::optional<Permutation> permutation_before(const Graph& graph, const Node& node) {
  const size_t rank = graph.value(node.output).type.shape.size();
  for (const ValueId id : node.inputs) {
    const auto* transpose = op_if<Transpose>(graph.producer(id));
    if (transpose != nullptr && transpose->axes.size() == rank) return permutation_of(*transpose);
  }
  return std::nullopt;
}

std::optional<ValueId> move_transpose_past(Rewriter& rewriter, const Node& node) {
  const std::optional<Permutation> axes = permutation_before(rewriter.graph(), node);
  if (!axes) return std::nullopt;
  std::vector<ValueId> inputs;
  for (const ValueId id : node.inputs) {
    const std::optional<ValueId> input = transposed_operand(rewriter.graph(), id, inverse(*axes));
    if (!input) return std::nullopt;
    inputs.push_back(*input);
  }
  Op op = node.op;
  if (auto* concat = std::get_if<Concat>(&op)) {
    concat->axis = (*axes)[resolve_axis(concat->axis, axes->size())];
  }
  return add_then_transpose(rewriter, node, op, inputs, *axes);
}

std::optional<ValueId> lower(Rewriter& rewriter, const Node& node) {
  if (const auto* transpose = op_if<Transpose>(&node)) {
    return transposed(rewriter.graph(), node.inputs[0], permutation_of(*transpose), node.name);
  }
  if (const Window* window = window_of(node.op); window && window->layout == Layout::nhwc) {
    return make_channels_first(rewriter, node);
  }
  if (is_any_of<Unary, Clamp, Binary, Cast, Quantize, Dequantize, Concat>(node.op)) {
    return move_transpose_past(rewriter, node);
  }
  return std::nullopt;
}

}  // namespace

Graph lower_layouts(const Graph& graph) { return Rewriter::apply(graph, lower); }

}  // namespace inlay::graph
