// What the passes do to quantised and f16 graphs.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "graph/passes/passes.h"
#include "ops/reference/reference.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;

constexpr Encoding kBytes{DType::i8, 0.0625, -5};

Graph after_all_passes(const Graph& graph) {
  return simplify(lower_layouts(specialize(graph, {}, ops::reference::evaluate)));
}

TEST_CASE("encodings, methods and the rounding rule survive every pass") {
  Sketch g(Rounding::fixed_point);
  const ValueId x = g.node(Quantize{}, {g.input({1, 4, 4, 2})}, kBytes);
  const ValueId padded = g.node(Pad{}, {x, g.fixed(list({0, 1, 1, 0, 0, 1, 1, 0}))});
  const ValueId stored = g.stored(DType::i8, {{0.01, 0.02, 0.03}, {0, 0, 0}, 3}, {2, 3, 3, 3});
  const Encoding result{DType::u8, 0.5, 120};
  g.output(g.add_node({.op = Conv{{.layout = Layout::nhwc}},
                       .inputs = {padded, g.node(Transpose{{3, 0, 1, 2}}, {stored})},
                       .encoding = result,
                       .method = "im2col"}));
  const Graph after = after_all_passes(g);
  REQUIRE(operators_of(after) == "quantize transpose conv transpose");
  CHECK(after.rounding() == Rounding::fixed_point);
  CHECK(after.nodes()[2].encoding == result);
  CHECK(after.nodes()[2].method == "im2col");
  check_equivalent(g, after);
}

TEST_CASE("a quantised pad folds only if it holds the zero point") {
  for (const int64_t fill : {int64_t{kBytes.zero_point}, int64_t{0}}) {
    Sketch g;
    const ValueId x = g.node(Quantize{}, {g.input({1, 2, 4})}, kBytes);
    const ValueId padded =
        g.node(Pad{}, {x, g.fixed(list({0, 0, 1, 0, 0, 2})), g.stored(kBytes, {}, {fill})});
    g.output(g.node(Conv{}, {padded, g.stored(kBytes, {2, 2, 3})}));
    CHECK(operators_of(simplify(g)) == (fill == 0 ? "quantize pad conv" : "quantize conv"));
    check_equivalent(g, simplify(g));
  }
}

TEST_CASE("no rounding of a quantised graph is simplified away") {
  Sketch g;
  const ValueId x = g.node(Quantize{}, {g.input({1, 2, 4})}, kBytes);
  ValueId y = g.node(Conv{}, {x, g.stored({DType::i8, 0.01}, {2, 2, 1})}, kBytes);
  y = g.multiply(y, g.stored(kBytes, {2, 1}));
  y = g.multiply(y, g.node(Unary{Unary::Kind::sigmoid}, {y}));
  g.output(g.add(y, g.multiply(y, g.stored(kBytes, {2, 1}))));
  CHECK(operators_of(simplify(g)) == operators_of(g));
}

TEST_CASE("f16 scales are folded in f32") {
  Sketch g;
  const auto half = [&](ValueId id) { return g.fixed(cast(*g.constant(id), DType::f16)); };
  const auto normalize = [&](ValueId x) {
    return g.node(BatchNorm{}, {x, half(g.random({2})), g.random({2}), half(g.random({2})),
                                half(g.random({2}, 1, 2))});
  };
  const ValueId x = half(g.random({1, 2, 4}));
  std::string expected;
  SUBCASE("into a layer") {
    const ValueId y = g.node(Conv{}, {x, half(g.random({2, 2, 1})), half(g.random({2}))});
    g.output(g.multiply(normalize(y), half(g.random({2, 1}))));
    expected = "conv";
  }
  SUBCASE("or applied in f32") {
    g.output(normalize(x));
    expected = "cast multiply add cast";
  }
  const Graph after = simplify(g);
  CHECK(operators_of(after) == expected);
  CHECK(after.value(after.outputs()[0].value).type.dtype == DType::f16);
  CHECK(std::ranges::equal(run(after, {})[0].floats(), run(g, {})[0].floats(),
                           [](float a, float b) { return std::abs(a - b) < 2e-3F; }));
}

}  // namespace
}  // namespace inlay::testing
