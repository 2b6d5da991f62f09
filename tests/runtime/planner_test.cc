// What the planner decides, as its report shows it.

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/support/errors.h"
#include "tests/support/networks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using Names = std::vector<std::string>;

const PlanOptions kWhole = {.threads = 1, .bands = {Banding::never}};

StepReport step_named(const PlanReport& report, const std::string& name) {
  const auto step = std::ranges::find(report.steps, name, &StepReport::name);
  REQUIRE_MESSAGE(step != report.steps.end(), "no step is named ", name);
  return *step;
}

std::string why_not(const StepReport& step, const std::string& method) {
  const auto rejected = std::ranges::find(step.rejected, method, &RejectedMethod::method);
  return rejected == step.rejected.end() ? "it is not listed" : rejected->reason;
}

int64_t count_activations(const PlanReport& report) {
  return std::ranges::count(report.buffers, "activation", &BufferReport::kind);
}

Network four_convolutions() {
  Network net;
  net.output(net.conv(
      net.conv(net.conv(net.conv(net.input({1, 3, 64, 64}), 64, 3), 64, 1), 64, 3, 64), 64, 3));
  return net;
}

TEST_CASE("each convolution gets its method, and the losers have reasons") {
  const PlanReport report = plan_of(four_convolutions());
  CHECK(step_named(report, "conv0").method == "direct");
  CHECK(step_named(report, "conv1").method == "pointwise");
  CHECK(step_named(report, "conv2").method == "depthwise");
  CHECK(step_named(report, "conv3").method == "winograd");

  const StepReport last = step_named(report, "conv3");
  CHECK(why_not(last, "pointwise") == "the kernel is 3x3, not 1x1");
  CHECK(why_not(last, "direct") == "64 input channels are more than 32");
  CHECK(why_not(step_named(report, "conv2"), "im2col").starts_with("estimated at"));
  CHECK(last.flops == int64_t{2} * 64 * 64 * 64 * 64 * 9);
}

TEST_CASE("im2col is not skipped for a padded 1x1 convolution") {
  Network net;
  net.output(net.add(graph::Conv{{.pads_begin = {1, 0}, .pads_end = {0, 0}}},
                     {net.input({1, 64, 4, 4}), net.constant({8, 64, 1, 1})}));
  CHECK(why_not(step_named(plan_of(net), "conv0"), "pointwise") == "the input is padded");
}

TEST_CASE("a deconvolution takes gemm if kernel = stride, and otherwise what is cheaper") {
  const auto method = [](const Sizes& input, int64_t filters, int64_t kernel, int64_t stride) {
    Network net;
    net.output(net.add(graph::Deconv{{.strides = {stride, stride}}},
                       {net.input(input), net.constant({input[1], filters, kernel, kernel})}));
    return step_named(plan_of(net), "deconv0").method;
  };
  CHECK(method({1, 32, 16, 16}, 16, 2, 2) == "gemm");
  CHECK(method({1, 32, 16, 16}, 1, 3, 3) == "gemm");
  CHECK(method({1, 100, 1, 1}, 256, 4, 1) == "gemm");  // Nearly all that `direct` reads is padding.
  CHECK(method({1, 56, 64, 64}, 3, 9, 3) == "direct");  // Three channels would not fill a vector.
}

TEST_CASE("a method can be forced by operator or by node") {
  const Network net = four_convolutions();
  const PlanReport report = plan_of(net, {.methods = {{"conv", "im2col"}, {"conv1", "reference"}}});
  CHECK(step_named(report, "conv0").method == "im2col");
  CHECK(step_named(report, "conv1").backend == "reference");
  CHECK(why_not(step_named(report, "conv2"), "depthwise") == "im2col was asked for");

  const auto forcing = [&](const std::string& key, const std::string& method) {
    return [=, &net] { plan_of(net, {.methods = {{key, method}}}); };
  };
  check_error(ErrorCode::invalid, {"conv0", "cannot apply", "3x3"}, forcing("conv", "pointwise"));
  check_error(ErrorCode::invalid, {"'fast'", "im2col, direct"}, forcing("conv", "fast"));
  check_error(ErrorCode::invalid, {"'cnov'", "no node"}, forcing("cnov", "im2col"));
  check_error(ErrorCode::invalid, {"mmx", "it has"},
              [&] { plan_of(net, {.instruction_set = "mmx"}); });
  check_error(ErrorCode::invalid, {"-1 threads"}, [&] { plan_of(net, {.threads = -1}); });
}

