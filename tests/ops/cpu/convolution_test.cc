// Seeded convolutions and deconvolutions, over all attributes in combination, under every method
// that applies.

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "inlay/error.h"
#include "tests/support/networks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;
using UnaryKind = graph::Unary::Kind;

struct Channels {
  int64_t groups;
  int64_t inputs;  // In a group.
  int64_t outputs;
};

Channels random_channels(Network& net) {
  if (net.chance(0.25)) return {net.one_of({1, 3, 8, 20, 35}), 1, 1};
  if (net.chance(0.25)) return {net.between(2, 4), net.between(1, 9), net.between(1, 20)};
  if (net.chance(0.1)) return {1, net.one_of({130, 600}), net.one_of({17, 70})};  // Several blocks.
  return {1, net.one_of({1, 2, 3, 7, 16, 33}), net.one_of({1, 2, 3, 8, 12, 24, 40, 67})};
}

// Something for the epilogue to do, with a residual that may be overwritten in place.
ValueId random_followers(Network& net, ValueId y, Layout layout) {
  const Sizes sizes = net.graph.sizes(y);
  if (net.chance(0.4)) {
    const ValueId residual = net.input(sizes);
    y = net.binary(BinaryKind::add, y, residual);
  }
  if (net.chance(0.3)) {
    Sizes slopes(layout == Layout::nchw ? sizes.size() - 1 : 1, 1);
    slopes[0] = layout == Layout::nchw ? sizes[1] : sizes.back();
    y = net.binary(BinaryKind::prelu, y, net.constant(slopes));
  }
  if (net.chance(0.3)) y = net.unary(net.chance(0.5) ? UnaryKind::relu : UnaryKind::sigmoid, y);
  return y;
}

// Empty if the attributes that it drew leave no output.
std::optional<Network> random_layer(uint32_t seed, bool transposed) {
  Network net(seed);
  const auto [groups, inputs, outputs] = random_channels(net);
  const bool plain = net.chance(0.25);  // 1x1, or with kernel = stride.
  graph::Window window = {.layout = net.chance(0.3) ? Layout::nhwc : Layout::nchw};
  if (net.chance(0.3)) window.padding = static_cast<graph::Window::Padding>(net.between(1, 2));

  Sizes input = {net.one_of({1, 1, 2, 3})};
  Sizes weights = transposed ? Sizes{groups * inputs, outputs} : Sizes{groups * outputs, inputs};
  Sizes output_padding;
  Sizes output_sizes;
  const int64_t axes = net.chance(0.25) ? 1 : 2;
  for (int64_t axis = 0; axis < axes; ++axis) {
    const bool wide = inputs < 8 && axis == axes - 1 && net.chance(0.1);
    input.push_back(wide ? net.between(60, 300) : net.between(1, inputs > 100 ? 5 : 13));
    window.strides.push_back(plain && !transposed ? 1 : net.one_of({1, 1, 2, 2, 3, 4}));
    window.dilations.push_back(plain ? 1 : net.one_of({1, 1, 1, 2, 3}));
    weights.push_back(plain ? window.strides.back() : net.one_of({1, 2, 3, 3, 4, 5}));
    if (window.padding == graph::Window::Padding::given &&
        !(plain && net.chance(0.6) && axes == 1)) {
      const int64_t most = plain && seed % 3 != 0 ? 0 : 3;
      window.pads_begin.push_back(net.between(transposed ? -most / 3 : 0, most));
      window.pads_end.push_back(net.between(transposed ? -most / 3 : 0, most));
    }
    output_padding.push_back(net.between(0, window.strides.back() - 1));
    output_sizes.push_back(input.back() * window.strides.back() + net.between(-1, 2));
  }
  input.insert(window.layout == Layout::nchw ? input.begin() + 1 : input.end(), groups * inputs);
  if (net.chance(0.6)) output_padding.clear();
  if (net.chance(0.85)) output_sizes.clear();

  const auto depth = static_cast<float>(element_count(weights) / (groups * outputs));
  const ValueId x = net.input(input);
  const ValueId w = net.constant(weights, 2 / std::sqrt(depth));
  const ValueId bias = net.chance(0.7) ? net.constant({groups * outputs}) : graph::kAbsent;
  const ValueId scale = net.chance(0.3) ? net.constant({groups * outputs}) : graph::kAbsent;
  const graph::Op op = transposed
                           ? graph::Op(graph::Deconv{window, groups, output_padding, output_sizes})
                           : graph::Conv{window, groups};
  try {
    net.output(random_followers(net, net.add(op, {x, w, bias, scale}), window.layout));
  } catch (const Error&) {
    return std::nullopt;
  }
  return net;
}

bool applies(const Network& net, const PlanOptions& options) {
  try {
    plan_of(net, options);
    return true;
  } catch (const Error& error) {
    CHECK(std::string(error.what()).find("cannot apply") != std::string::npos);
    return false;
  }
}

// Returns how many layers each method has run.
std::map<std::string, int> check_layers(const std::string& op,
                                        std::initializer_list<std::string> methods) {
  std::map<std::string, int> counts;
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    const std::optional<Network> net = random_layer(seed, op == "deconv");
    if (!net) continue;
    for (const std::string& method : methods) {
      INFO("seed ", seed, ", method ", method);
      const PlanOptions options = {.methods = {{op, method}}};
      if (!applies(*net, options)) continue;
      check_against_reference(*net, options);
      ++counts[method];
    }
  }
  return counts;
}

TEST_CASE("every method of conv agrees with the reference") {
  auto counts = check_layers("conv", {"pointwise", "im2col", "depthwise", "direct"});
  CHECK(counts["im2col"] > 800);
  CHECK(counts["pointwise"] > 100);
  CHECK(counts["depthwise"] > 100);
  CHECK(counts["direct"] > 100);
}

TEST_CASE("every method of deconv agrees with the reference") {
  auto counts = check_layers("deconv", {"gemm", "direct"});
  CHECK(counts["gemm"] > 800);
  CHECK(counts["direct"] == counts["gemm"]);
}

TEST_CASE("layers large enough for several chunks, stripes and boxes agree with the reference") {
  for (const int64_t filters : {3, 40}) {
    for (const std::string method : {"gemm", "direct"}) {
      Network net;
      const ValueId x = net.conv(net.conv(net.input({2, 3, 37, 290}), 20, 3), 20, 5, 20);
      const graph::Window window = {.strides = {2, 3}, .pads_begin = {1, 2}, .pads_end = {0, 1}};
      net.output(net.add(graph::Deconv{window}, {x, net.constant({20, filters, 3, 4}, 0.2F)}));
      check_against_reference(net, {.methods = {{"deconv", method}}});
    }
  }
}

TEST_CASE("a stride too large for phases is left to gemm") {
  Network net;
  net.output(net.add(graph::Deconv{{.strides = {40, 40}}},
                     {net.input({1, 2, 2, 3}), net.constant({2, 3, 40, 40})}));
  CHECK(!applies(net, {.methods = {{"deconv", "direct"}}}));
  check_against_reference(net);
}

TEST_CASE("two layers can share one weight tensor, with different scales") {
  Network net;
  const ValueId weights = net.constant({8, 8, 1, 1});
  const ValueId first = net.add(graph::Conv{}, {net.input({1, 8, 4, 4}), weights});
  const ValueId second = net.add(graph::Conv{}, {first, weights});
  net.output(net.binary(BinaryKind::multiply, second, net.constant({8, 1, 1})));
  check_against_reference(net);
}

}  // namespace
}  // namespace inlay::testing
