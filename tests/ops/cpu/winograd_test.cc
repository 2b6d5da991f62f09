// Winograd's convolution, on its own and in the phases of a deconvolution.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "ops/cpu/backend.h"
#include "ops/cpu/kernels/toom_cook.h"
#include "tests/support/networks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

PlanOptions winograd() { return {.methods = {{"conv", "winograd"}}}; }

ValueId filter(Network& net, const Sizes& sizes, int64_t inputs) {
  const int64_t depth = inputs * element_count({sizes.begin() + 2, sizes.end()});
  return net.constant(sizes, 1.5F / std::sqrt(static_cast<float>(depth)));
}

TEST_CASE("at four points the weights are those of the textbook's F(2, 3)") {
  constexpr double kExpected[3][3] = {{-1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}};
  for (int point = 0; point < 3; ++point) {
    for (int tap = 0; tap < 3; ++tap) {
      CHECK(ops::cpu::tap_weight(4, point, tap) == kExpected[point][tap]);
    }
  }
}

TEST_CASE("any kernel, size and padding agrees with the reference, whole and in bands") {
  std::set<std::string> tiles;
  for (uint32_t seed = 0; seed < cases(150); ++seed) {
    INFO("seed ", seed);
    Network net(seed);
    const int64_t inputs = net.one_of({1, 3, 8, 12, 35});
    const int64_t filters = net.one_of({1, 8, 12, 27, 70});
    Sizes sizes = {net.one_of({1, 1, 3}), inputs};
    Sizes weights = {filters, inputs};
    graph::Window window;
    for (int64_t axes = net.one_of({1, 2, 2, 2}); axes > 0; --axes) {
      weights.push_back(net.chance(0.6) ? 3 : net.between(axes > 1 ? 1 : 2, 7));
      window.pads_begin.push_back(net.between(0, 3));
      window.pads_end.push_back(net.between(0, 3));
      sizes.push_back(weights.back() + net.one_of({0, 1, 4, 9, 21}));
    }
    const ValueId x = net.unary(graph::Unary::Kind::relu, net.input(sizes));
    ValueId y =
        net.add(graph::Conv{window}, {x, filter(net, weights, inputs), net.constant({filters})});
    if (net.chance(0.3)) y = net.binary(graph::Binary::Kind::add, y, net.input(net.graph.sizes(y)));
    net.output(net.unary(graph::Unary::Kind::leaky_relu, y));

    PlanOptions options = winograd();
    if (net.chance(0.5)) options.bands = {Banding::always, net.between(1, 8), net.between(3, 30)};
    check_against_reference(net, options);
    for (const StepReport& step : plan_of(net, options).steps) {
      if (step.method == "winograd") tiles.insert(step.reason.substr(0, step.reason.find(" out")));
    }
  }
  CHECK(tiles.size() >= std::min(cases(150) / 4, 15U));
}

TEST_CASE("a filter that is transformed as it is used gives the same results") {
  for (const int64_t side : {7, 14, 30}) {
    INFO("side ", side);
    Network net;
    net.output(net.conv(net.input({1, 203, side, side}), 75, 3));
    constexpr int64_t kPlainWeights = int64_t{203} * 80 * 9 * 4;
    PlanOptions options = winograd();
    options.threads = 1;
    options.instruction_set = ops::cpu::instruction_sets().back();
    options.max_memory = least_budget(net, options);
    CHECK(plan_of(net, options).memory.weights_bytes < kPlainWeights * 11 / 10);
    check_close(run(net, options), run(net, {.backend = Backend::reference}));
    check_against_reference(net, winograd());
  }
}

TEST_CASE("it is chosen for a wide 3x3 layer, and gives way under a budget") {
  Network net;
  net.output(net.conv(net.conv(net.conv(net.input({1, 3, 40, 40}), 96, 1), 96, 3), 3, 1));
  const auto methods = [](const PlanReport& report) {
    return std::ranges::count(report.steps, "winograd", &StepReport::method);
  };
  CHECK(methods(plan_of(net, {.threads = 1})) == 1);
  check_against_reference(net);

  const PlanOptions tight = {.threads = 1, .max_memory = least_budget(net, {.threads = 1})};
  CHECK(methods(plan_of(net, tight)) == 0);
  CHECK(plan_of(net, tight).memory.total_bytes <= tight.max_memory);
}

TEST_CASE("the phases of a direct deconvolution use it, merged or not") {
  for (const int64_t filters : {3, 40}) {
    for (const int64_t stride : {2, 3}) {
      INFO(filters, " filters, stride ", stride);
      Network net;
      const graph::Deconv deconv = {{.strides = {stride, stride}, .pads_begin = {4, 1}}};
      const ValueId x = net.conv(net.input({2, 3, 21, 34}), 32, 1);
      net.output(net.add(deconv, {x, filter(net, {32, filters, 9, 9}, 4)}));
      const PlanReport report = plan_of(net, {.bands = {Banding::never}});
      CHECK(std::ranges::any_of(report.steps, [](const StepReport& step) {
        return step.op == "deconv" && step.reason.find("Winograd") != std::string::npos;
      }));
      check_against_reference(net, {.bands = {Banding::never}});
      check_against_reference(net, {.bands = {Banding::always, 5, 40}});
    }
  }
}

}  // namespace
}  // namespace inlay::testing
