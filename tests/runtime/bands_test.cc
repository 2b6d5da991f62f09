// Banded execution and the budget.

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "inlay/error.h"
#include "tests/support/random_picture_graph.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

const PlanOptions kUnshared = {.threads = 1, .bands = {Banding::never}, .share_memory = false};

int64_t count_of(const PlanReport& report, const std::string& kind) {
  return std::ranges::count(report.buffers, kind, &BufferReport::kind);
}

// Two levels, with concatenated skips.
Network unet(int64_t side) {
  Network net;
  const auto block = [&](ValueId x, int64_t filters) {
    return net.conv(net.unary(graph::Unary::Kind::relu, net.conv(x, filters, 3)), filters, 3);
  };
  const auto down = [&](ValueId x) {
    return net.add(graph::Pool{.kernel = {2, 2}, .window = {.strides = {2, 2}}}, {x});
  };
  const auto up = [&](ValueId x, ValueId skip) {
    const int64_t filters = net.graph.sizes(skip)[1];
    const ValueId larger = net.add(graph::Deconv{{.strides = {2, 2}}},
                                   {x, net.constant({2 * filters, filters, 2, 2}, 0.2F)});
    return block(net.add(graph::Concat{}, {skip, larger}), filters);
  };
  const ValueId first = block(net.input({1, 3, side, side}), 8);
  const ValueId second = block(down(first), 16);
  net.output(net.conv(up(up(block(down(second), 32), second), first), 2, 1));
  return net;
}

TEST_CASE("any bands and strips give the results of whole tensors") {
  int64_t rolling = 0;
  int64_t apart = 0;
  for (uint32_t seed = 0; seed < cases(900); ++seed) {
    INFO("seed ", seed);
    const DType dtype = seed % 3 > 0 ? DType::f32 : seed % 2 > 0 ? DType::u8 : DType::i8;
    Network net = random_picture_graph(seed, dtype);
    const std::vector<Floats> expected = run(net, kUnshared);
    for (const int threads : {1, 3}) {
      const PlanOptions options = {
          .threads = threads,
          .bands = {Banding::always, net.one_of({0, 1, 2, 3, 7}), net.one_of({0, 0, 3, 8, 20})}};
      INFO(threads, " thread(s), bands of ", options.bands.rows, "x", options.bands.columns);
      check_close(run(net, options), expected, tolerance_for(net.graph));
      const PlanReport report = plan_of(net, options);
      rolling += count_of(report, "rolling");
      apart += std::ranges::count_if(report.sweeps, [](const SweepReport& sweep) {
        return sweep.reason.find("each thread") != std::string::npos;
      });
    }
  }
  CHECK(rolling > 4 * cases(900));
  CHECK(apart > cases(900) / 4);
}

TEST_CASE("networks over pictures agree with the reference") {
  for (uint32_t seed = 0; seed < cases(150); ++seed) {
    INFO("seed ", seed);
    const Network net = random_picture_graph(seed);
    check_close(run(net, {.bands = {Banding::always}}), run(net, {.backend = Backend::reference}));
  }
}

TEST_CASE("pixel shuffles, crops and mirrored pads need no whole tensor") {
  Network net;
  const ValueId x = net.graph.add_input("x", {DType::f32, {1, 3, 1000, 1000}});
  ValueId y =
      net.add(graph::Reshape{}, {net.conv(x, 32, 3), net.integers({1, 8, 2, 2, 1000, 1000})});
  y = net.add(graph::Transpose{{0, 1, 4, 2, 5, 3}}, {y});
  y = net.add(graph::Reshape{}, {y, net.integers({1, 8, 2000, 2000})});
  y = net.add(graph::Slice{},
              {y, net.integers({5, 7}), net.integers({-5, -7}), net.integers({2, 3})});
  y = net.add(graph::Pad{graph::Pad::Mode::reflect}, {y, net.integers({0, 0, 1, 1, 0, 0, 1, 1})});
  net.output(net.conv(y, 3, 3));
  CHECK(plan_of(net, {.threads = 2}).memory.total_bytes < 16_MiB);
  CHECK(least_budget(net, {.threads = 2}) < 1_MiB);
}

