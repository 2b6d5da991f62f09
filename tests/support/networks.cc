#include "tests/support/networks.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "inlay/error.h"
#include "ops/cpu/backend.h"
#include "ops/reference/reference.h"
#include "runtime/device_executor.h"
#include "runtime/executor.h"
#include "runtime/planner/planner.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

constexpr std::byte kPoison{0xFF};  // A NaN in every floating-point type.

graph::Constant cast(const graph::Constant& constant, DType to) {
  graph::Graph graph;
  graph.add_node("cast", graph::Cast{to}, {graph.add_constant("x", constant)});
  return ops::reference::evaluate(graph, graph.nodes().front());
}

bool is_byte(DType dtype) { return dtype == DType::u8 || dtype == DType::i8; }

runtime::Program program_of(const Network& network, const PlanOptions& options) {
  return runtime::plan(network.graph, options, std::make_shared<runtime::WeightCache>());
}

bool collide(const BufferReport& a, const BufferReport& b) {
  return a.group == b.group && a.first <= b.last && b.first <= a.last &&
         a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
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

Encoding Network::encoding(DType dtype) {
  const int64_t zero_point = chance(0.1) ? one_of({0, 255}) : between(90, 160);
  return {dtype, static_cast<float>(between(60, 140)) / (100 * 64),
          static_cast<int32_t>(zero_point - (dtype == DType::u8 ? 0 : 128))};
}

ValueId Network::input(const Sizes& sizes, DType dtype) {
  const graph::Value drawn = draw(sizes, 1, dtype);
  inputs.push_back(cast(*drawn.constant, DType::f32).floats());
  return graph.add_input("input" + std::to_string(inputs.size() - 1), drawn.type);
}

ValueId Network::constant(const Sizes& sizes, float bound, DType dtype) {
  const graph::Value drawn = draw(sizes, bound, dtype);
  return graph.add_constant("constant", *drawn.constant, drawn.type.quantization);
}

graph::Value Network::draw(const Sizes& sizes, float bound, DType dtype) {
  TensorType type = {dtype, to_shape(sizes)};
  Floats values = floats(element_count(sizes), bound);
  if (is_byte(dtype)) {
    const Encoding stored = encoding(dtype);
    type.quantization = {{stored.scale * bound / 2}, {stored.zero_point}};
    for (float& value : values)
      value = static_cast<float>(between(0, 255) - (dtype == DType::u8 ? 0 : 128));
  }
  return {.type = type, .constant = constant_of(dtype, sizes, values)};
}

ValueId Network::integers(const Sizes& values) {
  return graph.add_constant("integers", graph::Constant::of({std::ssize(values)}, values));
}

ValueId Network::add(const graph::Op& op, const std::vector<ValueId>& operands,
                     std::optional<Encoding> encoding) {
  const std::string name = std::string(graph::name_of(op)) + std::to_string(graph.nodes().size());
  return graph.add_node({.name = name, .op = op, .inputs = operands, .encoding = encoding});
}

std::optional<Encoding> Network::maybe_encoding(ValueId x) {
  if (!graph.value(x).type.quantization || chance(0.4)) return std::nullopt;
  return encoding(chance(0.5) ? DType::u8 : DType::i8);
}

ValueId Network::unary(graph::Unary::Kind kind, ValueId x) {
  return add(graph::Unary{kind, 0.2F, 0.5F}, {x}, maybe_encoding(x));
}

ValueId Network::binary(graph::Binary::Kind kind, ValueId a, ValueId b) {
  return add(graph::Binary{kind}, {a, b}, maybe_encoding(a));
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

graph::Constant constant_of(DType dtype, const Sizes& sizes, const Floats& values) {
  const graph::Constant floats = graph::Constant::of(sizes, values);
  return dtype == DType::f32 ? floats : cast(floats, dtype);
}

uint32_t cases(uint32_t count) {
  const char* share = std::getenv("INLAY_TEST_SHARE");
  return share == nullptr ? count : (count * std::stoul(share) + 99) / 100;
}

PlanReport plan_of(const Network& network, const PlanOptions& options) {
  return program_of(network, options).report;
}

std::string refusal(const Network& network, PlanOptions options) {
  options.max_memory = 1;
  try {
    plan_of(network, options);
  } catch (const Error& error) {
    CHECK(error.code() == ErrorCode::over_budget);
    return error.what();
  }
  return "";
}

int64_t least_budget(const Network& network, const PlanOptions& options) {
  const std::string message = refusal(network, options);
  const std::string before = "that works is ";
  return message.empty() ? 0 : std::stoll(message.substr(message.find(before) + before.size()));
}

std::vector<Floats> run(const Network& network, const PlanOptions& options) {
  const auto program = std::make_shared<const runtime::Program>(program_of(network, options));
  CHECK(placed_soundly(program->report));

  // Each tensor has a heap block of exactly its size, where a sanitizer sees any access beyond it.
  struct Tensor {
    DType dtype;
    Sizes sizes;
    std::vector<std::byte> bytes;
  };
  std::vector<Tensor> inputs;
  for (const auto& [name, type] : program->inputs) {
    const Sizes sizes = to_sizes(type.shape);
    const Bytes bytes = constant_of(type.dtype, sizes, network.inputs[inputs.size()]).bytes();
    inputs.push_back({type.dtype, sizes, {bytes.span().begin(), bytes.span().end()}});
  }
  std::vector<Tensor> outputs;
  for (const auto& [name, type] : program->outputs) {
    outputs.push_back({type.dtype, to_sizes(type.shape), std::vector(byte_count(type), kPoison)});
  }
  const std::vector<Tensor> original = inputs;
  std::vector<InputView> input_views;
  std::vector<OutputView> output_views;
  input_views.reserve(inputs.size());
  output_views.reserve(outputs.size());
  for (Tensor& in : inputs) input_views.emplace_back(in.bytes.data(), in.dtype, in.sizes);
  for (Tensor& out : outputs) output_views.emplace_back(out.bytes.data(), out.dtype, out.sizes);

  runtime::Executor executor(program);
  executor.prepare();
  std::ranges::fill(executor.arena(), kPoison);
  if (executor.device() != nullptr) executor.device()->fill_arenas(kPoison);
  executor.run(input_views, output_views);
  CHECK(std::ranges::equal(inputs, original, {}, &Tensor::bytes, &Tensor::bytes));

  std::vector<Floats> results;
  results.reserve(outputs.size());
  for (Tensor& out : outputs) {
    results.push_back(
        cast({out.dtype, out.sizes, Bytes(std::move(out.bytes))}, DType::f32).floats());
  }
  return results;
}

float tolerance_for(const graph::Graph& graph) {
  const auto any_is = [&](DType dtype) {
    return std::ranges::any_of(graph.values(), [&](const graph::Value& value) {
      return value.type.dtype == dtype && !value.constant;
    });
  };
  return any_is(DType::f16) ? kF16Tolerance : any_is(DType::f32) ? kF32Tolerance : 0;
}

void check_close(const std::vector<Floats>& actual, const std::vector<Floats>& expected,
                 float tolerance) {
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    REQUIRE(actual[i].size() == expected[i].size());
    float scale = 1;
    for (const float value : expected[i]) {
      if (std::isfinite(value)) scale = std::max(scale, std::abs(value));
    }
    const auto [got, wanted] = std::ranges::mismatch(actual[i], expected[i], [&](float a, float b) {
      return a == b || std::abs(a - b) <= tolerance * scale || (std::isnan(a) && std::isnan(b));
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
      check_close(run(network, options), expected, tolerance_for(network.graph));
    }
  }
}

}  // namespace inlay::testing
