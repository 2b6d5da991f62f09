// The operators that join, extend or pick from tensors of any element type.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "base/fail.h"
#include "graph/axes.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"
#include "graph/definitions/results.h"
#include "graph/geometry.h"

namespace inlay::graph {
namespace {

Dim joined(const Dim& a, const Dim& b) {
  return a.known() && b.known() ? Dim(element_count({a.size + b.size})) : Dim{};
}

Dim padded(const Dim& size, int64_t before, int64_t after, Pad::Mode mode) {
  for (const int64_t pad : {before, after}) check_range("a pad", pad, -kMaxLength, kMaxLength);
  if (before == 0 && after == 0) return size;
  if (!size.known()) return {};
  const int64_t kept = size.size + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0);
  const int64_t result = before + size.size + after;
  require(result == 0 || (result > 0 && (kept > 0 || mode == Pad::Mode::constant)),
          "pads of {} and {} leave nothing of an axis of {}", before, after, size.size);
  return result;
}

// Every axis stays as it is, except these.
AxisMap all_but(const Sizes& changed) {
  return [changed](int64_t axis) {
    return std::ranges::count(changed, axis) == 0 ? std::optional(axis) : std::nullopt;
  };
}

// Of `x[i, j]`.
Shape looked_up(const Operand& x, std::span<const Operand> indices) {
  check_range("the number of index tensors", std::ssize(indices), 1, std::ssize(x.shape()));
  for (const Operand& index : indices) index.check_integer();
  Shape shape = broadcast_shape(indices);
  shape.insert(shape.end(), x.shape().begin() + std::ssize(indices), x.shape().end());
  if (shape.size() > kMaxRank) {
    unsupported("the indices pick {}, but at most {} axes are supported", to_string(shape),
                kMaxRank);
  }
  return shape;
}

}  // namespace

TensorType Concat::infer(const Operands& in) const {
  const std::vector<Operand> parts = in.all();
  const Operand& first = parts.front();
  const int64_t along = resolve_axis(axis, first.rank());
  Shape shape = first.shape();
  for (const Operand& part : std::span(parts).subspan(1)) {
    const auto check = [&](bool condition) {
      if (condition) return;
      fail(ErrorCode::invalid, "{} must match {} except along axis {}", part.describe(),
           to_string(shape), along);
    };
    part.check_same_type(first);
    check(part.rank() == first.rank());
    for (int64_t i = 0; i < std::ssize(shape); ++i) {
      if (i == along) continue;
      const std::optional<Dim> size = unify(shape[i], part.shape()[i]);
      check(size.has_value());
      shape[i] = *size;
    }
    shape[along] = joined(shape[along], part.shape()[along]);
  }
  return moved_type(first, shape, all_but({along}));
}

TensorType Pad::infer(const Operands& in) const {
  const auto [x, pads, value] = in.named("x", "pads", "value?");
  check_enum("mode", mode, Mode::wrap);
  x.check_min_rank(1);
  value.check_same_dtype(x);
  if (value && value.quantized()) value.check_same_type(x);
  value.check_single();
  const int64_t rank = std::ssize(x.shape());
  Shape shape(rank);
  if (const std::optional<Sizes> amounts = pads.integer_list(2 * rank)) {
    for (int64_t i = 0; i < rank; ++i) {
      shape[i] = padded(x.shape()[i], (*amounts)[i], (*amounts)[rank + i], mode);
    }
  }
  return moved_type(x, shape);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Slice::infer(const Operands& in) const {
  const auto [x, starts, ends, axes, steps] = in.named("x", "starts", "ends", "axes?", "steps?");
  const std::optional<Sizes> from = starts.integer_list(Dim{});
  const Dim& count = starts.shape()[0];
  const std::optional<Sizes> to = ends.integer_list(count);
  std::optional<Sizes> along = axes.integer_list(count);
  std::optional<Sizes> by = steps.integer_list(count);
  if (count.known()) {
    check_range("the number of sliced axes", count.size, 1, std::ssize(x.shape()));
    if (!axes) along = first_axes(count.size);
    if (!steps) by = Sizes(count.size, 1);
  }
  require(!by || std::ranges::count(*by, 0) == 0, "a step cannot be 0");
  if (!along) return moved_type(x, Shape(x.rank()));

  Shape shape = x.shape();
  const Sizes positions = resolve_axes(*along, x.rank());
  for (size_t i = 0; i < positions.size(); ++i) {
    Dim& size = shape[positions[i]];
    const bool known = size.known() && from && to && by;
    size = known ? Dim(slice_range(size.size, (*from)[i], (*to)[i], (*by)[i]).count) : Dim{};
  }
  return moved_type(x, shape, all_but(positions));
}

TensorType Gather::infer(const Operands& in) const {
  const auto [x, indices] = in.named("x", "indices");
  indices.check_integer();
  const int64_t along = resolve_axis(axis, x.rank());
  const Dim& size = x.shape()[along];
  if (size.known() && indices.constant() != nullptr) {
    for (const int64_t index : indices.constant()->integers()) {
      check_range("an index", index, -size.size, size.size - 1);
    }
  }
  Shape shape = without_axes(x.shape(), {along});
  shape.insert(shape.begin() + along, indices.shape().begin(), indices.shape().end());
  const int64_t added = std::ssize(indices.shape());
  return moved_type(x, shape, [&](int64_t kept) -> std::optional<int64_t> {
    if (kept == along) return std::nullopt;
    return kept < along ? kept : kept + added - 1;
  });
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Expand::infer(const Operands& in) const {
  const auto [x, wanted] = in.named("x", "shape");
  Shape target;
  for (const Foreseen& entry : wanted.listed_sizes()) {
    require(entry.number.value_or(0) >= 0, "{} has a negative size", wanted.describe());
    target.push_back(entry.as_dim());
  }
  const std::optional<Shape> shape = broadcast(x.shape(), target);
  if (!shape)
    fail(ErrorCode::invalid, "{} cannot be expanded to {}", x.describe(), to_string(target));
  return moved_type(x, *shape);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Lookup::infer(const Operands& in) const {
  const std::vector<Operand> operands = in.all();
  return moved_type(operands[0], looked_up(operands[0], std::span(operands).subspan(1)));
}

TensorType Scatter::infer(const Operands& in) const {
  const std::vector<Operand> operands = in.all();
  check_enum("kind", kind, Kind::maximum);
  require(operands.size() >= 2, "it lacks updates");
  const Operand& x = operands[0];
  const Operand& updates = operands[1];
  updates.check_same_type(x);
  updates.check_broadcasts_to(looked_up(x, std::span(operands).subspan(2)));
  if (kind != Kind::replace) x.check_plain_number();
  return moved_type(x, x.shape());
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Select::infer(const Operands& in) const {
  const auto operands = in.named("condition", "a", "b");
  const auto& [condition, a, b] = operands;
  condition.check_boolean();
  b.check_same_type(a);
  return moved_type(a, broadcast_shape(operands));
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Choose::infer(const Operands& in) const {
  const auto [condition, a, b] = in.named("condition", "a", "b");
  condition.check_boolean();
  condition.check_single();
  b.check_same_type(a);
  if (a.rank() != b.rank()) {
    unsupported("{} and {} differ in rank; export the model with fixed sizes", a.describe(),
                b.describe());
  }
  Shape shape = a.shape();
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != b.shape()[i]) shape[i] = {};
  }
  return moved_type(a, shape);
}

}  // namespace inlay::graph
