// The operators that compute new numbers without regard to spatial axes.

#include <cmath>
#include <optional>
#include <span>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"

namespace inlay::graph {
namespace {

// A MatMul operand, as a stack of matrices.
struct Matrices {
  std::span<const Dim> stack;
  Dim rows;
  Dim columns;
};

Matrices as_matrices(const Operand& operand) {
  operand.check_f32();
  operand.check_min_rank(2);
  const std::span<const Dim> shape = operand.shape();
  const size_t leading = shape.size() - 2;
  return {shape.first(leading), shape[leading], shape[leading + 1]};
}

}  // namespace

TensorType MatMul::infer(const Operands& in) const {
  const auto [a, b, bias, scale] = in.named("a", "b", "bias?", "scale?");
  const Matrices left = as_matrices(a);
  Matrices right = as_matrices(b);
  if (transpose_b) std::swap(right.rows, right.columns);
  require(unify(left.columns, right.rows).has_value(), "{} has {} columns, but {} is for {}",
          a.describe(), left.columns.size, b.describe(), right.rows.size);
  bias.check_f32_vector(right.columns);
  scale.check_f32_vector(right.columns);

  std::optional<Shape> shape = broadcast(left.stack, right.stack);
  require(shape.has_value(), "the leading axes of {} and {} do not broadcast", a.describe(),
          b.describe());
  shape->insert(shape->end(), {left.rows, right.columns});
  return {a.dtype(), *shape};
}

TensorType BatchNorm::infer(const Operands& in) const {
  const auto [x, scale, bias, mean, variance] = in.named("x", "scale", "bias", "mean", "variance");
  x.check_f32();
  x.check_min_rank(2);
  for (const Operand& statistic : {scale, bias, mean, variance}) {
    statistic.check_f32_vector(x.shape()[1]);
  }
  require(std::isfinite(epsilon) && epsilon >= 0, "epsilon is {}, but must be finite and 0 or more",
          epsilon);
  return x.type();
}

TensorType Reduce::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_enum("kind", kind, Kind::max);
  x.check_f32();
  const Sizes positions = resolve_axes(axes, x.rank());
  if (!keep_axes) return {x.dtype(), without_axes(x.shape(), positions)};
  TensorType type = x.type();
  for (const int64_t axis : positions) type.shape[axis] = 1;
  return type;
}

TensorType Unary::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_enum("kind", kind, Kind::floor);
  x.check_f32();
  require(std::isfinite(alpha) && std::isfinite(beta),
          "alpha and beta are {} and {}, but must be finite", alpha, beta);
  return x.type();
}

TensorType Clamp::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  x.check_f32();
  require(!std::isunordered(low, high), "the bounds are {} and {}, but must be numbers", low, high);
  return x.type();
}

TensorType Binary::infer(const Operands& in) const {
  const auto [a, b] = in.named("a", "b");
  check_enum("kind", kind, Kind::prelu);
  b.check_same_dtype(a);
  const bool integer = a.dtype() == DType::i32 || a.dtype() == DType::i64;
  if (!integer || kind == Kind::prelu) a.check_f32();
  const std::optional<Shape> shape = broadcast(a.shape(), b.shape());
  require(shape.has_value(), "{} and {} do not broadcast", a.describe(), b.describe());
  return {a.dtype(), *shape};
}

TensorType Softmax::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  x.check_f32();
  resolve_axis(axis, x.rank());
  return x.type();
}

TensorType Cast::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_dtype(to);
  return {to, x.shape()};
}

}  // namespace inlay::graph
