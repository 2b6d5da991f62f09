// Small graphs written in a few lines, and their results under the reference kernels.

#pragma once

#include <random>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace inlay::testing {

using Floats = std::vector<float>;

graph::Constant floats(Sizes sizes, const Floats& elements);
graph::Constant list(const Sizes& elements);  // An i64 vector.
graph::Constant cast(const graph::Constant& constant, DType dtype);
graph::Constant random_floats(const Sizes& sizes, std::mt19937& engine, float low, float high);

// A graph that names things itself: inputs x0, x1..., nodes n0, n1... and outputs y0, y1...
class Sketch : public graph::Graph {
 public:
  explicit Sketch(Rounding rounding = Rounding::floating) : Graph({}, rounding) {}

  graph::ValueId input(Shape shape, DType dtype = DType::f32);
  graph::ValueId fixed(const graph::Constant& constant);
  graph::ValueId number(float value) { return fixed(floats({}, {value})); }
  graph::ValueId random(const Sizes& sizes, float low = -1, float high = 1);

  // Quantised constants: with these stored numbers, or with seeded ones from all of the range.
  graph::ValueId stored(const Encoding& encoding, Sizes sizes, const Sizes& elements);
  graph::ValueId stored(const Encoding& encoding, const Sizes& sizes);
  graph::ValueId stored(DType dtype, const Quantization& quantization, const Sizes& sizes);

  graph::ValueId node(graph::Op op, std::vector<graph::ValueId> inputs);
  graph::ValueId node(graph::Op op, std::vector<graph::ValueId> inputs, const Encoding& encoding);
  graph::ValueId add(graph::ValueId a, graph::ValueId b);
  graph::ValueId subtract(graph::ValueId a, graph::ValueId b);
  graph::ValueId multiply(graph::ValueId a, graph::ValueId b);
  graph::ValueId divide(graph::ValueId a, graph::ValueId b);
  graph::ValueId relu(graph::ValueId x) { return node(graph::Unary{}, {x}); }

  void output(graph::ValueId value);

 private:
  std::mt19937 engine_{1};  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
};

// The nodes' operators in order: "conv relu add".
std::string operators_of(const graph::Graph& graph);

// The outputs of a graph whose shapes are known.
std::vector<graph::Constant> run(const graph::Graph& graph,
                                 const std::vector<graph::Constant>& inputs);

// The elements of any value of a graph that has no inputs, as they are stored.
Floats elements_of(const Sketch& sketch, graph::ValueId value);

// Checks that the elements agree to rounding. A NaN agrees with a NaN.
void check_close(const Floats& actual, const Floats& expected);

// Checks that two graphs have the same outputs, and agree on seeded inputs between -8 and 8.
void check_equivalent(const graph::Graph& before, const graph::Graph& after);

}  // namespace inlay::testing
