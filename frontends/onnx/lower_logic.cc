// Operators that compare, combine booleans, or choose by them.

#include <limits>

#include "frontends/onnx/lowerings.h"
#include "graph/encoding.h"

namespace inlay::onnx {
namespace {

using graph::Binary;
using graph::Compare;
using enum Compare::Kind;

template <Compare::Kind kKind>
void compare(Node& node) {
  node.produce(Compare{kKind}, {node.input(0), node.input(1)});
}

template <Compare::Kind kKind>
void compare_swapped(Node& node) {
  node.produce(Compare{kKind}, {node.input(1), node.input(0)});
}

template <Binary::Kind kKind>
void connect(Node& node) {
  node.produce(Binary{kKind}, {node.input(0), node.input(1)});
}

void invert(Node& node) {
  const Term x = node.term(0);
  node.produce(x.apply(equal, x.like(0)));
}

void is_nan(Node& node) { node.produce(Compare{not_equal}, {node.input(0), node.input(0)}); }

void is_inf(Node& node) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool negative = node.flag("detect_negative", true);
  const bool positive = node.flag("detect_positive", true);
  const Term x = node.term(0);
  if (negative && positive) {
    node.produce(x.apply(graph::Unary::Kind::abs).apply(equal, x.like(kInfinity)));
  } else {  // If neither is wanted, nothing is: nothing lies below -infinity.
    node.produce(
        x.apply(negative || positive ? equal : less, x.like(positive ? kInfinity : -kInfinity)));
  }
}

void where(Node& node) {
  node.produce(graph::Select{}, {node.input(0), node.input(1), node.input(2)});
}

void thresholded_relu(Node& node) {
  const float alpha = node.real("alpha", 1);
  const Term x = node.term(0);
  node.produce(x.like(alpha).apply(less, x).select(x, x.like(0)));
}

void shrink(Node& node) {
  const float bias = node.real("bias", 0);
  const float threshold = node.real("lambd", 0.5F);
  const Term x = node.term(0);
  if (!graph::is_float(x.dtype())) unsupported("an input of {}", to_string(x.dtype()));
  const Term upper = x.like(threshold).apply(less, x).select(x - bias, x.like(0));
  node.produce(x.apply(less, x.like(-threshold)).select(x + bias, upper));
}

void trilu(Node& node) {
  const bool upper = node.flag("upper", true);
  const Term x = node.term(0);
  const Term columns = x.positions(-1);
  Term diagonal = x.positions(-2);
  if (node.has_input(1)) diagonal = diagonal + node.term(1).reshaped({});
  const Term kept =
      upper ? diagonal.apply(less_equal, columns) : columns.apply(less_equal, diagonal);
  node.produce(kept.select(x, x.like(0)));
}

void one_hot(Node& node) {
  const int64_t given_axis = node.integer("axis", -1);
  const Term depth = node.sizing_term(1, "depth").cast(DType::i64).reshaped({1});
  const Term values = node.term(2);
  const Term indices = node.term(0).cast(DType::i64).unsqueezed({given_axis});
  const int64_t after = indices.rank() - 1 - indices.axis(given_axis);
  const Term classes = depth.apply(graph::Iota{}).unsqueezed(axis_range(1, 1 + after));
  Term hot = indices.apply(equal, classes);
  if (node.opset() >= 11)
    hot = hot.apply(Binary::Kind::maximum, indices.apply(equal, classes - depth));
  node.produce(hot.select(values.picked(0, 1), values.picked(0, 0)));
}

}  // namespace

Lowerings logic_lowerings() {
  return {
      {"And", connect<Binary::Kind::minimum>},
      {"Equal", compare<equal>},
      {"Greater", compare_swapped<less>},
      {"GreaterOrEqual", compare_swapped<less_equal>},
      {"IsInf", is_inf},
      {"IsNaN", is_nan},
      {"Less", compare<less>},
      {"LessOrEqual", compare<less_equal>},
      {"Not", invert},
      {"OneHot", one_hot},
      {"Or", connect<Binary::Kind::maximum>},
      {"Shrink", shrink},
      {"ThresholdedRelu", thresholded_relu},
      {"Trilu", trilu},
      {"Where", where},
      {"Xor", compare<not_equal>},
  };
}

}  // namespace inlay::onnx
