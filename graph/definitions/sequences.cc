// The operators for which the order of the elements along an axis matters.

#include <cmath>
#include <optional>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/matrices.h"
#include "graph/definitions/operands.h"

namespace inlay::graph {
namespace {

// The size that an operand of one integer gives.
Dim counted_by(const Operand& count) {
  const Foreseen entry = count.listed_count();
  require(entry.number.value_or(0) >= 0, "{} is negative", count.describe());
  return entry.as_dim();
}

}  // namespace

TensorType Attention::infer(const Operands& in) const {
  const auto [q, k, v, mask] = in.named("q", "k", "v", "mask?");
  q.check_float();
  for (const Operand& other : {k, v, mask}) other.check_same_dtype(q);
  require(std::isfinite(scale), "the scale is {}, but must be finite", scale);
  const Matrices queries = as_matrices(q);
  const Matrices keys = as_matrices(k);
  const Matrices values = as_matrices(v);
  require(unify(queries.columns, keys.columns).has_value(), "{} and {} must have as many columns",
          q.describe(), k.describe());
  require(unify(keys.rows, values.rows).has_value(), "{} and {} must have as many rows",
          k.describe(), v.describe());

  std::optional<Shape> shape = broadcast(queries.stack, keys.stack);
  if (shape) shape = broadcast(*shape, values.stack);
  require(shape.has_value(), "the leading axes of {}, {} and {} do not broadcast", q.describe(),
          k.describe(), v.describe());
  shape->insert(shape->end(), {queries.rows, keys.rows});
  mask.check_broadcasts_to(*shape);
  shape->back() = values.columns;
  return {q.dtype(), *shape};
}

TensorType Recurrent::infer(const Operands& in) const {
  const auto [x, weights, bias, hidden, cell, peepholes, lengths] =
      in.named("x", "weights", "bias?", "hidden?", "cell?", "peepholes?", "lengths?");
  check_enum("kind", kind, Kind::relu);
  require(clip > 0, "clip is {}, but must be above 0", clip);
  require(kind == Kind::lstm || (!cell && !peepholes), "only an LSTM has a cell and peepholes");
  for (const Operand& operand : {x, weights, bias, hidden, cell, peepholes}) operand.check_f32();
  require(x.rank() == 3, "{} must have 3 axes", x.describe());

  const Dim size = as_matrices(weights).columns;
  const Dim all_gates = product(Shape{gates(), size});
  const Dim& steps = x.shape()[0];
  const Dim& batch = x.shape()[1];
  weights.check_shape({all_gates, size});
  x.check_shape({steps, batch, all_gates});
  bias.check_vector(all_gates);
  hidden.check_shape({batch, size});
  cell.check_shape({batch, size});
  peepholes.check_vector(product(Shape{3, size}));
  lengths.check_integer();
  lengths.check_vector(batch);
  return {DType::f32, {planes(), steps, batch, size}};
}

TensorType RunningSum::infer(const Operands& in) const {
  const auto [x] = in.named("x");
  x.check_plain_number();
  resolve_axis(axis, x.rank());
  return x.type();
}

TensorType TopIndices::infer(const Operands& in) const {
  const auto [x, count] = in.named("x", "count");
  if (x.quantized()) x.check_arithmetic();
  Shape shape = x.shape();
  Dim& size = shape[resolve_axis(axis, x.rank())];
  const Dim wanted = counted_by(count);
  require(!size.known() || wanted.size <= size.size, "{} has fewer than {} elements along axis {}",
          x.describe(), wanted.size, axis);
  size = wanted;
  return {DType::i64, shape};
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all operators have one form.
TensorType Iota::infer(const Operands& in) const {
  const auto [count] = in.named("count");
  return {DType::i64, {counted_by(count)}};
}

}  // namespace inlay::graph
