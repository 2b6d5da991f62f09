#include "inlay/layers/sequences.h"

#include <cmath>

#include "frontends/dsl/draft.h"
#include "inlay/layers/movement.h"

namespace inlay {
namespace {

using dsl::Draft;

Draft& add_if_given(Draft& draft, const std::optional<Tensor>& operand) {
  return operand ? draft.operand(*operand) : draft.absent();
}

}  // namespace

Tensor Normalize::operator()(const Tensor& x) const {
  Draft draft(*this, graph::Normalize{axes, epsilon, centre}, x);
  add_if_given(draft, scale);
  return add_if_given(draft, bias).finish();
}

Tensor Attention::operator()(const Tensor& q, const Tensor& k, const Tensor& v) const {
  const Dim size = q.shape().empty() ? Dim{} : q.shape().back();
  const float usual = 1 / std::sqrt(static_cast<float>(size.size));
  Draft draft(*this, graph::Attention{scale.value_or(usual)}, q);
  draft.check(scale || size.known(), "it needs a scale, since q is {}", to_string(q.shape()));
  return add_if_given(draft.operand(k).operand(v), mask).finish();
}

Tensor Recurrent::operator()(const Tensor& shares, const Tensor& weights) const {
  const graph::Recurrent op = {static_cast<graph::Recurrent::Kind>(cell), reverse, reset_after,
                               clip};
  Draft draft(*this, op, shares);
  const Tensor planes = add_if_given(draft.operand(weights), bias).finish();
  return planes << Slice{.axes = {0}, .ends = {1}} << Squeeze{.axes = {0}};
}

Tensor RunningSum::operator()(const Tensor& x) const {
  return Draft(*this, graph::RunningSum{axis, exclusive, reverse}, x).finish();
}

Tensor TopIndices::operator()(const Tensor& x) const {
  return Draft(*this, graph::TopIndices{axis, smallest, later_first}, x)
      .list("count", Sizes{count})
      .finish();
}

Tensor Iota::operator()(const Tensor& count) const {
  return Draft(*this, graph::Iota{}, count).finish();
}

}  // namespace inlay
