#include "frontends/onnx/term.h"

#include <algorithm>
#include <utility>

#include "frontends/onnx/integers.h"

namespace inlay::onnx {

using graph::Binary;
using graph::Constant;

Term::Term(Node& node, ValueId id)
    : node_(&node), state_(std::make_shared<std::variant<ValueId, Pending>>(id)) {}

Term::Term(Node& node, graph::Op op, std::vector<ValueId> operands)
    : node_(&node),
      state_(std::make_shared<std::variant<ValueId, Pending>>(
          Pending{std::move(op), std::move(operands)})) {}

void Term::add_with(const std::function<ValueId(graph::Op, std::vector<ValueId>)>& add) const {
  if (const auto* pending = std::get_if<Pending>(state_.get())) {
    *state_ = add(pending->op, pending->operands);
  }
}

ValueId Term::id() const {
  add_with([&](const graph::Op& op, std::vector<ValueId> operands) {
    return node_->scope().settled(
        node_->add(op, as_stored_numbers(*node_, op, std::move(operands))));
  });
  return std::get<ValueId>(*state_);
}

Term Term::apply(graph::Op op, const std::vector<Term>& others) const {
  std::vector<ValueId> operands = {id()};
  for (const Term& other : others) operands.push_back(other.id());
  return {*node_, std::move(op), std::move(operands)};
}

Term Term::reduce(graph::Reduce::Kind kind, const Sizes& axes, bool keep_axes) const {
  return axes.empty() ? *this : apply(graph::Reduce{kind, axes, keep_axes});
}

Term Term::like(double number) const {
  const DType wanted = dtype();
  if (wanted == DType::f32) return {*node_, node_->add_scalar(static_cast<float>(number), wanted)};
  const Constant exact = Constant::of<double>({}, {number});
  const Term scalar = Term(*node_, node_->add(exact)).cast(wanted);
  return {*node_, node_->add(node_->scope().evaluate(scalar.id()).value_or(exact))};
}

Term Term::cast(DType to) const { return dtype() == to ? *this : apply(graph::Cast{to}); }

Term Term::sizes() const { return {*node_, node_->add_shape_of(id())}; }

Term Term::sizes(const Sizes& axes) const {
  return sizes().apply(graph::Gather{}, {Term(*node_, node_->add_list(axes))});
}

Term Term::list(const std::vector<Piece>& pieces) const {
  std::vector<Term> parts;
  for (const Piece& piece : pieces) {
    const int64_t* number = std::get_if<int64_t>(&piece);
    parts.push_back(number != nullptr ? Term(*node_, node_->add_list({*number}))
                                      : std::get<Term>(piece));
  }
  return parts.empty() ? Term(*node_, node_->add_list({})) : joined(0, parts);
}

Term Term::positions(int64_t axis) const {
  const int64_t after = rank() - 1 - this->axis(axis);
  return size(axis).apply(graph::Iota{}).unsqueezed(frontends::axis_range(1, 1 + after));
}

Term Term::reshaped(const std::vector<Piece>& pieces) const {
  return apply(graph::Reshape{.literal_zero = true}, {list(pieces)});
}

Term Term::expanded(const std::vector<Piece>& pieces) const {
  return apply(graph::Expand{}, {list(pieces)});
}

Term Term::transposed(const Sizes& axes) const {
  return std::ranges::is_sorted(axes) ? *this : apply(graph::Transpose{axes});
}

Term Term::squeezed(const Sizes& axes) const {
  return axes.empty() ? *this : apply(graph::Squeeze{axes});
}

Term Term::unsqueezed(const Sizes& axes) const {
  return axes.empty() ? *this : apply(graph::Unsqueeze{axes});
}

Term Term::sliced(int64_t axis, const Piece& start, const Piece& end, int64_t step) const {
  return apply(graph::Slice{}, {list({start}), list({end}), list({axis}), list({step})});
}

// A slice and a squeeze can be views, which a Gather cannot.
Term Term::picked(int64_t axis, int64_t index) const {
  const int64_t end = index == -1 ? kToTheEnd : index + 1;
  return (dim(axis).size == 1 ? *this : sliced(axis, index, end)).squeezed({axis});
}

Term operator+(const Term& a, const Term& b) { return a.apply(Binary::Kind::add, b); }
Term operator-(const Term& a, const Term& b) { return a.apply(Binary::Kind::subtract, b); }
Term operator*(const Term& a, const Term& b) { return a.apply(Binary::Kind::multiply, b); }
Term operator/(const Term& a, const Term& b) { return a.apply(Binary::Kind::divide, b); }

Term joined(int64_t axis, const std::vector<Term>& parts) {
  if (parts.size() == 1) return parts.front();
  return parts.front().apply(graph::Concat{axis}, {parts.begin() + 1, parts.end()});
}

std::vector<Term> indices_along(int64_t axis, const Term& indices) {
  std::vector<Term> all;
  all.reserve(indices.rank());
  for (int64_t i = 0; i < indices.rank(); ++i) {
    all.push_back(i == indices.axis(axis) ? indices : indices.positions(i));
  }
  return all;
}

}  // namespace inlay::onnx
