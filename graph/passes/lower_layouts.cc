// Transposes drift towards the outputs: a node that can work on a transpose's operand does so, and
// its result is transposed instead. Two that meet become one, or none.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "graph/axes.h"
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

// A data operand, transposed. Nothing, if that would take a copy.
std::optional<ValueId> transposed_operand(Graph& graph, ValueId id, const Permutation& axes) {
  const Value value = graph.value(id);
  if (value.constant) {
    const std::optional<Sizes> sizes = sizes_transposed_in_place(*value.constant, axes);
    if (!sizes || (value.type.quantization && !encoding_of(value.type))) return std::nullopt;
    return graph.add_constant(value.name, {value.type.dtype, *sizes, value.constant->bytes()},
                              value.type.quantization);
  }
  if (value.type.shape.size() < axes.size()) {
    const Sizes leading = first_axes(std::ssize(axes) - std::ssize(value.type.shape));
    id = graph.add_node(value.name + "/unsqueezed", Unsqueeze{leading}, {id});
  }
  return transposed(graph, id, axes, value.name + "/transposed");
}

// Replaces a constant operand that has one or more rounds of an entry for each axis. False if the
// operand is computed.
bool reorder_list(Graph& graph, Node& node, size_t operand, const Permutation& axes) {
  if (node.input(operand) == kAbsent) return true;
  const Value list = graph.value(node.input(operand));
  if (!list.constant) return false;
  const auto reordered = [&](const auto& entries) {
    auto result = entries;
    for (size_t i = 0; i < entries.size(); ++i) {
      const size_t axis = i % axes.size();
      result[i - axis + axes[axis]] = entries[i];
    }
    return Constant::of(list.constant->sizes(), result);
  };
  node.inputs[operand] = graph.add_constant(list.name, list.type.dtype == DType::f32
                                                           ? reordered(list.constant->floats())
                                                           : reordered(list.constant->integers()));
  return true;
}

// Makes a node speak of the axes that its data had before being transposed by `axes`. A visit
// returns false if it cannot.
struct Renumberer {
  Graph& graph;
  Node& node;
  const Permutation& axes;

  void renumber(int64_t& axis) const { axis = axes[resolve_axis(axis, axes.size())]; }

  bool operator()(auto& /*op*/) const { return is_elementwise(node.op); }
  bool operator()(Pad& /*op*/) const { return reorder_list(graph, node, 1, axes); }
  bool operator()(Resize& op) const {
    return op.region.empty() && reorder_list(graph, node, 1, axes) &&
           reorder_list(graph, node, 2, axes);
  }
  bool operator()(Concat& op) const {
    renumber(op.axis);
    return true;
  }
  bool operator()(Softmax& op) const {
    renumber(op.axis);
    return true;
  }
  bool operator()(Reduce& op) const {
    for (int64_t& axis : op.axes) renumber(axis);
    return true;
  }
  bool operator()(Requantize& op) const {
    // With no per-channel operand, the axis need not exist.
    if (op.axis >= -std::ssize(axes) && op.axis < std::ssize(axes)) renumber(op.axis);
    return true;
  }
  bool operator()(Slice& /*op*/) const {
    constexpr size_t kAxes = 3;
    const Constant* starts = graph.constant(node.input(1));
    const Constant* given = graph.constant(node.input(kAxes));
    if (starts == nullptr || (given == nullptr && node.input(kAxes) != kAbsent)) return false;
    Sizes sliced = given != nullptr ? given->integers() : first_axes(starts->count());
    for (int64_t& axis : sliced) renumber(axis);
    node.inputs.resize(std::max(node.inputs.size(), kAxes + 1));
    node.inputs[kAxes] =
        graph.add_constant(node.name + "/axes", Constant::of({std::ssize(sliced)}, sliced));
    return true;
  }
};

// How many of a node's leading operands are data, rather than parameters.
size_t count_data_operands(const Node& node) {
  return is_any_of<Binary, Concat>(node.op) ? node.inputs.size() : 1;
}

