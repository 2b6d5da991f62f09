// Operators that sum, or rank, the elements along some axes.

#include <limits>
#include <optional>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Binary;
using graph::Reduce;
using graph::Unary;
using enum Reduce::Kind;

// The opsets at which `axes` became an input.
constexpr int64_t kSumMovedAxes = 13;
constexpr int64_t kOthersMovedAxes = 18;

struct Reduction {
  Term x;
  Sizes axes;
  bool keep_axes;

  Term of(const Term& term, Reduce::Kind kind) const { return term.reduce(kind, axes, keep_axes); }
};

Reduction read_reduction(Node& node, int64_t moved_axes = kOthersMovedAxes) {
  const bool keep_axes = node.flag("keepdims", true);
  const bool none_means_all = !node.flag("noop_with_empty_axes");
  Sizes axes = node.moved_integers("axes", moved_axes, 1).value_or(Sizes{});
  const Term x = node.term(0);
  if (axes.empty() && none_means_all) axes = axis_range(0, x.rank());
  return {x, axes, keep_axes};
}

template <Reduce::Kind kKind>
void reduce(Node& node) {
  const Reduction reduction = read_reduction(node, kKind == sum ? kSumMovedAxes : kOthersMovedAxes);
  node.produce(reduction.of(reduction.x, kKind));
}

template <Term (*kFormula)(const Reduction&, const Term&)>
void reduce_by(Node& node) {
  const Reduction reduction = read_reduction(node);
  node.produce(kFormula(reduction, reduction.x.widened()).narrowed(reduction.x.dtype()));
}

Term l1(const Reduction& reduction, const Term& x) {
  return reduction.of(x.apply(Unary::Kind::abs), sum);
}

Term sum_square(const Reduction& reduction, const Term& x) { return reduction.of(x * x, sum); }

Term l2(const Reduction& reduction, const Term& x) {
  return sum_square(reduction, x).apply(Unary::Kind::sqrt);
}

Term log_sum(const Reduction& reduction, const Term& x) {
  return reduction.of(x, sum).apply(Unary::Kind::log);
}

// Taking off the peak keeps exp from overflowing. An infinite peak would make NaNs instead.
Term log_sum_exp(const Reduction& reduction, const Term& x) {
  const double largest = x.dtype() == DType::f64 ? std::numeric_limits<double>::max()
                                                 : std::numeric_limits<float>::max();
  const Term peak = x.reduce(max, reduction.axes)
                        .apply(Binary::Kind::maximum, x.like(-largest))
                        .apply(Binary::Kind::minimum, x.like(largest));
  return log_sum(reduction, (x - peak).apply(Unary::Kind::exp)) +
         (reduction.keep_axes ? peak : peak.squeezed(reduction.axes));
}

template <bool kSmallest>
void arg_extreme(Node& node) {
  const graph::TopIndices top{.axis = node.integer("axis", 0),
                              .smallest = kSmallest,
                              .later_first = node.flag("select_last_index")};
  const bool keep_axis = node.flag("keepdims", true);
  const Term x = node.term(0);
  node.produce(x.apply(top, {x.list({1})}).squeezed(keep_axis ? Sizes{} : Sizes{top.axis}));
}

void top_k(Node& node) {
  const graph::TopIndices top{.axis = node.integer("axis", -1),
                              .smallest = !node.flag("largest", true)};
  node.ignore({"sorted"});  // They always are.
  const Term x = node.term(0);
  const Term count =
      node.opset() < 10 ? x.list({node.required<int64_t>("k")}) : node.sizing_term(1, "K");
  const Term indices = x.apply(top, {count});
  node.produce(x.apply(graph::Lookup{}, indices_along(top.axis, indices)));
  node.produce(indices);
}

void cumulative_sum(Node& node) {
  graph::RunningSum op{.exclusive = node.flag("exclusive"), .reverse = node.flag("reverse")};
  const std::optional<graph::Constant> axis = node.constant_input(1, "axis");
  require(axis && axis->count() == 1, "'axis' must be one number");
  op.axis = axis->integers().front();
  node.produce(op, {node.input(0)});
}

}  // namespace

Lowerings reduction_lowerings() {
  return {
      {"ArgMax", arg_extreme<false>},
      {"ArgMin", arg_extreme<true>},
      {"CumSum", cumulative_sum},
      {"ReduceL1", reduce_by<l1>},
      {"ReduceL2", reduce_by<l2>},
      {"ReduceLogSum", reduce_by<log_sum>},
      {"ReduceLogSumExp", reduce_by<log_sum_exp>},
      {"ReduceMax", reduce<max>},
      {"ReduceMean", reduce<mean>},
      {"ReduceMin", reduce<min>},
      {"ReduceProd", reduce<product>},
      {"ReduceSum", reduce<sum>},
      {"ReduceSumSquare", reduce_by<sum_square>},
      {"TopK", top_k},
  };
}

}  // namespace inlay::onnx
