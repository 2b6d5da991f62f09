// Steps that share a kernel: blocks of layers, and resident kernels. And tuning, which varies both.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "inlay/inlay.h"
#include "ops/opencl/driver/tuning.h"
#include "tests/api/saved_network.h"
#include "tests/ops/opencl/checks.h"
#include "tests/support/errors.h"
#include "tests/support/random_picture_graph.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

ValueId relu(Network& net, ValueId x) { return net.unary(graph::Unary::Kind::relu, x); }

// As a convolution would leave it.
ValueId channels_last(Network& net, const Sizes& nhwc) {
  return relu(net, net.add(graph::Transpose{{0, 3, 1, 2}}, {net.input(nhwc)}));
}

graph::Window random_window(Network& net) {
  return {.strides = {net.one_of({1, 1, 2}), net.one_of({1, 1, 2})},
          .dilations = {net.one_of({1, 1, 2}), net.one_of({1, 1, 2})},
          .padding = graph::Window::Padding::same_upper};
}

// A convolution, a depthwise one or a max pool.
ValueId random_layer(Network& net, ValueId x) {
  const int64_t channels = net.graph.sizes(x)[1];
  const Sizes kernel = {net.one_of({1, 2, 3}), net.one_of({1, 3, 5})};
  const int64_t kind = net.between(0, 3);
  if (kind == 0) return net.add(graph::Pool{.kernel = kernel, .window = random_window(net)}, {x});
  const int64_t groups = kind == 1 ? channels : 1;
  const int64_t filters = kind == 1 ? channels : net.one_of({3, 12, 16, 40, 72});
  const Sizes sizes = {filters, channels / groups, kernel[0], kernel[1]};
  const float bound = 2 / std::sqrt(static_cast<float>(sizes[1] * kernel[0] * kernel[1]));
  const ValueId y = net.add(graph::Conv{random_window(net), groups},
                            {x, net.constant(sizes, bound), net.constant({filters})});
  if (net.chance(0.3))
    return net.binary(graph::Binary::Kind::add, y, net.input(net.graph.sizes(y)));
  return net.chance(0.5) ? relu(net, y) : y;
}

PlanOptions in_blocks(const Network& net, Precision precision = Precision::f16) {
  PlanOptions options = on_device(precision);
  for (const graph::Node& node : net.graph.nodes()) {
    if (graph::is_any_of<graph::Conv, graph::Deconv, graph::Pool>(node.op)) {
      options.methods[node.name] = "block";
    }
  }
  return options;
}

Network inverted_residual() {
  Network net;
  const ValueId x = net.input({2, 24, 13, 15});
  const ValueId hidden = relu(net, net.conv(relu(net, net.conv(x, 48, 1)), 48, 3, 48));
  net.output(net.binary(graph::Binary::Kind::add, net.conv(hidden, 24, 1), x));
  return net;
}

int64_t resident_steps(const PlanReport& report) {
  return std::ranges::count_if(report.steps, [](const StepReport& step) {
    return step.reason.find("resident kernel") != std::string::npos;
  });
}

// Plans take the device for an H100.
struct Hopper : Pretence {
  Hopper() {
    properties.tensor_cores = true;
    properties.compute_capability = ops::opencl::kHopper;
    properties.compute_units = 132;
  }
};

TEST_CASE("random blocks, some of which end in a deconvolution") {
  for (const uint32_t seed : seeds(10)) {
    INFO("seed ", seed);
    Network net(seed);
    const int64_t batch = net.between(1, 2);
    const Sizes picture = {net.between(1, 30), net.between(1, 40)};
    ValueId y = seed % 2 == 0
                    ? net.input({batch, net.between(1, 5), picture[0], picture[1]})
                    : channels_last(net, {batch, picture[0], picture[1], net.one_of({6, 12, 32})});
    for (int64_t left = net.between(1, 3); left > 0; --left) y = random_layer(net, y);
    if (seed % 3 == 0) {
      const graph::Deconv deconv = {{.strides = {2, 2}, .pads_begin = {1, 1}, .pads_end = {1, 0}}};
      y = net.add(deconv,
                  {y, net.constant({net.graph.sizes(y)[1], net.one_of({3, 8}), 4, 4}, 0.1F)});
    }
    net.output(y);
    const Pretence device;
    device.properties.compute_units =
        std::min(device.properties.compute_units, net.one_of({2, 132}));
    check_on_device(net, in_blocks(net, seed % 5 == 4 ? Precision::bf16 : Precision::f16));
  }
}

