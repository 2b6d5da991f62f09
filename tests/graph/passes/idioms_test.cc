// What recognize_idioms makes of encoders, as exporters spell them.

#include <doctest/doctest.h>

#include <limits>
#include <numbers>
#include <string>

#include "graph/passes/passes.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;
using enum Unary::Kind;

struct Network : Sketch {
  ValueId x = input({2, 4, 3, 5});

  ValueId apply(Unary::Kind kind, ValueId a) { return node(Unary{kind}, {a}); }
  ValueId power(ValueId a, float b) { return node(Binary{Binary::Kind::power}, {a, number(b)}); }
  ValueId times(ValueId a, float b) { return multiply(a, number(b)); }
  ValueId mean(ValueId a, const Sizes& axes) { return node(Reduce{.axes = axes}, {a}); }
  ValueId reshape(ValueId a, const Sizes& sizes) {
    return node(Reshape{}, {a, fixed(list(sizes))});
  }
  ValueId product(ValueId a, ValueId b) { return node(MatMul{}, {a, b}); }

  void check(ValueId result, const std::string& operators) const {
    Sketch whole = *this;
    whole.output(result);
    const Graph recognized = recognize_idioms(whole);
    CHECK(operators_of(recognized) == operators);
    check_equivalent(whole, recognized);
  }
};

TEST_CASE_FIXTURE(Network, "GELU") {
  const ValueId gate = add(apply(erf, divide(x, number(std::numbers::sqrt2))), number(1));
  check(times(multiply(x, gate), 0.5), "gelu");
  check(multiply(gate, times(x, 0.5)), "gelu");
  check(multiply(x, divide(gate, number(2))), "gelu");
  check(times(multiply(x, gate), 0.4), "divide erf add multiply multiply");

  for (const ValueId cube : {power(x, 3), multiply(x, multiply(x, x))}) {
    const ValueId step = apply(tanh, times(add(times(cube, 0.044715), x), 0.7978846));
    check(multiply(times(x, 0.5), add(number(1), step)), "gelu_tanh");
  }
}

TEST_CASE_FIXTURE(Network, "layer and RMS normalisation") {
  const auto centred = [&](const Sizes& axes) { return subtract(x, mean(x, axes)); };
  const auto spread = [&](ValueId squares) { return add(mean(squares, {-1}), number(0.01)); };
  const ValueId d = centred({3});
  check(divide(d, apply(sqrt, spread(power(d, 2)))), "normalize");
  check(multiply(power(spread(multiply(d, d)), -0.5), centred({-1})), "normalize");
  check(multiply(x, divide(number(1), apply(sqrt, spread(power(x, 2))))), "normalize");

  // The mean is over another axis, so only the scaling is a normalisation.
  const ValueId other = centred({2});
  check(divide(other, apply(sqrt, spread(power(other, 2)))), "reduce_mean subtract normalize");
  check(divide(x, apply(sqrt, spread(power(d, 2)))),
        "reduce_mean subtract power reduce_mean add sqrt divide");
}

TEST_CASE_FIXTURE(Network, "group normalisation") {
  const auto grouped = [&](int64_t groups, float scale) {
    const ValueId scales = fixed(floats({groups, 1}, Floats(groups, scale)));
    return reshape(node(Normalize{{2}}, {reshape(x, {2, groups, -1}), scales}), sizes(x));
  };
  check(grouped(1, 1), "normalize");
  check(grouped(2, 1), "reshape normalize reshape");
  check(grouped(1, 2), "reshape normalize reshape");
  check(grouped(3, 1), "reshape normalize reshape");
}

TEST_CASE_FIXTURE(Network, "attention") {
  const ValueId k = input({2, 4, 5, 6});
  const ValueId v = input({2, 4, 6, 2});
  const ValueId mask = input({2, 1, 1, 6});
  const auto softmax = [&](ValueId scores, int64_t axis = -1) {
    return node(Softmax{axis}, {scores});
  };
  const ValueId scores = divide(product(x, k), number(30));
  check(product(softmax(add(mask, scores)), v), "transpose attention");

  const ValueId shares = softmax(product(times(x, 0.2), times(k, 0.2)), 3);
  const ValueId is_nan = node(Compare{Compare::Kind::not_equal}, {shares, shares});
  check(product(node(Select{}, {is_nan, number(0), shares}), v), "transpose attention");

  const ValueId hidden = node(Compare{Compare::Kind::less}, {mask, number(-4)});
  const auto filled = [&](float fill) { return node(Select{}, {hidden, number(fill), scores}); };
  check(product(softmax(filled(std::numeric_limits<float>::lowest())), v),
        "matmul divide less select softmax matmul");
  check(product(softmax(scores, 2), v), "matmul divide softmax matmul");
}

TEST_CASE_FIXTURE(Network, "nodes that change nothing are dropped") {
  const ValueId y = relu(x);
  const auto slice = [&](int64_t start, int64_t end, int64_t step) {
    return node(Slice{},
                {y, fixed(list({start})), fixed(list({end})), kAbsent, fixed(list({step}))});
  };
  check(multiply(x, apply(sigmoid, times(x, 1))), "silu");
  check(add(fixed(floats({3, 1}, {0, 0, 0})), y), "relu");
  check(node(Pad{}, {slice(0, 9, 1), fixed(list(Sizes(8)))}), "relu");
  check(divide(y, node(Expand{}, {mean(y, {1, 2}), fixed(list(sizes(x)))})),
        "relu reduce_mean divide");

  check(add(fixed(floats({3, 1}, {0, 0, 1})), y), "relu add");
  check(add(fixed(floats({1, 1, 1, 1, 1}, {0})), y), "relu add");
  check(subtract(number(0), y), "relu subtract");
  check(slice(-1, -9, -1), "relu slice");
  check(node(Pad{}, {y, fixed(list({0, 0, 0, 1, 0, 0, 0, -1}))}), "relu pad");
}

}  // namespace
}  // namespace inlay::testing
