// Arithmetic on f16: computed in f32 or better, and rounded when stored.

#include <doctest/doctest.h>

#include <vector>

#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;

ValueId filled(Sketch& g, const Sizes& sizes, float value) {
  return g.fixed(cast(floats(sizes, Floats(element_count(sizes), value)), DType::f16));
}

TEST_CASE("sums do not stall or overflow as they would in f16") {
  Sketch g;
  const ValueId twos = filled(g, {1, 1, 256, 256}, 2);
  CHECK(elements_of(g, g.node(Reduce{.axes = {2, 3}}, {twos})) == Floats{2});
  const Pool average{.kind = Pool::Kind::average, .kernel = {256, 256}};
  CHECK(elements_of(g, g.node(average, {twos})) == Floats{2});
  const ValueId weights = filled(g, {1, 1, 256, 256}, 1);
  const ValueId scale = g.fixed(floats({1}, {1.0F / 1024}));
  CHECK(elements_of(g, g.node(Conv{}, {twos, weights, kAbsent, scale})) == Floats{128});
}

TEST_CASE("each operator gives its f32 result, rounded once") {
  const auto check = [](const Op& op, const std::vector<Sizes>& shapes, const Sizes& sizes = {}) {
    INFO(name_of(op));
    Sketch g;
    std::vector<ValueId> narrow;
    std::vector<ValueId> wide;
    for (const Sizes& shape : shapes) {
      narrow.push_back(g.node(Cast{DType::f16}, {g.random(shape, 0.25, 2)}));
      wide.push_back(g.node(Cast{DType::f32}, {narrow.back()}));
    }
    if (!sizes.empty()) {
      for (auto* inputs : {&narrow, &wide})
        inputs->insert(inputs->end(), {kAbsent, g.fixed(list(sizes))});
    }
    const ValueId result = g.node(op, narrow);
    CHECK(g.value(result).type.dtype == DType::f16);
    CHECK(elements_of(g, result) == elements_of(g, g.node(Cast{DType::f16}, {g.node(op, wide)})));
  };
  const Sizes image = {1, 2, 4, 5};
  check(Conv{}, {image, {3, 2, 2, 2}, {3}, {3}});
  check(Deconv{{.strides = {2, 2}}}, {image, {2, 3, 3, 3}, {3}});
  check(MatMul{}, {image, {5, 3}, {3}});
  check(BatchNorm{}, {image, {2}, {2}, {2}, {2}});
  check(Pool{.kernel = {2, 2}}, {image});
  check(Reduce{.kind = Reduce::Kind::sum, .axes = {1}}, {image});
  check(Resize{Resize::Mode::linear}, {image}, {1, 2, 7, 6});
  check(Unary{Unary::Kind::silu}, {image});
  check(Clamp{0.3, 1.1}, {image});
  check(Binary{Binary::Kind::divide}, {image, {5}});
  check(Softmax{}, {image});
}

}  // namespace
}  // namespace inlay::testing
