#include "inlay/layers/selection.h"

#include "frontends/dsl/draft.h"

namespace inlay {

using dsl::Draft;

Tensor Compare::operator()(const Tensor& a, const Tensor& b) const {
  return Draft(*this, graph::Compare{static_cast<graph::Compare::Kind>(relation)}, a)
      .peer(b)
      .finish();
}

Tensor Select::operator()(const Tensor& condition, const Tensor& a, const Tensor& b) const {
  return Draft(*this, graph::Select{}, condition).peer(a).peer(b).finish();
}

Tensor Choose::operator()(const Tensor& condition, const Tensor& a, const Tensor& b) const {
  return Draft(*this, graph::Choose{}, condition).operand(a).operand(b).finish().as(a.layout());
}

Tensor Lookup::operator()(const Tensor& x, const std::vector<Tensor>& indices) const {
  Draft draft(*this, graph::Lookup{}, x);
  for (const Tensor& index : indices) draft.operand(index);
  return draft.finish();
}

Tensor Scatter::operator()(const Tensor& x, const std::vector<Tensor>& indices,
                           const Tensor& updates) const {
  Draft draft(*this, graph::Scatter{static_cast<graph::Scatter::Kind>(update)}, x);
  draft.operand(updates);
  for (const Tensor& index : indices) draft.operand(index);
  return draft.finish();
}

}  // namespace inlay