// What is left of a permutation in the node's output, which may have fewer axes.
Permutation permutation_after(const Node& node, const Permutation& axes) {
  const auto* reduce = op_if<Reduce>(&node);
  if (reduce == nullptr || reduce->keep_axes) return axes;
  Permutation kept;
  for (const int64_t axis : axes) {
    if (std::ranges::count(reduce->axes, axis) > 0) continue;
    const auto is_before = [&](int64_t dropped) { return dropped < axis; };
    kept.push_back(axis - std::ranges::count_if(reduce->axes, is_before));
  }
  return kept;
}

// Adds `node`, and transposes its result.
ValueId add_then_transpose(Graph& graph, const Node& node, const Permutation& axes) {
  const ValueId result = graph.add_node(node, graph.value(node.output).name);
  return transposed(graph, result, axes, node.name + "/transposed");
}

// The node's output, computed in another order of axes and then transposed by `axes`.
std::optional<ValueId> with_transpose_last(Graph& graph, Node node, const Permutation& axes) {
  if (!std::visit(Renumberer{graph, node, axes}, node.op)) return std::nullopt;
  for (size_t i = 0; i < count_data_operands(node); ++i) {
    const std::optional<ValueId> input = transposed_operand(graph, node.inputs[i], inverse(axes));
    if (!input) return std::nullopt;
    node.inputs[i] = *input;
  }
  return add_then_transpose(graph, node, permutation_after(node, axes));
}

ValueId make_channels_first(Rewriter& rewriter, Node node) {
  Graph& graph = rewriter.graph();
  const bool one_dimensional = graph.value(node.output).type.shape.size() == 3;
  const Permutation to_first = one_dimensional ? Permutation{0, 2, 1} : Permutation{0, 3, 1, 2};
  ValueId& x = node.inputs[kInput];
  // No transpose has drifted past a Pad of the model's input. One between them would stop a fold.
  if (op_if<Pad>(graph.producer(x)) != nullptr && !rewriter.is_shared(x)) {
    x = with_transpose_last(graph, *graph.producer(x), inverse(to_first)).value_or(x);
  }
  x = transposed(graph, x, to_first, node.name + "/channels_first");
  window_of(node.op)->layout = Layout::nchw;
  return add_then_transpose(graph, node, inverse(to_first));
}

// How the first of the node's transposed data operands was transposed, among those of full rank.
std::optional<Permutation> permutation_before(const Graph& graph, const Node& node) {
  const size_t rank = graph.value(node.output).type.shape.size();
  for (const ValueId id : std::span(node.inputs).first(count_data_operands(node))) {
    const auto* transpose = op_if<Transpose>(graph.producer(id));
    if (transpose != nullptr && transpose->axes.size() >= rank) return permutation_of(*transpose);
  }
  return std::nullopt;
}

std::optional<ValueId> lower(Rewriter& rewriter, const Node& node) {
  Graph& graph = rewriter.graph();
  if (const auto* transpose = op_if<Transpose>(&node)) {
    return transposed(graph, node.inputs[0], permutation_of(*transpose), node.name);
  }
  if (is_reshaping(node.op)) {
    // One that changes nothing would still keep transposes apart, and cost a copy.
    const Shape& shape = rewriter.graph().value(node.output).type.shape;
    if (is_known(shape) && shape == rewriter.graph().value(node.inputs[0]).type.shape) {
      return node.inputs[0];
    }
  }
  if (const Window* window = window_of(node.op); window && window->layout == Layout::nhwc) {
    return make_channels_first(rewriter, node);
  }
  const std::optional<Permutation> axes = permutation_before(graph, node);
  return axes ? with_transpose_last(graph, node, *axes) : std::nullopt;
}

}  // namespace

Graph lower_layouts(Graph graph) { return Rewriter::apply(std::move(graph), lower); }

}  // namespace inlay::graph
