// The operators that keep every element and change only the axes, and ShapeOf, which reads them.

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"
#include "graph/definitions/results.h"

namespace inlay::graph {
namespace {

constexpr int64_t kWhatIsLeft = -1;

// For messages: "[5, -1]".
std::string listed(const std::vector<Foreseen>& entries) {
  std::vector<std::string> words;
  words.reserve(entries.size());
  for (const Foreseen& entry : entries) {
    words.push_back(entry.number ? std::to_string(*entry.number)
                                 : to_string(Shape{entry.as_dim()}));
  }
  return fmt::format("[{}]", fmt::join(words, ", "));
}

// The size that gives `given` as many elements as `whole`. Named dimensions cancel.
Dim what_is_left(Shape whole, const Shape& given) {
  for (const Dim& dim : given) {
    if (dim.known()) continue;
    const auto same = std::ranges::find(whole, dim);
    if (dim.name.empty() || same == whole.end()) return {};
    whole.erase(same);
  }
  return product(whole, known_count(given));
}

// The shape that a Reshape's entries ask for.
Shape resolve_entries(const Operand& x, const std::vector<Foreseen>& entries, bool literal_zero) {
  const auto check = [&](bool condition, std::string_view reason) {
    if (condition) return;
    fail(ErrorCode::invalid, "{} cannot be reshaped to {}: {}", x.describe(), listed(entries),
         reason);
  };
  Shape shape;
  Sizes copied;
  Sizes left;
  for (int64_t i = 0; i < std::ssize(entries); ++i) {
    const std::optional<int64_t>& number = entries[i].number;
    check(number.value_or(0) >= kWhatIsLeft, "a size is negative");
    if (number == kWhatIsLeft) left.push_back(i);
    const bool copies = number == 0 && !literal_zero;
    check(!copies || i < std::ssize(x.shape()), "a 0 has no size to copy");
    if (copies) copied.push_back(i);
    shape.push_back(copies ? x.shape()[i] : entries[i].as_dim());
  }
  check(left.size() <= 1, "only one size may be -1");
  if (!left.empty()) {
    // A copied size is on both sides, so it has no say in what is left, even if it is open.
    shape[left[0]] = 1;
    const Shape given = without_axes(shape, copied);
    check(known_count(given) > 0, "the -1 could be any size");
    shape[left[0]] = what_is_left(without_axes(x.shape(), copied), given);
  }
  if (const Dim count = product(x.shape()); !unify(count, product(shape))) {
    check(false, fmt::format("it has {} elements", count.size));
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
  return reshaped(x, resolve_entries(x, wanted.listed_sizes(), literal_zero));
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
