// What transformers need beyond convolutional networks, against the reference.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "tests/ops/opencl/checks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

PlanOptions options_for(uint32_t seed) { return on_device(static_cast<Precision>(seed % 4)); }

// [batch, heads, rows, columns], half of the time as a view of a projection's result.
ValueId heads_of(Network& net, const Sizes& sizes) {
  if (net.chance(0.5)) return net.input(sizes);
  const ValueId joined = net.input({sizes[0], sizes[2], sizes[1], sizes[3]});
  return net.add(graph::Transpose{{0, 2, 1, 3}}, {net.unary(graph::Unary::Kind::tanh, joined)});
}

TEST_CASE("attention, with any mask and in one pass or several") {
  for (const uint32_t seed : seeds(6)) {
    INFO("seed ", seed);
    Network net(seed);
    const int64_t queries = net.one_of({1, 20, 70});
    const int64_t keys = std::array{5, 300, 64}[seed % 3];
    const int64_t depth = net.one_of({15, 32, 64});
    const int64_t shared = net.one_of({1, 3});
    std::vector operands = {heads_of(net, {2, 3, queries, depth}),
                            heads_of(net, {2, shared, keys, depth}),
                            heads_of(net, {2, shared, keys, net.one_of({depth, 40})})};
    if (seed % 2 == 1) {
      operands.push_back(net.input(net.chance(0.5) ? Sizes{queries, keys} : Sizes{2, 1, 1, keys}));
      // All of the first row, and all of the next one's first pass.
      Floats& mask = net.inputs.back();
      std::fill_n(mask.begin(), std::min(2 * keys - 2, std::ssize(mask)),
                  -std::numeric_limits<float>::infinity());
    }
    net.output(net.add(graph::Attention{0.5F}, operands));
    check_on_device(net, options_for(seed));
  }
}

TEST_CASE("attention whose fragments do not share out evenly among the warps") {
  for (const int64_t keys : {40, 100}) {
    INFO(keys, " keys");
    Network net;
    net.output(net.add(
        graph::Attention{0.5F},
        {net.input({1, 8, 40, 15}), net.input({1, 8, keys, 15}), net.input({1, 8, keys, 15})}));
    check_on_device(net);
  }
}

TEST_CASE("normalisation over any axes, far from zero too") {
  for (const uint32_t seed : seeds(6)) {
    INFO("seed ", seed);
    Network net(seed);
    const Sizes sizes = {2, net.between(2, 9), net.between(1, 30), net.one_of({7, 64, 770})};
    const graph::Normalize op = {.axes = std::array<Sizes, 3>{{{-1}, {2, 3}, {1}}}[seed % 3],
                                 .centre = net.chance(0.7)};
    std::vector operands = {net.input(sizes)};
    for (float& value : net.inputs[0]) value += op.axes[0] == 1 ? 0 : 10;
    const Sizes each = net.chance(0.5) ? Sizes{sizes[3]} : Sizes{sizes[1], 1, 1};
    if (net.chance(0.7)) operands.insert(operands.end(), {net.constant(each), net.constant(each)});
    net.output(net.add(op, operands));
    check_on_device(net);
  }
}

TEST_CASE("products of two computed matrices, which broadcast") {
  for (const uint32_t seed : seeds(4)) {
    INFO("seed ", seed);
    Network net(seed);
    const int64_t depth = net.one_of({3, 32, 150});
    const int64_t columns = net.one_of({1, 20, 77});
    const bool transposed = net.chance(0.5);
    const ValueId a = heads_of(net, {net.between(1, 2), 3, net.one_of({1, 49}), depth});
    const ValueId b = heads_of(
        net, {2, net.one_of({1, 3}), transposed ? columns : depth, transposed ? depth : columns});
    net.output(net.add(graph::MatMul{transposed}, {a, b}));
    check_on_device(net, options_for(seed));
  }
}

TEST_CASE("an attention mask's integers become floats, along with the operators after that") {
  for (const DType dtype : {DType::i32, DType::i64}) {
    Network net;
    const ValueId mask = net.add(graph::Cast{}, {net.input({2, 12}, dtype)});
    for (float& value : net.inputs[0]) value = static_cast<float>(net.between(-70'000, 70'000));
    net.output(net.binary(graph::Binary::Kind::subtract, net.constant({}), mask));
    check_on_device(net);
  }
}

TEST_CASE("gathering along any axis, where an index out of range gives NaNs") {
  for (const uint32_t seed : seeds(3)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = net.chance(0.5) ? net.constant({6, 5, 8}) : net.input({6, 5, 8});
    const ValueId indices =
        net.input(std::array<Sizes, 3>{{{2, 4}, {}, {4}}}[seed % 3], DType::i32);
    for (float& index : net.inputs.back()) index = static_cast<float>(net.between(-5, 4));
    net.output(net.add(graph::Gather{net.between(0, 2)}, {x, indices}));
    check_on_device(net);

    std::ranges::fill(net.inputs.back(), seed % 2 == 0 ? 8.0F : -9.0F);
    CHECK(std::ranges::all_of(run(net, on_device())[0], [](float y) { return std::isnan(y); }));
  }
}

}  // namespace
}  // namespace inlay::testing
