#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "graph/passes/passes.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;

// A graph with one input, and shorthand for the layers that the passes look for.
struct Network : Sketch {
  ValueId x = input({2, 4, 3, 4});

  ValueId conv(ValueId from, const Window& window = {}) {
    return node(Conv{window}, {from, random({4, 4, 1, 1})});
  }
  ValueId batch_norm(ValueId from, int64_t channels = 4) {
    const Sizes sizes = {channels};
    return node(BatchNorm{},
                {from, random(sizes), random(sizes), random(sizes), random(sizes, 1, 2)});
  }
  ValueId pad(const Sizes& pads, ValueId value = kAbsent, Pad::Mode mode = Pad::Mode::constant) {
    return node(Pad{mode}, {x, fixed(list(pads)), value});
  }
  ValueId ramp(ValueId from) { return node(Clamp{0, 6}, {add(number(3), from)}); }

  // Checks what `simplify` makes of the graph once `result` is an output too.
  void check(ValueId result, const std::string& operators) const {
    Sketch whole = *this;
    whole.output(result);
    const Graph simplified = simplify(whole);
    CHECK(operators_of(simplified) == operators);
    check_equivalent(whole, simplified);
  }
};

TEST_CASE_FIXTURE(Network, "activations are recognised in each spelling") {
  const ValueId six = number(6);
  const ValueId sixth = fixed(floats({1}, {0.166667}));
  const Unary hard_sigmoid{Unary::Kind::hard_sigmoid, 1.0F / 6, 0.5};
  check(divide(multiply(x, ramp(x)), six), "hard_swish");
  check(multiply(sixth, multiply(ramp(x), x)), "hard_swish");
  check(multiply(x, divide(ramp(x), six)), "hard_swish");
  check(multiply(ramp(x), multiply(x, sixth)), "hard_swish");
  check(multiply(node(hard_sigmoid, {x}), x), "hard_swish");
  check(divide(ramp(conv(x)), six), "conv hard_sigmoid");
  check(multiply(x, node(Unary{Unary::Kind::sigmoid}, {x})), "silu");
  check(node(Clamp{.low = 0}, {x}), "relu");
}

TEST_CASE_FIXTURE(Network, "what only looks like an activation is left alone") {
  check(divide(ramp(x), number(5)), "add clamp divide");
  check(divide(number(6), ramp(x)), "add clamp divide");
  check(divide(ramp(x), fixed(floats({1, 1, 1, 1, 1}, {6}))), "add clamp divide");
  check(multiply(x, node(Unary{Unary::Kind::hard_sigmoid, 0.2, 0.5}, {x})),
        "hard_sigmoid multiply");
  check(multiply(x, node(Unary{Unary::Kind::sigmoid}, {relu(x)})), "relu sigmoid multiply");
  check(node(Clamp{0, 6}, {x}), "clamp");
}

TEST_CASE_FIXTURE(Network, "a small gate is factored out of a shortcut") {
  const ValueId gate = node(Reduce{.axes = {2, 3}}, {x});
  check(add(x, multiply(gate, x)), "reduce_mean add multiply");
  check(add(multiply(x, gate), x), "reduce_mean add multiply");
  check(add(x, multiply(x, relu(x))), "relu multiply add");
  const ValueId shared = multiply(x, gate);
  output(shared);
  check(add(x, shared), "reduce_mean multiply add");
}

TEST_CASE_FIXTURE(Network, "a pointwise convolution goes in front of an enlargement") {
  const auto pointwise = [&](ValueId input, int64_t filters, const Window& window = {}) {
    return node(Conv{window}, {input, random({filters, 4, 1, 1}), random({filters})});
  };
  const auto scaled = [&](float factor) {
    return node(Resize{Resize::Mode::linear}, {x, fixed(floats({4}, {1, 1, factor, factor}))});
  };
  check(pointwise(scaled(2), 3), "conv resize");
  check(pointwise(node(Resize{}, {x, kAbsent, fixed(list({sizes(x)[0], 4, 9, 11}))}), 2),
        "conv resize");
  check(pointwise(scaled(2), 5), "resize conv");
  check(pointwise(scaled(0.5F), 3), "resize conv");
  check(pointwise(scaled(2), 3, {.pads_begin = {1, 0}}), "resize conv");
}

