// The operators that compute new numbers without regard to spatial axes.

#include <cmath>
#include <optional>
#include <span>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"
#include "graph/definitions/results.h"

namespace inlay::graph {
namespace {

// A MatMul operand, as a stack of matrices.
struct Matrices {
  std::span<const Dim> stack;
  Dim rows;
  Dim columns;
};

Matrices as_matrices(const Operand& operand) {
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
  bias.check_vector(right.columns);
  scale.check_vector(right.columns);

  std::optional<Shape> shape = broadcast(left.stack, right.stack);
  require(shape.has_value(), "the leading axes of {} and {} do not broadcast", a.describe(),
          b.describe());
  shape->insert(shape->end(), {left.rows, right.columns});
  return linear_type(in, {a, b, bias, scale, b.rank() - (transpose_b ? 2 : 1)}, *shape);
}

TensorType BatchNorm::infer(const Operands& in) const {
  const auto [x, scale, bias, mean, variance] = in.named("x", "scale", "bias", "mean", "variance");
  x.check_float();
  x.check_min_rank(2);
  for (const Operand& statistic : {scale, bias, mean, variance}) {
    statistic.check_parameter_of(x);
    statistic.check_vector(x.shape()[1]);
  }
  require(std::isfinite(epsilon) && epsilon >= 0, "epsilon is {}, but must be finite and 0 or more",
          epsilon);
  return computed_type(in, x, x.shape());
}

TensorType Reduce::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_enum("kind", kind, Kind::max);
  const Sizes positions = resolve_axes(axes, x.rank());
  Shape shape = x.shape();
  for (const int64_t axis : positions) shape[axis] = 1;
  if (!keep_axes) shape = without_axes(shape, positions);
  return kind == Kind::max ? chosen_type(in, x, shape) : computed_type(in, x, shape);
}

TensorType Unary::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_enum("kind", kind, Kind::floor);
  require(std::isfinite(alpha) && std::isfinite(beta),
          "alpha and beta are {} and {}, but must be finite", alpha, beta);
  return computed_type(in, x, x.shape());
}

TensorType Clamp::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  require(!std::isunordered(low, high), "the bounds are {} and {}, but must be numbers", low, high);
  return computed_type(in, x, x.shape());
}

TensorType Binary::infer(const Operands& in) const {
  const auto [a, b] = in.named("a", "b");
  check_enum("kind", kind, Kind::prelu);
  const std::optional<Shape> shape = broadcast(a.shape(), b.shape());
  if (!shape) fail(ErrorCode::invalid, "{} and {} do not broadcast", a.describe(), b.describe());
  if (a.quantized() && b.quantized()) {
    b.check_arithmetic();
    if (kind == Kind::divide)
      unsupported("{} cannot be divided; dequantize it first", a.describe());
  } else {
    b.check_same_type(a);
    const bool integer = a.dtype() == DType::i32 || a.dtype() == DType::i64;
    if (integer && kind != Kind::prelu && !in.encoding()) return {a.dtype(), *shape};
  }
  return computed_type(in, a, *shape);
}

TensorType Softmax::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  resolve_axis(axis, x.rank());
  return computed_type(in, x, x.shape());
}

}  // namespace inlay::graph