TEST_CASE("an inverted residual is one step, unless one of its layers is to have another method") {
  const Network net = inverted_residual();
  check_on_device(net, in_blocks(net));

  const Hopper device;
  const auto layers = [&](const PlanOptions& options) {
    std::vector<StepReport> steps = plan_of(net, options).steps;
    std::erase_if(steps, [](const StepReport& step) { return step.op != "conv"; });
    return steps;
  };
  PlanOptions options = on_device(Precision::f16);
  const std::vector<StepReport> steps = layers(options);
  REQUIRE(steps.size() == 1);
  CHECK(steps[0].method == "block");
  CHECK(steps[0].nodes.size() == 6);
  CHECK(steps[0].rejected.back().method == "a step for each layer");
  CHECK(steps[0].flops == 2 * 2 * 13 * 15 * 48 * (24 + 9 + 24));
  options.methods = {{steps[0].nodes[2], "depthwise"}};
  CHECK(layers(options).size() == 3);
  CHECK(layers(on_device(Precision::f32)).size() == 3);
}

TEST_CASE("in a block, a NaN reaches only the outputs whose windows hold it") {
  Network net;
  net.output(net.conv(net.input({1, 3, 9, 9}), 8, 3));
  net.inputs[0][4 * 9 + 4] = std::numeric_limits<float>::quiet_NaN();
  check_on_device(net, in_blocks(net));
}

// A device with one compute unit runs a resident kernel in standard OpenCL.
TEST_CASE("a resident kernel gives the very bytes that separate launches do") {
  const Pretence device;
  if (!device.properties.tensor_cores) device.properties.compute_units = 1;
  int64_t all_resident_steps = 0;
  for (const uint32_t seed : seeds(2)) {
    INFO("seed ", seed);
    const Network net = random_picture_graph(seed);
    PlanOptions options = on_device(seed % 2 == 0 ? Precision::f32 : Precision::f16);
    all_resident_steps += resident_steps(plan_of(net, options));
    const std::vector<Floats> together = run(net, options);
    options.opencl.separate_launches = true;
    CHECK(resident_steps(plan_of(net, options)) == 0);
    check_close(together, run(net, options), 0);
  }
  CHECK(all_resident_steps > 0);
}

TEST_CASE("resident kernels run again and again, and from several threads at once") {
  const Pretence device;
  if (!device.properties.tensor_cores) device.properties.compute_units = 1;
  Network net;
  ValueId y = net.input({1, 8, 4, 4});
  for (int i = 0; i < 4; ++i) y = net.conv(y, 8, 3, 8);
  net.output(y);
  PlanOptions options = on_device();
  options.opencl.profile = true;
  const Plan plan = Model::load(save(net, "resident.inlay")).plan(options);
  CHECK(resident_steps(plan.report()) == 4);

  std::vector<Floats> results(4, Floats(8 * 4 * 4));
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (Floats& result : results) {
    threads.emplace_back([&] {
      Session session(plan);
      for (int i = 0; i < 50; ++i) session.run({net.inputs[0]}, {result});
    });
  }
  threads.clear();
  for (const Floats& result : results)
    check_close({result}, run(net, {.backend = Backend::reference}));
}

TEST_CASE("no kernel is resident unless its work-groups are sure to run together") {
  const Network net = inverted_residual();
  const Hopper device;
  PlanOptions options = on_device();
  CHECK(resident_steps(plan_of(net, options)) >= 3);
  options.opencl.portable = true;
  CHECK(resident_steps(plan_of(net, options)) == 0);
}

TEST_CASE("tuning measures variants, and plans take the fastest that is recorded") {
  Network net;
  net.output(net.conv(net.input({1, 8, 12, 12}), 16, 3));
  const Model model = Model::load(save(net, "tuned.inlay"));
  PlanOptions options = on_device();
  options.methods = {{"conv", "direct"}};
  options.opencl.portable = options.opencl.separate_launches = true;
  check_error(ErrorCode::invalid, {"needs a file"}, [&] { model.tune(options, 1); });
  check_error(ErrorCode::invalid, {"only the opencl"}, [&] { model.tune({}, 1); });

  const std::filesystem::path file = scratch_path("tuning" + std::to_string(seeds(1)[0]));
  std::filesystem::remove(file);
  options.opencl.tuning = file;
  const TuneReport report = model.tune(options, 2);
  CHECK(report.trials == 2);
  CHECK(report.after_ms > 0);
  CHECK(report.after_ms <= report.before_ms);
  CHECK(std::filesystem::exists(file) == (report.after_ms < report.before_ms));

  const std::string variant = "128x64 tiles, 4x1x1 warps, FMA";
  const auto takes_variant = [&] {
    return std::ranges::any_of(plan_of(net, options).steps, [&](const StepReport& step) {
      return step.reason.find(variant) != std::string::npos;
    });
  };
  const std::string problem =
      "gemm 1x144x16x72 f32, 9 taps, 18432 bytes, FMA, gathered, portable, separate";
  write_file(file, "nonsense\n" + problem + "\t" + variant + "\t-5\n");
  CHECK(!takes_variant());
  ops::opencl::write_tuning({{problem, {{variant, 1}, {"no such tile", 0.6}}}}, file);
  CHECK(takes_variant());
  check_on_device(net, options);
}

}  // namespace
}  // namespace inlay::testing
