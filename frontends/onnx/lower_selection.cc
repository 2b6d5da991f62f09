// Operators that take parts of a tensor, or join them.

#include <limits>
#include <optional>
#include <vector>

#include "base/arithmetic.h"
#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Binary;

void concat(Node& node) {
  const graph::Concat concat{.axis = node.required<int64_t>("axis")};
  std::vector<ValueId> parts(node.input_count());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = node.input(i);
  node.produce(concat, parts);
}

void gather(Node& node) {
  const graph::Gather gather{.axis = node.integer("axis", 0)};
  node.produce(gather, {node.input(0), node.input(1)});
}

void slice(Node& node) {
  if (node.opset() >= 10) {
    node.produce(graph::Slice{}, {node.input(0), node.input(1), node.input(2),
                                  node.optional_input(3), node.optional_input(4)});
    return;
  }
  const std::optional<Sizes> axes = node.find<Sizes>("axes");
  node.produce(graph::Slice{}, {node.input(0), node.add_list(node.required<Sizes>("starts")),
                                node.add_list(node.required<Sizes>("ends")),
                                axes ? node.add_list(*axes) : graph::kAbsent});
}

// The two functions below say where each of a Split's parts ends.

std::vector<ValueId> given_ends(Node& node, const Sizes& lengths, const Dim& whole) {
  require(lengths.size() == node.output_count(), "'split' has {} entries, for {} outputs",
          lengths.size(), node.output_count());
  std::vector<ValueId> ends;
  int64_t end = 0;
  for (const int64_t length : lengths) {
    require(length >= 0 && length <= std::numeric_limits<int64_t>::max() - end,
            "a part cannot have the length {}", length);
    end += length;
    ends.push_back(node.add_list({end}));
  }
  require(!whole.known() || end == whole.size, "'split' adds up to {}, but the axis has {}", end,
          whole.size);
  return ends;
}

// The length is rounded up, and Slice cuts the last part short.
std::vector<ValueId> equal_ends(Node& node, ValueId x, int64_t axis) {
  const auto count = static_cast<int64_t>(node.output_count());
  std::vector<ValueId> ends;
  if (const Dim whole = node.type(x).shape[axis]; whole.known()) {
    const int64_t length = ceil_div(whole.size, count);
    for (int64_t i = 1; i <= count; ++i) ends.push_back(node.add_list({i * length}));
    return ends;
  }
  const auto apply = [&](Binary::Kind kind, ValueId value, int64_t number) {
    return node.add(Binary{kind}, {value, node.add_list({number})});
  };
  const ValueId whole = node.add(graph::Gather{}, {node.add_shape_of(x), node.add_list({axis})});
  const ValueId length =
      apply(Binary::Kind::divide, apply(Binary::Kind::add, whole, count - 1), count);
  for (int64_t i = 1; i <= count; ++i) ends.push_back(apply(Binary::Kind::multiply, length, i));
  return ends;
}

void split(Node& node) {
  const auto count = static_cast<int64_t>(node.output_count());
  const int64_t declared = node.integer("num_outputs", count);
  require(declared == count, "'num_outputs' is {}, but it has {} outputs", declared, count);
  const Sizes lengths = node.moved_integers("split", 13, 1).value_or(Sizes{});
  const ValueId x = node.input(0);
  const int64_t axis = graph::resolve_axis(node.integer("axis", 0), node.rank(x));

  const std::vector<ValueId> ends = lengths.empty()
                                        ? equal_ends(node, x, axis)
                                        : given_ends(node, lengths, node.type(x).shape[axis]);
  const ValueId axes = node.add_list({axis});
  ValueId start = node.add_list({0});
  for (const ValueId end : ends) {
    node.produce(graph::Slice{}, {x, start, end, axes});
    start = end;
  }
}

}  // namespace

Lowerings selection_lowerings() {
  return {
      {"Concat", concat},
      {"Gather", gather},
      {"Slice", slice},
      {"Split", split},
  };
}

}  // namespace inlay::onnx