TEST_CASE("a residual and an activation are fused, and overwrite the shortcut") {
  Network net;
  const ValueId shortcut = net.conv(net.input({1, 3, 8, 8}), 16, 3);
  const ValueId branch = net.conv(net.conv(shortcut, 8, 1), 16, 3);
  const ValueId sum = net.binary(graph::Binary::Kind::add, shortcut, branch);
  net.output(net.conv(net.unary(graph::Unary::Kind::relu, sum), 1, 1));

  const PlanReport report = plan_of(net, kWhole);
  CHECK(step_named(report, "conv2").nodes == Names{"conv2", "add3", "relu4"});
  CHECK(count_activations(report) == 2);
  CHECK(step_named(plan_of(net, {.methods = {{"relu", "reference"}}}), "conv2").nodes ==
        Names{"conv2", "add3"});
  check_against_reference(net);
}

TEST_CASE("a convolution and its ReLU can both be outputs") {
  Network net;
  const ValueId y = net.conv(net.input({1, 4, 3, 3}), 4, 1);
  net.output(y);
  net.output(net.unary(graph::Unary::Kind::relu, y));
  CHECK(std::ranges::min(run(net, {})[0]) < 0);
  CHECK(std::ranges::min(run(net, {})[1]) == 0);
}

TEST_CASE("a concatenation's operands are computed in place") {
  Network net;
  const ValueId skip = net.conv(net.input({1, 3, 8, 8}), 16, 3);
  net.output(net.conv(net.add(graph::Concat{1}, {skip, net.conv(skip, 8, 3)}), 1, 1));

  const PlanReport report = plan_of(net, kWhole);
  CHECK(step_named(report, "concat2[0]").method == "in_place");
  CHECK(step_named(report, "concat2[1]").method == "in_place");
  CHECK(count_activations(report) == 1);
  check_against_reference(net);
}

TEST_CASE("a channels-last model needs no copy at either end") {
  Network net;
  net.output(net.add(graph::Conv{{.layout = Layout::nhwc}},
                     {net.input({1, 8, 8, 48}), net.constant({16, 48, 1, 1})}));
  const PlanReport report = plan_of(net);
  CHECK(std::ranges::count(report.steps, "copy", &StepReport::method) == 0);
  CHECK(count_activations(report) == 0);
}

TEST_CASE("a chain of layers takes turns in two buffers, and the accounts add up") {
  PlanOptions options = kWhole;
  options.methods = {{"conv3", "im2col"}};
  const MemoryReport memory = plan_of(four_convolutions(), options).memory;
  constexpr int64_t kMap = int64_t{64} * 64 * 64 * 4;
  CHECK(memory.unshared_bytes >= 4 * kMap);
  CHECK(memory.lower_bound_bytes >= 2 * kMap);
  CHECK(memory.arena_bytes < 2 * kMap + kMap / 8);
  CHECK(memory.weights_bytes >= int64_t{64} * (27 + 64 + 9 + 576) * 4);
  CHECK(memory.total_bytes == memory.weights_bytes + memory.arena_bytes);
}

TEST_CASE("scratch does not grow with the picture, and sizes are 64-bit") {
  Network net;
  const ValueId x = net.graph.add_input("x", {DType::f32, {1, 32, "height", "width"}});
  const ValueId y = net.add(graph::Conv{}, {x, net.constant({32, 32, 3, 3})});
  net.output(net.add(graph::Deconv{{.strides = {2, 2}}}, {y, net.constant({32, 3, 3, 3})}));
  const auto plan = [&](int64_t side) {
    return plan_of(net,
                   {.shapes = {{"x", {1, 32, side, side}}}, .threads = 1, .bands = kWhole.bands});
  };
  const auto most_scratch = [&](int64_t side) {
    int64_t most = 0;
    for (const BufferReport& buffer : plan(side).buffers) {
      if (buffer.kind == "scratch") most = std::max(most, buffer.bytes);
    }
    return most;
  };
  CHECK(most_scratch(28'000) == most_scratch(2'800));
  CHECK(plan(28'000).memory.arena_bytes > int64_t{27'998} * 27'998 * 32 * 4);
}

TEST_CASE("empty tensors run") {
  Network net;
  const ValueId empty = net.conv(net.input({0, 3, 4, 4}), 8, 3);
  net.output(empty);
  net.output(net.add(graph::Concat{0}, {empty, net.input({1, 8, 4, 4})}));
  net.output(net.unary(graph::Unary::Kind::relu, net.add(graph::Concat{0}, {empty, empty})));
  CHECK(run(net, {}) == std::vector<Floats>{{}, net.inputs[1], {}});
}

}  // namespace
}  // namespace inlay::testing
