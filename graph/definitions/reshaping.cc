// The operators that keep every element and change only the axes, and ShapeOf, which reads them.

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"
#include "graph/definitions/results.h"

namespace inlay::graph {
namespace {

constexpr int64_t kWhatIsLeft = -1;

// The shape that a Reshape's entries ask for.
Shape resolve_entries(const Operand& x, const Sizes& entries, bool literal_zero) {
  const auto check = [&](bool condition, std::string_view reason) {
    require(condition, "{} cannot be reshaped to {}: {}", x.describe(), entries, reason);
  };
  check(std::ranges::min(entries) >= kWhatIsLeft, "a size is negative");
  check(std::ranges::count(entries, kWhatIsLeft) <= 1, "only one size may be -1");

  // A copied size is on both sides, so it has no say in what is left, even if it is open.
  Shape shape = to_shape(entries);
  Sizes copied;
  for (int64_t i = 0; i < std::ssize(entries); ++i) {
    if (entries[i] != 0 || literal_zero) continue;
    check(i < std::ssize(x.shape()), "a 0 has no size to copy");
    shape[i] = x.shape()[i];
    copied.push_back(i);
  }
  if (const auto left = std::ranges::find(entries, kWhatIsLeft); left != entries.end()) {
    const int64_t given = known_count(without_axes(shape, copied));
    check(given > 0, "the -1 could be any size");
    shape[left - entries.begin()] = product(without_axes(x.shape(), copied), given);
  }
  return shape;
}

// An axis stays whole if the new shape has one of its size, with as many elements after it.
TensorType reshaped(const Operand& x, const Shape& shape) {
  return moved_type(x, shape, [&](int64_t axis) -> std::optional<int64_t> {
    const Dim after = product(std::span(x.shape()).subspan(axis + 1));
    for (size_t i = 0; i < shape.size(); ++i) {
      if (shape[i] == x.shape()[axis] && product(std::span(shape).subspan(i + 1)) == after)
        return i;
    }
    return std::nullopt;
  });
}

}  // namespace

TensorType Reshape::infer(const Operands& in) const {
  const auto [x, wanted] = in.named("x", "shape");
  const std::optional<Sizes> entries = wanted.integer_list(Dim{});
  const size_t rank = wanted.listed_rank();
  const Shape shape =
      entries && !entries->empty() ? resolve_entries(x, *entries, literal_zero) : Shape(rank);
  const Dim count = product(x.shape());
  require(unify(count, product(shape)).has_value(),
          "{} cannot be reshaped to {}: it has {} elements", x.describe(),
          entries.value_or(Sizes{}), count.size);
  return reshaped(x, shape);
}

TensorType Flatten::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  const std::span<const Dim> shape = x.shape();
  const int64_t split = axis == std::ssize(shape) ? axis : resolve_axis(axis, x.rank());
  return reshaped(x, {product(shape.first(split)), product(shape.subspan(split))});
}

TensorType Squeeze::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  const Sizes positions = resolve_axes(axes, x.rank());
  for (const int64_t axis : positions) {
    require(unify(x.shape()[axis], 1).has_value(), "axis {} of {} must have size 1", axis,
            x.describe());
  }
  return reshaped(x, without_axes(x.shape(), positions));
}

TensorType Unsqueeze::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  if (x.rank() + axes.size() > kMaxRank) {
    unsupported("{} cannot gain {} axes: at most {} are supported", x.describe(), axes.size(),
                kMaxRank);
  }
  Sizes positions = resolve_axes(axes, x.rank() + axes.size());
  std::ranges::sort(positions);
  Shape shape = x.shape();
  for (const int64_t axis : positions) shape.insert(shape.begin() + axis, Dim(1));
  return reshaped(x, shape);
}

TensorType Transpose::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  require(axes.size() == x.rank(), "{} is not an order for the {} axes of {}", axes, x.rank(),
          x.describe());
  const Sizes order = resolve_axes(axes, x.rank());
  Shape shape;
  for (const int64_t axis : order) shape.push_back(x.shape()[axis]);
  return moved_type(x, shape,
                    [&](int64_t axis) { return std::ranges::find(order, axis) - order.begin(); });
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType ShapeOf::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  return {DType::i64, {Dim(std::ssize(x.shape()))}};
}

}  // namespace inlay::graph