TEST_CASE("a long signal is resized and mirrored without a table of its length") {
  Network net;
  const auto conv = [&](ValueId x) {
    const int64_t channels = net.graph.sizes(x)[1];
    return net.add(graph::Conv{}, {x, net.constant({4, channels, 3})});
  };
  ValueId y = conv(net.input({1, 1, 50'000}));
  y = net.add(graph::Resize{graph::Resize::Mode::linear},
              {y, graph::kAbsent, net.integers({1, 4, 90'001})});
  net.output(
      conv(net.add(graph::Pad{graph::Pad::Mode::reflect}, {y, net.integers({0, 0, 3, 0, 0, 2})})));
  const PlanOptions options = {.threads = 1, .max_memory = 256_KiB};
  check_close(run(net, options), run(net, {.backend = Backend::reference}));
}

TEST_CASE("both methods of a deconvolution run in bands") {
  for (const char* method : {"gemm", "direct"}) {
    for (uint32_t seed = 0; seed < cases(40); ++seed) {
      INFO(method, ", seed ", seed);
      Network net(seed);
      const int64_t kernel = net.between(2, 5);
      const graph::Deconv deconv = {{.strides = {2, 3}, .pads_begin = {net.between(0, 2), 1}}};
      const ValueId x = net.conv(net.input({1, 3, 11, 14}), 6, 3);
      const ValueId weights = net.constant({6, net.one_of({2, 20}), kernel, kernel}, 0.3F);
      net.output(net.conv(net.add(deconv, {x, weights}), 4, 3));
      const PlanOptions options = {
          .methods = {{"deconv", method}},
          .bands = {Banding::always, net.between(1, 5), net.between(5, 50)}};
      CHECK(count_of(plan_of(net, options), "activation") == 0);
      check_against_reference(net, options);
    }
  }
}

TEST_CASE("any budget from the least one up is kept, with the same results") {
  for (uint32_t seed = 0; seed < cases(200); ++seed) {
    INFO("seed ", seed);
    Network net = random_picture_graph(seed, seed % 4 > 0 ? DType::f32 : DType::i8);
    PlanOptions options = {.threads = static_cast<int>(net.between(1, 3))};
    const int64_t least = least_budget(net, options);
    const int64_t most = plan_of(net, options).memory.total_bytes;
    REQUIRE(least <= most);
    if (least == 0) continue;
    const std::vector<Floats> expected = run(net, kUnshared);
    for (const int64_t budget : {least, net.between(least, most)}) {
      options.max_memory = budget;
      CHECK(plan_of(net, options).memory.total_bytes <= budget);
      check_close(run(net, options), expected, tolerance_for(net.graph));
    }
    options.max_memory = least - 1;
    CHECK_THROWS_AS(plan_of(net, options), Error);
  }
}

TEST_CASE("a U-Net fits a fraction of its whole tensors") {
  const Network net = unet(256);
  const int64_t whole = plan_of(net, {.threads = 2, .bands = {Banding::never}}).memory.total_bytes;
  const PlanOptions options = {.threads = 2, .max_memory = whole / 5};
  const PlanReport report = plan_of(net, options);
  CHECK(report.memory.total_bytes <= whole / 5);
  CHECK(count_of(report, "rolling") > 10);
  check_close(run(net, options), run(net, kUnshared));
}

TEST_CASE("a global average ends a sweep, and a refusal names the tensor that it needs") {
  Network net;
  const ValueId x = net.conv(net.conv(net.input({1, 3, 200, 200}), 16, 3), 16, 3);
  const ValueId gate = net.add(graph::Reduce{.axes = {2, 3}}, {x});
  net.output(net.conv(net.binary(graph::Binary::Kind::multiply, x, gate), 3, 3));

  const PlanReport report = plan_of(net, {.bands = {Banding::always}});
  REQUIRE(report.sweeps.size() == 2);
  CHECK(report.steps[report.sweeps[0].last + 1].op == "reduce_mean");
  CHECK(least_budget(net, {}) > 200 * 200 * 16 * 4);
  CHECK(refusal(net, {}).find("2500KiB  conv1 (activation, whole for the reduce_mean") !=
        std::string::npos);
}

TEST_CASE("by default, a chain's memory does not grow with the picture") {
  const auto bytes_at = [](int64_t side) {
    Network net;
    const ValueId x = net.graph.add_input("x", {DType::f32, {1, 3, side, side}});
    net.output(net.conv(net.conv(net.conv(x, 32, 3), 32, 3), 3, 3));
    return plan_of(net, {.threads = 2}).memory.total_bytes;
  };
  CHECK(bytes_at(1024) < 16_MiB);
  CHECK(bytes_at(8192) < 16_MiB);
}

}  // namespace
}  // namespace inlay::testing
