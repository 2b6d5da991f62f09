// The CPU back end's other methods, and its epilogue, against the reference.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "tests/support/networks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;
using UnaryKind = graph::Unary::Kind;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// Also checks that `method` is in use and the reference is not.
void check_method(const Network& net, const std::string& method) {
  const std::vector<StepReport> steps = plan_of(net).steps;
  CHECK(std::ranges::count(steps, method, &StepReport::method) > 0);
  CHECK(std::ranges::count(steps, "reference", &StepReport::method) == 0);
  check_against_reference(net);
}

Sizes random_maps(Network& net, int64_t least) {
  Sizes sizes = {net.between(1, 2), net.one_of({1, 3, 16, 37}), net.between(least, 40)};
  if (net.chance(0.8)) sizes.push_back(net.between(least, 40));
  return sizes;
}

TEST_CASE("pooling") {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    const Sizes sizes = random_maps(net, 7);
    graph::Pool pool = {.kind = static_cast<graph::Pool::Kind>(seed % 2),
                        .ceil_mode = net.chance(0.5),
                        .count_padding = net.chance(0.5)};
    for (size_t axis = 2; axis < sizes.size(); ++axis) {
      pool.kernel.push_back(net.between(1, 4));
      pool.window.strides.push_back(net.between(1, 3));
      pool.window.dilations.push_back(net.between(1, 2));
      pool.window.pads_begin.push_back(net.between(0, 3));
      pool.window.pads_end.push_back(net.between(0, 3));
    }
    net.output(net.unary(UnaryKind::leaky_relu, net.add(pool, {net.input(sizes)})));
    check_method(net, "window");
  }
}

TEST_CASE("global pooling") {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    const Sizes sizes = random_maps(net, 1);
    const graph::Reduce reduce = {static_cast<graph::Reduce::Kind>(seed % 2),
                                  sizes.size() == 3 ? Sizes{-1} : Sizes{3, 2}, net.chance(0.5)};
    net.output(net.unary(UnaryKind::leaky_relu, net.add(reduce, {net.input(sizes)})));
    check_method(net, "global");
  }
}

TEST_CASE("resizing") {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    const Sizes sizes = random_maps(net, 1);
    Sizes resized = sizes;
    const size_t first = net.between(1, 2);  // Channels last or first.
    for (size_t i = 0; i + 2 < sizes.size(); ++i) resized[first + i] = net.between(1, 50);
    const graph::Resize resize = {static_cast<graph::Resize::Mode>(seed % 2),
                                  static_cast<graph::Resize::Coordinates>(net.between(0, 3)),
                                  static_cast<graph::Resize::Rounding>(net.between(0, 3))};
    const ValueId y = net.add(resize, {net.input(sizes), graph::kAbsent, net.integers(resized)});
    net.output(net.binary(BinaryKind::add, y, net.input(resized)));
    check_method(net, "sample");
  }
}

TEST_CASE("matrix products by constant weights") {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    const int64_t depth = net.one_of({1, 5, 64, 700});
    const int64_t columns = net.between(1, 90);
    Sizes sizes(net.between(0, 2), 2);
    sizes.insert(sizes.end(), {net.one_of({1, 7, 70}), depth});
    const bool transposed = net.chance(0.5);
    const ValueId weights =
        net.constant(transposed ? Sizes{columns, depth} : Sizes{depth, columns});
    const ValueId y = net.add(graph::MatMul{transposed}, {net.input(sizes), weights});
    net.output(net.binary(BinaryKind::add, y, net.constant({columns})));
    check_method(net, "gemm");
  }
}

TEST_CASE("binary operators, either way round, with every kind of broadcast") {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    const Sizes sizes = {2, net.one_of({1, 5, 19}), net.one_of({1, 3}), net.one_of({1, 11, 40})};
    ValueId y = net.input(sizes);
    if (net.chance(0.5)) y = net.conv(y, sizes[1], 1);
    for (int64_t left = net.between(1, 4); left > 0; --left) {
      Sizes other(sizes.begin() + net.between(0, 4), sizes.end());
      for (int64_t& size : other) size = net.chance(0.5) ? 1 : size;
      const ValueId operand = net.chance(0.5) ? net.constant(other) : net.input(other);
      const auto kind = static_cast<BinaryKind>(net.between(0, 3));
      if (net.chance(0.5)) {
        y = net.binary(
            kind, y, kind == BinaryKind::divide ? net.unary(UnaryKind::sigmoid, operand) : operand);
      } else {
        if (kind == BinaryKind::divide) y = net.add(graph::Clamp{.low = 0.5F}, {y});
        y = net.binary(kind, operand, y);
      }
    }
    net.output(y);
    check_against_reference(net);
  }
}

TEST_CASE("activations, at the extremes too, and a NaN survives each") {
  const Floats extremes = {kNan, -kNan, kInfinity, -kInfinity, 0, -0.0F, 200, -200, 1e-30F, -3, 3};
  for (int kind = 0; kind <= static_cast<int>(UnaryKind::floor); ++kind) {
    for (const float extreme : extremes) {
      INFO("kind ", kind, " of ", extreme);
      Network net;
      net.output(net.unary(static_cast<UnaryKind>(kind), net.input({203})));
      net.inputs[0] = net.floats(203, 8);
      net.inputs[0][7] = extreme;
      check_method(net, "elementwise");
      CHECK((!std::isnan(extreme) || std::isnan(run(net, {})[0][7])));
    }
  }
}

TEST_CASE("a NaN survives a maximum wherever it lies in the window") {
  for (size_t position = 0; position < 4; ++position) {
    Network net;
    net.output(net.add(graph::Pool{.kernel = {2, 2}}, {net.input({1, 1, 2, 2})}));
    net.inputs[0][position] = kNan;
    check_method(net, "window");
    CHECK(std::isnan(run(net, {})[0][0]));
  }
}

}  // namespace
}  // namespace inlay::testing
