// Banded execution and the budget, on a device.

#include <doctest/doctest.h>

#include <algorithm>

#include "tests/ops/opencl/checks.h"
#include "tests/support/errors.h"
#include "tests/support/random_picture_graph.h"

namespace inlay::testing {
namespace {

// A small FSRCNN.
Network upscaler(int64_t height, int64_t width) {
  Network net;
  const graph::ValueId y = net.conv(net.input({1, 3, height, width}), 16, 3);
  const graph::Deconv deconv = {{.strides = {2, 2}, .pads_begin = {1, 1}, .pads_end = {1, 1}}};
  net.output(
      net.add(deconv, {net.unary(graph::Unary::Kind::relu, y), net.constant({16, 3, 4, 4}, 0.2F)}));
  return net;
}

TEST_CASE("any bands and strips give the results of whole tensors") {
  int64_t rolling = 0;
  for (const uint32_t seed : seeds(6)) {
    INFO("seed ", seed);
    const DType dtype = seed % 3 > 0 ? DType::f32 : seed % 2 > 0 ? DType::u8 : DType::i8;
    Network net = random_picture_graph(seed, dtype);
    PlanOptions options = on_device();
    options.opencl.allow_fallback = true;
    options.bands = {Banding::always, net.one_of({0, 1, 2, 3, 7}), net.one_of({0, 3, 8, 20})};
    INFO("bands of ", options.bands.rows, "x", options.bands.columns);
    check_on_device(net, options);
    rolling += std::ranges::count(plan_of(net, options).buffers, "rolling", &BufferReport::kind);
  }
  CHECK(rolling > 0);
}

TEST_CASE("a budget bounds all memory, since the caller's pictures pass a band at a time") {
  const Network net = upscaler(90, 120);
  PlanOptions options = on_device(Precision::f16);
  CHECK(plan_of(net, options).sweeps.empty());
  CHECK(plan_of(net, options).memory.total_bytes > 1_MiB);
  options.max_memory = 60_KiB;
  CHECK(plan_of(net, options).memory.total_bytes <= 60_KiB);
  CHECK(plan_of(upscaler(360, 240), options).memory.total_bytes <= 60_KiB);
  check_on_device(net, options);
}

TEST_CASE("a plan that the device could not hold runs in bands, unless that is forbidden") {
  const Network net = upscaler(90, 120);
  const Pretence device;
  device.properties.largest_buffer = 100_KiB;
  PlanOptions options = on_device(Precision::f16);
  CHECK(plan_of(net, options).memory.device_bytes <= 100_KiB);
  options.bands.use = Banding::never;
  check_error(ErrorCode::system, {"at most 102400"}, [&] { plan_of(net, options); });
}

}  // namespace
}  // namespace inlay::testing
