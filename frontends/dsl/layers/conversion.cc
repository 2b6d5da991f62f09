#include "inlay/layers/conversion.h"

#include "frontends/dsl/draft.h"

namespace inlay {
namespace {

using dsl::Draft;
using Kind = graph::Requantize::Kind;

void add_scale(Draft& draft, const FloatScale& scale) {
  draft.op<graph::Requantize>().kind = Kind::floating;
  draft.list("multiplier", scale.scales);
}

void add_scale(Draft& draft, const FixedPoint& scale) {
  draft.op<graph::Requantize>().kind = Kind::fixed_point;
  draft.list("multiplier", scale.multipliers).list("shift", scale.shifts);
}

void add_scale(Draft& draft, const IntegerScale& scale) {
  draft.op<graph::Requantize>().kind = Kind::integer;
  draft.op<graph::Requantize>().offset = scale.offset;
  draft.list("multiplier", scale.multipliers).list("shift", scale.shifts);
}

}  // namespace

Tensor Cast::operator()(const Tensor& x) const { return Draft(*this, graph::Cast{to}, x).finish(); }

Tensor Quantize::operator()(const Tensor& x) const {
  return Draft(*this, graph::Quantize{}, x).finish();
}

Tensor Dequantize::operator()(const Tensor& x) const {
  return Draft(*this, graph::Dequantize{to}, x).finish();
}

Tensor Requantize::operator()(const Tensor& x) const {
  const graph::Requantize op = {.axis = axis.value_or(x.channel_axis()), .low = low, .high = high};
  Draft draft(*this, op, x);
  if (bias.empty()) {
    draft.absent();
  } else {
    draft.list("bias", bias);
  }
  std::visit([&](const auto& scale) { add_scale(draft, scale); }, by);
  return draft.finish();
}

}  // namespace inlay
