// Making seeded networks, and running them in ways that expose mistakes.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "inlay/plan_options.h"
#include "inlay/plan_report.h"

namespace inlay::testing {

using Floats = std::vector<float>;

// Of the largest expected element, or of 1. The reference rounds to f16 after every node, where
// fused stages do not.
inline constexpr float kF32Tolerance = 2e-5F;
inline constexpr float kF16Tolerance = 4e-3F;

// A graph under construction, with a source of random choices.
class Network {
 public:
  explicit Network(uint32_t seed = 1) : random_(seed) {}

  int64_t between(int64_t low, int64_t high);  // Inclusive.
  bool chance(double probability);
  int64_t one_of(std::initializer_list<int64_t> options);
  Floats floats(int64_t count, float bound = 1);

  // An input, with random elements ready in `inputs`. Bytes get a random encoding.
  graph::ValueId input(const Sizes& sizes, DType dtype = DType::f32);
  graph::ValueId constant(const Sizes& sizes, float bound = 1, DType dtype = DType::f32);

  // With a scale near 1 / 64, so that bytes stand for numbers near 1.
  Encoding encoding(DType dtype);
  DType dtype(graph::ValueId value) const { return graph.value(value).type.dtype; }

  graph::ValueId integers(const Sizes& values);

  // Nodes are named after their operator and position, as in "conv0".
  graph::ValueId add(const graph::Op& op, const std::vector<graph::ValueId>& operands,
                     std::optional<Encoding> encoding = {});

  // If x is quantised, the result may get a new encoding.
  graph::ValueId unary(graph::Unary::Kind kind, graph::ValueId x);
  graph::ValueId binary(graph::Binary::Kind kind, graph::ValueId a, graph::ValueId b);

  // With a square kernel and a bias, padded to keep the size.
  graph::ValueId conv(graph::ValueId x, int64_t filters, int64_t kernel, int64_t groups = 1);

  void output(graph::ValueId value);

  graph::Graph graph;
  std::vector<Floats> inputs;  // The stored numbers, whatever the type.

 private:
  graph::Value draw(const Sizes& sizes, float bound, DType dtype);
  std::optional<Encoding> maybe_encoding(graph::ValueId x);

  std::mt19937 random_;
};

// A constant of any type, from its stored numbers.
graph::Constant constant_of(DType dtype, const Sizes& sizes, const Floats& values);

// How many of `count` seeded cases to run: all, or the percentage in INLAY_TEST_SHARE, which is for
// emulators.
uint32_t cases(uint32_t count);

PlanReport plan_of(const Network& network, const PlanOptions& options = {});

// The message with which a budget of one byte is refused, and the budget that it names. They are
// empty and 0 if the plan holds nothing.
std::string refusal(const Network& network, PlanOptions options);
int64_t least_budget(const Network& network, const PlanOptions& options);

// Runs once, with the arena and the outputs full of NaNs first. It checks that the inputs are left
// alone, and that no two buffers that are alive together overlap.
std::vector<Floats> run(const Network& network, const PlanOptions& options);

// That of the graph's least exact floating-point type, or 0 if it has only integers.
float tolerance_for(const graph::Graph& graph);

// Checks that every element is within rounding of the expected one, or a NaN where that is.
void check_close(const std::vector<Floats>& actual, const std::vector<Floats>& expected,
                 float tolerance = kF32Tolerance);

// Checks the CPU back end against the reference, for each instruction set on 1 and 3 threads.
// If every input and output is an integer tensor, they must be equal.
void check_against_reference(const Network& network, PlanOptions options = {});

}  // namespace inlay::testing
