// Making seeded networks, and running them in ways that expose mistakes.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "inlay/plan_options.h"
#include "inlay/plan_report.h"

namespace inlay::testing {

using Floats = std::vector<float>;

// A graph under construction, with a source of random choices.
class Network {
 public:
  explicit Network(uint32_t seed = 1) : random_(seed) {}

  int64_t between(int64_t low, int64_t high);  // Inclusive.
  bool chance(double probability);
  int64_t one_of(std::initializer_list<int64_t> options);
  Floats floats(int64_t count, float bound = 1);

  // An f32 input, with random elements ready in `inputs`.
  graph::ValueId input(const Sizes& sizes);
  graph::ValueId constant(const Sizes& sizes, float bound = 1);
  graph::ValueId integers(const Sizes& values);

  // Nodes are named after their operator and position, as in "conv0".
  graph::ValueId add(const graph::Op& op, const std::vector<graph::ValueId>& operands);
  graph::ValueId unary(graph::Unary::Kind kind, graph::ValueId x);
  graph::ValueId binary(graph::Binary::Kind kind, graph::ValueId a, graph::ValueId b);

  // With a square kernel and a bias, padded to keep the size.
  graph::ValueId conv(graph::ValueId x, int64_t filters, int64_t kernel, int64_t groups = 1);

  void output(graph::ValueId value);

  graph::Graph graph;
  std::vector<Floats> inputs;

 private:
  std::mt19937 random_;
};

PlanReport plan_of(const Network& network, const PlanOptions& options = {});

// Runs once, with the arena and the outputs full of NaNs first. It checks that the inputs are left
// alone, and that no two buffers that are alive together overlap.
std::vector<Floats> run(const Network& network, const PlanOptions& options);

// Checks that every element is within rounding of the expected one, or a NaN where that is.
void check_close(const std::vector<Floats>& actual, const std::vector<Floats>& expected);

// Checks the CPU back end against the reference, for each instruction set on 1 and 3 threads.
void check_against_reference(const Network& network, PlanOptions options = {});

}  // namespace inlay::testing
