// Operators that take parts of a tensor, repeat them, or join them.

#include <algorithm>
#include <optional>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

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

// Going backwards from before the first element, ONNX takes that one, where Python takes none.
Term read_starts(Node& node) {
  Term starts = node.sizing_term(1, "starts");
  if (!node.has_input(4)) return starts;
  const Term steps = node.sizing_term(4, "steps");
  const graph::Constant* known = node.scope().graph().constant(steps.id());
  if (known != nullptr &&
      std::ranges::none_of(known->integers(), [](int64_t step) { return step < 0; })) {
    return starts;
  }
  const Term axes = node.has_input(3) ? node.sizing_term(3, "axes") : starts.positions(0);
  const Term sizes =
      Term(node, node.input(0)).sizes().apply(graph::Gather{}, {axes}).cast(starts.dtype());
  return steps.apply(graph::Compare::Kind::less, steps.like(0))
      .select(starts.apply(graph::Binary::Kind::maximum, sizes * -1), starts);
}

void slice(Node& node) {
  if (node.opset() >= 10) {
    node.produce(graph::Slice{},
                 {node.input(0), read_starts(node).id(), node.sizing_term(2, "ends").id(),
                  node.optional_sizing_input(3, "axes"), node.optional_sizing_input(4, "steps")});
    return;
  }
  const std::optional<Sizes> axes = node.find<Sizes>("axes");
  node.produce(graph::Slice{}, {node.input(0), node.add_list(node.required<Sizes>("starts")),
                                node.add_list(node.required<Sizes>("ends")),
                                axes ? node.add_list(*axes) : graph::kAbsent});
}

// The lengths of a Split's parts, if it gives them.
std::optional<Term> read_lengths(Node& node) {
  std::optional<Term> lengths;
  if (node.opset() < 13) {
    lengths = Term(node, node.add_list(node.integers("split")));
  } else if (node.has_input(1)) {
    lengths = node.sizing_term(1, "split");
  }
  if (!lengths || lengths->shape() == Shape{0}) return std::nullopt;
  require(lengths->shape() == Shape{Dim(static_cast<int64_t>(node.output_count()))},
          "'split' has {} entries, for {} outputs", to_string(lengths->shape()),
          node.output_count());
  if (const std::optional<graph::Constant> known = node.scope().evaluate(lengths->id())) {
    const int64_t shortest = std::ranges::min(known->integers());
    require(shortest >= 0, "a part cannot have the length {}", shortest);
  }
  return lengths;
}

// `x`, which must have `total` along `axis`. If that cannot be told yet, a reshape has each plan
// check it.
Term with_length(Node& node, const Term& x, int64_t axis, const Term& total) {
  const std::optional<graph::Constant> known = node.scope().evaluate(total.id());
  if (!known || !x.dim(axis).known()) {
    std::vector<Term::Piece> sizes(x.rank(), 0);
    sizes[axis] = total;
    return x.apply(graph::Reshape{}, {x.list(sizes)});
  }
  require(known->integers().front() == x.dim(axis).size,
          "'split' adds up to {}, but the axis has {}", known->integers().front(),
          x.dim(axis).size);
  return x;
}

// Equal parts have their length rounded up, and Slice cuts the last one short.
void split(Node& node) {
  const auto count = static_cast<int64_t>(node.output_count());
  const int64_t declared = node.integer("num_outputs", count);
  require(declared == count, "'num_outputs' is {}, but it has {} outputs", declared, count);
  const int64_t given_axis = node.integer("axis", 0);
  const std::optional<Term> lengths = read_lengths(node);
  Term x = node.term(0);
  const int64_t axis = x.axis(given_axis);
  const Term equal = (x.size(axis) + x.list({count - 1})) / x.list({count});

  std::vector<Term> bounds = {x.list({0})};
  for (int64_t i = 0; i < count; ++i) {
    bounds.push_back(bounds.back() + (lengths ? lengths->sliced(0, i, i + 1) : equal));
  }
  if (lengths) x = with_length(node, x, axis, bounds.back());
  for (int64_t i = 0; i < count; ++i) node.produce(x.sliced(axis, bounds[i], bounds[i + 1]));
}

void expand(Node& node) { node.produce(node.term(0).expanded({node.sizing_term(1, "shape")})); }

// Each axis that repeats gets another before it, which is expanded and merged into it.
void tile(Node& node) {
  Term x = node.term(0);
  const Term repeats = node.sizing_term(1, "repeats");
  const int64_t rank = x.rank();
  require(repeats.rank() == 1 && (!repeats.dim(0).known() || repeats.dim(0).size == rank),
          "'repeats' is {}, but the input has {} axes", to_string(repeats.shape()), rank);
  for (int64_t axis = 0; axis < rank; ++axis) {
    const Term times = repeats.sliced(0, axis, axis + 1);
    const std::optional<graph::Constant> known = node.scope().evaluate(times.id());
    if (known && known->integers() == Sizes{1}) continue;
    std::vector<Term::Piece> spread(1 + rank - axis, 1);
    spread.front() = times;
    x = x.unsqueezed({axis}).expanded(spread).reshaped(
        {x.sizes(axis_range(0, axis)), x.size(axis) * times, x.sizes(axis_range(axis + 1, rank))});
  }
  node.produce(x);
}

}  // namespace

Lowerings selection_lowerings() {
  return {
      {"Concat", concat}, {"Expand", expand}, {"Gather", gather},
      {"Slice", slice},   {"Split", split},   {"Tile", tile},
  };
}

}  // namespace inlay::onnx
