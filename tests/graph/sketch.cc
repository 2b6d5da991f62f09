#include "tests/graph/sketch.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "graph/encoding.h"
#include "ops/reference/reference.h"

namespace inlay::testing {

using graph::Binary;
using graph::Constant;
using graph::Graph;
using graph::ValueId;

Constant floats(Sizes sizes, const Floats& elements) {
  return Constant::of(std::move(sizes), elements);
}

Constant list(const Sizes& elements) { return Constant::of({std::ssize(elements)}, elements); }

Constant cast(const Constant& constant, DType dtype) {
  Sketch g;
  g.node(graph::Cast{dtype}, {g.fixed(constant)});
  return ops::reference::evaluate(g, g.nodes()[0]);
}

Constant random_floats(const Sizes& sizes, std::mt19937& engine, float low, float high) {
  Floats elements(element_count(sizes));
  for (float& element : elements) element = std::uniform_real_distribution(low, high)(engine);
  return floats(sizes, elements);
}

ValueId Sketch::input(Shape shape, DType dtype) {
  return add_input(fmt::format("x{}", inputs().size()), {dtype, std::move(shape)});
}

ValueId Sketch::fixed(const Constant& constant) { return add_constant("constant", constant); }

ValueId Sketch::random(const Sizes& sizes, float low, float high) {
  return fixed(random_floats(sizes, engine_, low, high));
}

ValueId Sketch::stored(const Encoding& encoding, Sizes sizes, const Sizes& elements) {
  return add_constant("stored", cast(Constant::of(std::move(sizes), elements), encoding.dtype),
                      graph::encoded_type(encoding, {}).quantization);
}

ValueId Sketch::stored(const Encoding& encoding, const Sizes& sizes) {
  return stored(encoding.dtype, {{encoding.scale}, {encoding.zero_point}}, sizes);
}

ValueId Sketch::stored(DType dtype, const Quantization& quantization, const Sizes& sizes) {
  Sizes elements(element_count(sizes));
  std::ranges::generate(elements, std::ref(engine_));
  return add_constant("stored", cast(Constant::of(sizes, elements), dtype), quantization);
}

ValueId Sketch::node(graph::Op op, std::vector<ValueId> inputs) {
  return add_node(fmt::format("n{}", nodes().size()), std::move(op), std::move(inputs));
}

ValueId Sketch::node(graph::Op op, std::vector<ValueId> inputs, const Encoding& encoding) {
  return add_node({.name = fmt::format("n{}", nodes().size()),
                   .op = std::move(op),
                   .inputs = std::move(inputs),
                   .encoding = encoding});
}

ValueId Sketch::add(ValueId a, ValueId b) { return node(Binary{Binary::Kind::add}, {a, b}); }

ValueId Sketch::subtract(ValueId a, ValueId b) {
  return node(Binary{Binary::Kind::subtract}, {a, b});
}

ValueId Sketch::multiply(ValueId a, ValueId b) {
  return node(Binary{Binary::Kind::multiply}, {a, b});
}

ValueId Sketch::divide(ValueId a, ValueId b) { return node(Binary{Binary::Kind::divide}, {a, b}); }

void Sketch::output(ValueId value) { add_output(fmt::format("y{}", outputs().size()), value); }

std::string operators_of(const Graph& graph) {
  std::vector<std::string_view> names;
  for (const graph::Node& node : graph.nodes()) names.push_back(graph::name_of(node.op));
  return fmt::to_string(fmt::join(names, " "));
}

std::vector<Constant> run(const Graph& graph, const std::vector<Constant>& inputs) {
  std::map<ValueId, Constant> computed;
  for (size_t i = 0; i < inputs.size(); ++i) computed.emplace(graph.inputs()[i], inputs[i]);
  const auto value_of = [&](ValueId id) {
    return graph.constant(id) != nullptr ? *graph.constant(id) : computed.at(id);
  };
  for (const graph::Node& node : graph.nodes()) {
    Sketch alone(graph.rounding());
    graph::Node copy = node;
    for (ValueId& id : copy.inputs) {
      if (id == graph::kAbsent) continue;
      id = alone.add_constant("operand", value_of(id), graph.value(id).type.quantization);
    }
    alone.add_node(copy);
    computed.emplace(node.output, ops::reference::evaluate(alone, alone.nodes()[0]));
  }
  std::vector<Constant> outputs;
  for (const graph::Output& output : graph.outputs()) outputs.push_back(value_of(output.value));
  return outputs;
}

Floats elements_of(const Sketch& sketch, ValueId value) {
  Sketch copy = sketch;
  copy.output(value);
  return cast(run(copy, {}).back(), DType::f32).floats();
}

void check_close(const Floats& actual, const Floats& expected) {
  const auto close = [](float a, float b) {
    if (!std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
    return std::abs(a - b) <= 2e-5F * (1 + std::abs(b));
  };
  CHECK_MESSAGE(std::ranges::equal(actual, expected, close),
                fmt::format("{} should be {}", actual, expected));
}

void check_equivalent(const Graph& before, const Graph& after) {
  std::mt19937 engine(2);  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  std::vector<Constant> inputs;
  for (const ValueId id : after.inputs()) {
    inputs.push_back(random_floats(after.sizes(id), engine, -8, 8));
  }
  const std::vector<Constant> expected = run(before, inputs);
  const std::vector<Constant> actual = run(after, inputs);
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    CHECK(after.outputs()[i].name == before.outputs()[i].name);
    CHECK(to_string(actual[i].sizes()) == to_string(expected[i].sizes()));
    check_close(cast(actual[i], DType::f32).floats(), cast(expected[i], DType::f32).floats());
  }
}

}  // namespace inlay::testing
