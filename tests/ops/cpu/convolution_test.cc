// Seeded convolutions and deconvolutions, over all attributes, types and layouts in combination,
// under every method that applies.

#include <doctest/doctest.h>

#include <map>
#include <optional>
#include <string>

#include "inlay/error.h"
#include "tests/support/random_layers.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;

bool applies(const Network& net, const PlanOptions& options) {
  try {
    plan_of(net, options);
    return true;
  } catch (const Error& error) {
    CHECK(std::string(error.what()).find("cannot apply") != std::string::npos);
    return false;
  }
}

// For each type, every method has to apply to at least `share` of the layers.
void check_layers(const std::string& op, const std::map<std::string, double>& shares) {
  const uint32_t count = cases(400);
  for (const DType dtype : kArithmeticTypes) {
    std::map<std::string, int> applied;
    const uint32_t first = 1000 * static_cast<uint32_t>(dtype);
    for (uint32_t seed = first; seed < first + count; ++seed) {
      const std::optional<Network> net = random_convolution(seed, op == "deconv", dtype);
      for (const auto& entry : shares) {
        INFO(std::string(to_string(dtype)), ", seed ", seed, ", method ", entry.first);
        const PlanOptions options = {.methods = {{op, entry.first}}};
        if (!net || !applies(*net, options)) continue;
        check_against_reference(*net, options);
        ++applied[entry.first];
      }
    }
    for (const auto& [method, share] : shares) CHECK(applied[method] >= share * count);
  }
}

TEST_CASE("every method of conv agrees with the reference") {
  check_layers("conv",
               {{"pointwise", 0.05}, {"im2col", 0.7}, {"depthwise", 0.05}, {"direct", 0.05}});
}

TEST_CASE("every method of deconv agrees with the reference") {
  check_layers("deconv", {{"gemm", 0.7}, {"direct", 0.7}});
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