TEST_CASE_FIXTURE(Network, "scales and shifts fold into the layer before") {
  check(add(multiply(random({1}), conv(x)), random({1})), "conv");
  check(batch_norm(conv(x)), "conv");
  check(subtract(random({4, 1, 1}), divide(subtract(conv(x), number(2)), number(4))), "conv");

  const ValueId up =
      node(Deconv{.window = {.strides = {2, 2}}, .groups = 2}, {x, random({4, 3, 2, 2})});
  check(batch_norm(add(up, random({1, 6, 1, 1})), 6), "deconv");
  const ValueId dense = node(MatMul{}, {x, random({4, 5}), random({5}), random({5})});
  check(add(multiply(dense, random({5})), random({1, 5})), "matmul");
  check(multiply(conv(x, {.layout = Layout::nhwc}), random({4})), "conv");
}

TEST_CASE_FIXTURE(Network, "a layer that absorbs others keeps its name and its weights") {
  output(batch_norm(conv(x)));
  const Graph folded = fold_scales(*this);
  CHECK(folded.nodes()[0].name == "n0");
  CHECK(folded.constant(folded.nodes()[0].inputs[kWeights])->id() ==
        constant(nodes()[0].inputs[kWeights])->id());
}

TEST_CASE_FIXTURE(Network, "what is not a scale or shift of the channels does not fold") {
  check(multiply(conv(x), random({4})), "conv multiply");  // Along the width, which is also 4.
  check(add(conv(x), random({1, 1, 4, 1, 1})), "conv add");
  check(divide(number(1), conv(x)), "conv divide");
  check(multiply(conv(x), number(INFINITY)), "conv multiply");
  check(node(Binary{Binary::Kind::prelu}, {conv(x), number(0.5)}), "conv prelu");
  check(batch_norm(x), "multiply add");
  check(batch_norm(node(MatMul{}, {x, random({4, 4})})), "matmul multiply add");
  check(multiply(node(Conv{}, {x, random({4, 4, 1, 1}), input({4})}), number(2)), "conv multiply");
}

TEST_CASE_FIXTURE(Network, "a result that something else needs is not scaled") {
  const ValueId y = conv(x);
  check(subtract(multiply(y, number(2)), y), "conv multiply subtract");
  output(y);
  check(batch_norm(y), "conv multiply add");
}

TEST_CASE_FIXTURE(Network, "only zero padding of the spatial axes folds, and only into a Conv") {
  const Sizes border = {0, 0, 1, 0, 0, 0, 2, 1};
  check(conv(pad(border)), "conv");
  check(conv(pad(border, number(0)), {.strides = {2, 1}, .pads_begin = {1, 1}}), "conv");
  check(conv(pad({0, 1, 0, 0, 0, 0, 2, 0}), {.layout = Layout::nhwc}), "conv");
  check(conv(pad(border, number(1))), "pad conv");
  check(conv(pad(border, kAbsent, Pad::Mode::edge)), "pad conv");
  check(conv(pad({1, 0, 0, 0, 0, 0, 0, 0})), "pad conv");
  check(conv(pad({0, 0, -1, 0, 0, 0, 0, 0})), "pad conv");
  check(conv(pad(border), {.padding = Window::Padding::same_upper}), "pad conv");
}

TEST_CASE("an average of the whole input is a reduction") {
  const auto simplified = [](const Pool& pool) {
    Sketch sketch;
    sketch.output(sketch.node(pool, {sketch.input({2, 3, 4, 5})}));
    const Graph result = simplify(sketch);
    check_equivalent(sketch, result);
    return operators_of(result);
  };
  constexpr auto kAverage = Pool::Kind::average;
  CHECK(simplified({kAverage, {4, 5}}) == "reduce_mean");
  CHECK(simplified({kAverage, {3, 4}, {.layout = Layout::nhwc}}) == "reduce_mean");
  CHECK(simplified({kAverage, {4, 4}, {.strides = {4, 4}}}) == "average_pool");
  CHECK(simplified({kAverage, {4, 5}, {.strides = {4, 4}, .pads_begin = {1, 0}}}) ==
        "average_pool");
}

TEST_CASE("zeros that a Pad adds can win a maximum") {
  Sketch g;
  const ValueId padded = g.node(Pad{}, {g.input({1, 1, 2}), g.fixed(list({0, 0, 1, 0, 0, 1}))});
  g.output(g.node(Pool{.kernel = {2}, .window = {.strides = {2}}}, {padded}));
  CHECK(run(simplify(g), {floats({1, 1, 2}, {-1, -2})})[0].floats() == Floats{0, 0});
}

}  // namespace
}  // namespace inlay::testing
