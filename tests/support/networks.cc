#include "tests/support/networks.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include "ops/cpu/backend.h"
#include "runtime/executor.h"
#include "runtime/planner/planner.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

constexpr float kTolerance = 2e-5F;  // Of the largest expected element, or of 1.

runtime::Program program_of(const Network& network, const PlanOptions& options) {
  return runtime::plan(network.graph, options, std::make_shared<runtime::WeightCache>());
}

bool collide(const BufferReport& a, const BufferReport& b) {
  return a.first <= b.last && b.first <= a.last && a.offset < b.offset + b.bytes &&
         b.offset < a.offset + a.bytes;
}

bool placed_soundly(const PlanReport& report) {
  for (auto a = report.buffers.begin(); a != report.buffers.end(); ++a) {
    if (a->offset + a->bytes > report.memory.arena_bytes) return false;
    if (std::any_of(report.buffers.begin(), a, [&](const auto& b) { return collide(*a, b); })) {
      return false;
    }
  }
  return report.memory.lower_bound_bytes <= report.memory.arena_bytes;
}

bool same_bytes(const Floats& a, const Floats& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

}  // namespace

int64_t Network::between(int64_t low, int64_t high) {
  return std::uniform_int_distribution<int64_t>(low, high)(random_);
}

bool Network::chance(double probability) {
  return std::bernoulli_distribution(probability)(random_);
}

int64_t Network::one_of(std::initializer_list<int64_t> options) {
  return options.begin()[between(0, std::ssize(options) - 1)];
}

Floats Network::floats(int64_t count, float bound) {
  Floats values(count);
  for (float& value : values) value = std::uniform_real_distribution(-bound, bound)(random_);
  return values;
}

ValueId Network::input(const Sizes& sizes) {
  inputs.push_back(floats(element_count(sizes)));
  return graph.add_input("input" + std::to_string(inputs.size() - 1),
                         {DType::f32, to_shape(sizes)});
}

ValueId Network::constant(const Sizes& sizes, float bound) {
  return graph.add_constant("constant",
                            graph::Constant::of(sizes, floats(element_count(sizes), bound)));
}

ValueId Network::integers(const Sizes& values) {
  return graph.add_constant("integers", graph::Constant::of({std::ssize(values)}, values));
}

ValueId Network::add(const graph::Op& op, const std::vector<ValueId>& operands) {
  return graph.add_node(std::string(graph::name_of(op)) + std::to_string(graph.nodes().size()), op,
                        operands);
}

ValueId Network::unary(graph::Unary::Kind kind, ValueId x) {
  return add(graph::Unary{kind, 0.2F, 0.5F}, {x});
}

ValueId Network::binary(graph::Binary::Kind kind, ValueId a, ValueId b) {
  return add(graph::Binary{kind}, {a, b});
}

ValueId Network::conv(ValueId x, int64_t filters, int64_t kernel, int64_t groups) {
  const int64_t depth = graph.sizes(x)[1] / groups;
  const float bound = 1.5F / std::sqrt(static_cast<float>(depth * kernel * kernel));
  return add(graph::Conv{{.padding = graph::Window::Padding::same_upper}, groups},
             {x, constant({filters, depth, kernel, kernel}, bound), constant({filters})});
}

void Network::output(ValueId value) {
  graph.add_output("output" + std::to_string(graph.outputs().size()), value);
}

PlanReport plan_of(const Network& network, const PlanOptions& options) {
  return program_of(network, options).report;
}

std::vector<Floats> run(const Network& network, const PlanOptions& options) {
  const auto program = std::make_shared<const runtime::Program>(program_of(network, options));
  CHECK(placed_soundly(program->report));
  std::vector<Floats> inputs = network.inputs;
  std::vector<Floats> outputs;
  for (const TensorInfo& output : program->outputs) {
    outputs.emplace_back(element_count(to_sizes(output.type.shape)),
                         std::numeric_limits<float>::quiet_NaN());
  }

  runtime::Executor executor(program);
  executor.prepare();
  std::ranges::fill(executor.arena(), std::byte{0xFF});
  executor.run(std::vector<InputView>(inputs.begin(), inputs.end()),
               std::vector<OutputView>(outputs.begin(), outputs.end()));
  CHECK(std::ranges::equal(inputs, network.inputs, same_bytes));
  return outputs;
}

void check_close(const std::vector<Floats>& actual, const std::vector<Floats>& expected) {
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    REQUIRE(actual[i].size() == expected[i].size());
    float scale = 1;
    for (const float value : expected[i]) {
      if (std::isfinite(value)) scale = std::max(scale, std::abs(value));
    }
    const auto [got, wanted] = std::ranges::mismatch(actual[i], expected[i], [&](float a, float b) {
      return a == b || std::abs(a - b) <= kTolerance * scale || (std::isnan(a) && std::isnan(b));
    });
    const bool close = got == actual[i].end();
    REQUIRE_MESSAGE(close, "element ", got - actual[i].begin(), " of output ", i, " is ",
                    close ? 0 : *got, ", not ", close ? 0 : *wanted);
  }
}

void check_against_reference(const Network& network, PlanOptions options) {
  const std::vector<Floats> expected = run(network, {.backend = Backend::reference});
  for (const std::string& instruction_set : ops::cpu::instruction_sets()) {
    for (const int threads : {1, 3}) {
      INFO(instruction_set, " on ", threads, " thread(s)");
      options.instruction_set = instruction_set;
      options.threads = threads;
      check_close(run(network, options), expected);
    }
  }
}

}  // namespace inlay::testing
