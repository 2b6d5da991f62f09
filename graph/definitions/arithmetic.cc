// The operators that compute new numbers without regard to spatial axes.

#include <cmath>
#include <optional>
#include <span>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/matrices.h"
#include "graph/definitions/operands.h"
#include "graph/definitions/results.h"

namespace inlay::graph {
namespace {

void check_epsilon(float epsilon) {
  require(std::isfinite(epsilon) && epsilon >= 0, "epsilon is {}, but must be finite and 0 or more",
          epsilon);
}

// A type in which only the plainest kernels compute, and which has no encoding.
bool stays_plain(const Operands& in, const Operand& x, bool takes_booleans) {
  return !in.encoding() && (x.is_wide() || (takes_booleans && x.dtype() == DType::boolean));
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
  check_epsilon(epsilon);
  return computed_type(in, x, x.shape());
}

TensorType Normalize::infer(const Operands& in) const {
  const auto [x, scale, bias] = in.named("x", "scale?", "bias?");
  x.check_float();
  resolve_axes(axes, x.rank());
  check_epsilon(epsilon);
  for (const Operand& parameter : {scale, bias}) {
    parameter.check_parameter_of(x);
    parameter.check_broadcasts_to(x.shape());
  }
  return x.type();
}

TensorType Reduce::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_enum("kind", kind, Kind::product);
  const Sizes positions = resolve_axes(axes, x.rank());
  Shape shape = x.shape();
  for (const int64_t axis : positions) shape[axis] = 1;
  if (!keep_axes) shape = without_axes(shape, positions);
  if (stays_plain(in, x, kind == Kind::max || kind == Kind::min)) return {x.dtype(), shape};
  if (kind == Kind::min || kind == Kind::product) x.check_float();
  return kind == Kind::max ? chosen_type(in, x, shape) : computed_type(in, x, shape);
}

TensorType Unary::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  check_enum("kind", kind, Kind::atanh);
  require(std::isfinite(alpha) && std::isfinite(beta),
          "alpha and beta are {} and {}, but must be finite", alpha, beta);
  if (x.dtype() == DType::f64 && !in.encoding()) return x.type();
  return computed_type(in, x, x.shape());
}

TensorType Clamp::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  require(!std::isunordered(low, high), "the bounds are {} and {}, but must be numbers", low, high);
  return computed_type(in, x, x.shape());
}

TensorType Binary::infer(const Operands& in) const {
  const auto operands = in.named("a", "b");
  const auto& [a, b] = operands;
  check_enum("kind", kind, Kind::modulo);
  const Shape shape = broadcast_shape(operands);
  if (a.quantized() && b.quantized()) {
    b.check_arithmetic();
    if (kind == Kind::divide) {
      unsupported("{} cannot be divided; dequantize it first", a.describe());
    }
    if (!has_quantized_form()) a.check_float();
  } else {
    b.check_same_type(a);
    const bool needs_floats = kind == Kind::prelu || kind == Kind::power;
    if (stays_plain(in, a, kind == Kind::minimum || kind == Kind::maximum) &&
        (!needs_floats || a.dtype() == DType::f64)) {
      return {a.dtype(), shape};
    }
  }
  return computed_type(in, a, shape);
}

TensorType Compare::infer(const Operands& in) const {
  const auto operands = in.named("a", "b");
  const auto& [a, b] = operands;
  check_enum("kind", kind, Kind::less_equal);
  b.check_same_type(a);
  if (a.quantized()) a.check_arithmetic();
  return {DType::boolean, broadcast_shape(operands)};
}

TensorType Softmax::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  resolve_axis(axis, x.rank());
  return computed_type(in, x, x.shape());
}

}  // namespace inlay::graph
