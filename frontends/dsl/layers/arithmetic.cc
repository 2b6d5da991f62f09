#include "inlay/layers/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "frontends/dsl/axes.h"
#include "frontends/dsl/draft.h"
#include "frontends/dsl/numbers.h"
#include "inlay/layers/movement.h"

namespace inlay {
namespace {

using dsl::Draft;
using Unary = graph::Unary;

// Made-up slopes lie around PyTorch's initial one. They, and made-up statistics, stray far enough
// from their centres that a lost one shows.
constexpr float kSlopeCentre = 0.25F;
constexpr float kSpread = 0.1F;

graph::Op op_of(Function function) {
  switch (function) {
    case Function::relu:
      break;
    case Function::relu6:
      return graph::Clamp{0, 6};
    case Function::hard_swish:
      return Unary{Unary::Kind::hard_swish};
    case Function::sigmoid:
      return Unary{Unary::Kind::sigmoid};
    case Function::silu:
      return Unary{Unary::Kind::silu};
    case Function::tanh:
      return Unary{Unary::Kind::tanh};
    case Function::sqrt:
      return Unary{Unary::Kind::sqrt};
    case Function::floor:
      return Unary{Unary::Kind::floor};
  }
  return Unary{Unary::Kind::relu};
}

// A PRelu's slopes, shaped to broadcast along the channels of `x`.
Tensor read_slopes(const Draft& draft, const Tensor& x) {
  const dsl::WeightReader& reader = draft.builder().weights();
  dsl::Wanted wanted = {draft.name_of("weight"), {x.channels()}, kSlopeCentre, kSpread};
  if (const auto stored = reader.find(wanted); stored && stored->count() == 1) {
    wanted.sizes = stored->sizes();
  }
  const graph::Constant slopes = reader.read(wanted, DType::f32);
  float largest = 0;
  for (const float slope : slopes.floats()) largest = std::max(largest, std::abs(slope));

  Sizes sizes(x.shape().size() - x.channel_axis(), 1);
  sizes[0] = slopes.count();
  return dsl::in_type_of(
      x, draft.builder().add_weight(wanted.name, {DType::f32, sizes, slopes.bytes()}), largest);
}

}  // namespace

template <Function function>
Tensor Activation<function>::operator()(const Tensor& x) const {
  return Draft(*this, op_of(function), x).finish();
}

template struct Activation<Function::relu>;
template struct Activation<Function::relu6>;
template struct Activation<Function::hard_swish>;
template struct Activation<Function::sigmoid>;
template struct Activation<Function::silu>;
template struct Activation<Function::tanh>;
template struct Activation<Function::sqrt>;
template struct Activation<Function::floor>;

Tensor LeakyRelu::operator()(const Tensor& x) const {
  return Draft(*this, Unary{Unary::Kind::leaky_relu, slope}, x).finish();
}

Tensor PRelu::operator()(const Tensor& x) const {
  Draft draft(*this, graph::Binary{graph::Binary::Kind::prelu}, x);
  return draft.operand(draft.naming_errors([&] { return read_slopes(draft, x); })).finish();
}

Tensor HardSigmoid::operator()(const Tensor& x) const {
  return Draft(*this, Unary{Unary::Kind::hard_sigmoid, slope, offset}, x).finish();
}

Tensor Clamp::operator()(const Tensor& x) const {
  return Draft(*this, graph::Clamp{low, high}, x).finish();
}

Tensor Softmax::operator()(const Tensor& x) const {
  return Draft(*this, graph::Softmax{axis.value_or(x.channel_axis())}, x).finish();
}

// The operator works along axis 1. Planning cancels the transposes against a convolution's.
Tensor BatchNorm::operator()(const Tensor& x) const {
  Draft draft(*this, graph::BatchNorm{epsilon}, x << ToLayout{.layout = Layout::nchw});
  const auto add = [&](std::string_view role, float neutral, bool stored) {
    draft.constant(role, draft.naming_errors([&] {
      const Sizes sizes = {x.channels()};
      if (!stored) return graph::Constant::of(sizes, std::vector(sizes[0], neutral));
      return draft.builder().weights().read({draft.name_of(role), sizes, neutral, kSpread},
                                            DType::f32);
    }));
  };
  add("weight", 1, affine);
  add("bias", 0, affine);
  add("running_mean", 0, /*stored=*/true);
  add("running_var", 1, /*stored=*/true);
  return draft.finish() << ToLayout{.layout = x.layout()};
}

template <Operation operation>
Tensor Arithmetic<operation>::operator()(const Tensor& a, const Tensor& b) const {
  return Draft(*this, graph::Binary{static_cast<graph::Binary::Kind>(operation)}, a)
      .peer(b)
      .finish();
}

template <Operation operation>
Tensor Arithmetic<operation>::operator()(const Tensor& a, double b) const {
  return (*this)(a, dsl::number_like(a, b));
}

template <Operation operation>
Tensor Arithmetic<operation>::operator()(double a, const Tensor& b) const {
  Arithmetic layer = *this;
  if (!encoding) layer.encoding = graph::encoding_of(b.type());  // And not the number's.
  return layer(dsl::number_like(b, a), b);
}

template struct Arithmetic<Operation::add>;
template struct Arithmetic<Operation::subtract>;
template struct Arithmetic<Operation::multiply>;
template struct Arithmetic<Operation::divide>;

template <Statistic statistic>
Tensor Reduce<statistic>::operator()(const Tensor& x) const {
  const graph::Reduce op = {static_cast<graph::Reduce::Kind>(statistic),
                            axes.empty() ? dsl::spatial_axes(x) : axes, keep_axes};
  Draft draft(*this, op, x);
  draft.check(!op.axes.empty(), "its input, {}, has no spatial axes; say which to reduce",
              to_string(x.shape()));
  return draft.finish();
}

template struct Reduce<Statistic::mean>;
template struct Reduce<Statistic::sum>;
template struct Reduce<Statistic::max>;

}  // namespace inlay
