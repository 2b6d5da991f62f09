// Seeded layers of every kind and type, against the reference. A seed also picks the type.

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "inlay/error.h"
#include "tests/ops/opencl/checks.h"
#include "tests/support/random_layers.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;
using UnaryKind = graph::Unary::Kind;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

DType type_for(uint32_t seed) { return kArithmeticTypes[seed % kArithmeticTypes.size()]; }

// Which of `count` kinds a seed tries, so that each meets every type.
template <class Kind>
Kind kind_for(uint32_t seed, uint32_t count) {
  return static_cast<Kind>(seed / kArithmeticTypes.size() % count);
}

std::optional<Encoding> maybe_encoding(Network& net, ValueId x) {
  if (!net.graph.value(x).type.quantization) return std::nullopt;
  return net.encoding(net.dtype(x));
}

// In the layout that a convolution leaves, half of the time.
ValueId random_maps(Network& net, int64_t least, DType dtype) {
  Sizes sizes = {net.between(1, 2), net.between(least, 20), net.one_of({1, 3, 16, 36})};
  if (net.chance(0.8)) sizes.insert(sizes.begin() + 1, net.between(least, 20));
  Sizes axes = sizes.size() == 3 ? Sizes{0, 2, 1} : Sizes{0, 3, 1, 2};
  if (net.chance(0.5)) return net.add(graph::Transpose{axes}, {net.input(sizes, dtype)});
  for (int64_t& axis : axes) axis = sizes[axis];
  return net.input(axes, dtype);
}

void check_each_method(const Network& net, const std::string& op,
                       std::initializer_list<std::string> methods) {
  for (const std::string& method : methods) {
    INFO("method ", method);
    PlanOptions options = on_device();
    options.methods = {{op, method}};
    try {
      plan_of(net, options);
    } catch (const Error& error) {
      CHECK(std::string(error.what()).find("cannot apply") != std::string::npos);
      CHECK((method != "im2col" && method != "gemm"));
      continue;
    }
    check_on_device(net, options);
  }
}

TEST_CASE("every method of conv") {
  for (const uint32_t seed : seeds(16)) {
    INFO("seed ", seed);
    const std::optional<Network> net = random_convolution(seed, false, type_for(seed));
    if (net) check_each_method(*net, "conv", {"pointwise", "im2col", "depthwise", "direct"});
  }
}

TEST_CASE("every method of deconv") {
  for (const uint32_t seed : seeds(8)) {
    INFO("seed ", seed);
    const std::optional<Network> net = random_convolution(seed, true, type_for(seed));
    if (net) check_each_method(*net, "deconv", {"gemm", "direct"});
  }
}

TEST_CASE("outputs that no tap of a deconvolution reaches hold the bias") {
  Network net;
  net.output(net.add(graph::Deconv{{.strides = {3}}},
                     {net.input({1, 3, 4}), net.constant({3, 2, 1}), net.constant({2})}));
  check_each_method(net, "deconv", {"direct"});
}

TEST_CASE("wide layers, in every precision, which take each kind of tile") {
  for (const uint32_t seed : seeds(8)) {
    INFO("seed ", seed);
    Network net(seed);
    const Pretence device;
    device.properties.compute_units = net.one_of({2, 16, 132});
    const int64_t side = net.one_of({1, 7, 14, 40});
    const int64_t inputs = side > 14 ? net.one_of({12, 32, 56}) : net.one_of({64, 96, 256});
    const int64_t filters = net.one_of({12, 32, 64, 200});
    const int64_t kernel = net.one_of({1, 3});
    const DType dtype = seed % 2 == 0 ? DType::f32 : net.chance(0.5) ? DType::u8 : DType::i8;
    const graph::Conv conv = {{.padding = graph::Window::Padding::same_upper}};
    net.output(add_linear(net, conv, net.input({net.one_of({1, 2}), inputs, side, side}, dtype),
                          {filters, inputs, kernel, kernel}, filters, 0));
    check_on_device(net, on_device(static_cast<Precision>(seed % 2 == 0 ? seed / 2 % 4 : 0)));
  }
}

TEST_CASE("a device with small work-groups and little local memory") {
  const Pretence device;
  device.properties.group_threads = 48;
  device.properties.local_bytes = 16 << 10;
  Network net;
  net.output(net.add(graph::Reduce{.axes = {2, 3}}, {net.conv(net.input({1, 8, 20, 20}), 40, 3)}));
  check_on_device(net);
}

TEST_CASE("positions beyond 30 bits make a kernel calculate in 64") {
  Network net;
  const graph::Deconv cropped = {.window = {.strides = {1 << 16}}, .output_sizes = {6}};
  net.output(net.add(cropped, {net.input({1, 4, 20'001}), net.constant({4, 8, 2})}));
  check_each_method(net, "deconv", {"gemm"});
}

TEST_CASE("matrix products by constant weights") {
  for (const uint32_t seed : seeds(4)) {
    INFO("seed ", seed);
    Network net(seed);
    const int64_t depth = net.one_of({1, 5, 64, 700});
    const int64_t columns = net.between(1, 90);
    Sizes sizes(net.between(0, 2), 2);
    sizes.insert(sizes.end(), {net.one_of({1, 7, 70}), depth});
    const bool transposed = net.chance(0.5);
    net.output(add_linear(net, graph::MatMul{transposed}, net.input(sizes, type_for(seed)),
                          transposed ? Sizes{columns, depth} : Sizes{depth, columns}, columns,
                          transposed ? 0 : 1));
    check_on_device(net);
  }
}

TEST_CASE("pooling") {
  for (const uint32_t seed : seeds(8)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = random_maps(net, 7, type_for(seed));
    graph::Pool pool = {.kind = kind_for<graph::Pool::Kind>(seed, 2),
                        .ceil_mode = net.chance(0.5),
                        .count_padding = net.chance(0.5)};
    for (size_t axis = 2; axis < net.graph.sizes(x).size(); ++axis) {
      pool.kernel.push_back(net.between(1, 4));
      pool.window.strides.push_back(net.between(1, 3));
      pool.window.dilations.push_back(net.between(1, 2));
      pool.window.pads_begin.push_back(net.between(0, 3));
      pool.window.pads_end.push_back(net.between(0, 3));
    }
    net.output(net.add(pool, {x}));
    check_on_device(net);
  }
}

TEST_CASE("reductions over any axes") {
  for (const uint32_t seed : seeds(12)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = random_maps(net, 1, type_for(seed));
    graph::Reduce reduce = {kind_for<graph::Reduce::Kind>(seed, 3), {}, net.chance(0.5)};
    for (int64_t axis = 0; axis < std::ssize(net.graph.sizes(x)); ++axis) {
      if (net.chance(axis < 2 ? 0.3 : 0.8)) reduce.axes.push_back(axis);
    }
    net.output(net.add(reduce, {x}));
    check_on_device(net);
  }
}

TEST_CASE("softmax along any axis") {
  for (const uint32_t seed : seeds(4)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = random_maps(net, 1, type_for(seed));
    std::optional<Encoding> encoding = maybe_encoding(net, x);
    if (encoding) encoding->scale = 1.0F / 256;
    net.output(net.add(graph::Softmax{net.between(-1, 2)}, {x}, encoding));
    check_on_device(net);
  }
}

TEST_CASE("resizing") {
  for (const uint32_t seed : seeds(8)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = random_maps(net, 1, type_for(seed));
    Sizes resized = net.graph.sizes(x);
    const size_t first = net.between(1, 2);  // Channels last or first.
    for (size_t i = 0; i + 2 < resized.size(); ++i) resized[first + i] = net.between(1, 50);
    const graph::Resize resize = {kind_for<graph::Resize::Mode>(seed, 2),
                                  static_cast<graph::Resize::Coordinates>(net.between(0, 3)),
                                  static_cast<graph::Resize::Rounding>(net.between(0, 3))};
    const ValueId y = net.add(resize, {x, graph::kAbsent, net.integers(resized)});
    net.output(net.binary(BinaryKind::add, y, net.input(resized, net.dtype(y))));
    check_on_device(net);
  }
}

TEST_CASE("binary operators, either way round, with every kind of broadcast") {
  for (const uint32_t seed : seeds(8)) {
    INFO("seed ", seed);
    Network net(seed);
    const DType dtype = type_for(seed);
    ValueId y = random_maps(net, 1, dtype);
    const Sizes sizes = net.graph.sizes(y);
    for (int64_t left = net.between(1, 3); left > 0; --left) {
      Sizes other(sizes.begin() + net.between(0, std::ssize(sizes)), sizes.end());
      for (int64_t& size : other) size = net.chance(0.5) ? 1 : size;
      ValueId operand = net.chance(0.5) ? net.constant(other, 1, dtype) : net.input(other, dtype);
      const auto kind = static_cast<BinaryKind>(net.between(0, dtype == DType::f32 ? 3 : 2));
      if (net.chance(0.5)) std::swap(y, operand);
      if (kind == BinaryKind::divide) operand = net.add(graph::Clamp{.low = 0.5F}, {operand});
      y = net.binary(kind, y, operand);
    }
    net.output(y);
    check_on_device(net);
  }
}

TEST_CASE("activations, at the extremes too") {
  for (int kind = 0; kind <= static_cast<int>(UnaryKind::floor); ++kind) {
    INFO("kind ", kind);
    Network net;
    net.output(net.unary(static_cast<UnaryKind>(kind), net.input({204})));
    net.inputs[0] = net.floats(204, 8);
    std::ranges::copy(Floats{kNan, -kNan, kInfinity, -kInfinity, 0, -0.0F, 200, -200, 1e-30F, -3},
                      net.inputs[0].begin());
    check_on_device(net);
  }
}

TEST_CASE("a whole quotient is exact, so its floor is right") {
  Network net;
  const ValueId a = net.input({1000});
  net.output(net.unary(UnaryKind::floor, net.binary(BinaryKind::divide, a, net.input({1000}))));
  for (size_t i = 0; i < 1000; ++i) {
    net.inputs[1][i] = static_cast<float>(i + 1);
    net.inputs[0][i] = net.inputs[1][i] * static_cast<float>(net.between(1, 9));
  }
  check_on_device(net);
}

TEST_CASE("a NaN survives a maximum wherever it lies in the window") {
  for (size_t position = 0; position < 4; ++position) {
    Network net;
    net.output(net.add(graph::Pool{.kernel = {2, 2}}, {net.input({1, 1, 2, 2})}));
    net.inputs[0][position] = kNan;
    CHECK(std::isnan(run(net, on_device())[0][0]));
  }
}

TEST_CASE("quantising and back gives the very same numbers") {
  for (const uint32_t seed : seeds(2)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = net.input({3, 40}, seed % 2 == 0 ? DType::f32 : DType::f16);
    net.inputs[0][0] = kNan;
    net.inputs[0][1] = -kInfinity;
    const ValueId bytes =
        net.add(graph::Quantize{}, {x}, net.encoding(net.chance(0.5) ? DType::u8 : DType::i8));
    net.output(bytes);
    net.output(net.add(graph::Dequantize{}, {bytes}));
    check_close(run(net, on_device()), run(net, {.backend = Backend::reference}), 0);
  }
}

TEST_CASE("the output stage, of each kind and to each type") {
  using Kind = graph::Requantize::Kind;
  for (const uint32_t seed : seeds(9)) {
    INFO("seed ", seed);
    Network net(seed);
    const auto kind = static_cast<Kind>(seed % 3);
    const DType to = std::array{DType::u8, DType::i8, DType::i16}[seed / 3 % 3];
    const int64_t channels = net.one_of({5, 8});
    const auto list = [&](int64_t low, int64_t high) {
      std::vector<int32_t> values(net.chance(0.5) ? channels : 1);
      for (int32_t& value : values) value = static_cast<int32_t>(net.between(low, high));
      return net.graph.add_constant("list", graph::Constant::of({std::ssize(values)}, values));
    };
    const ValueId sums = net.input({2, channels, 50}, DType::i32);
    for (float& sum : net.inputs[0]) sum = static_cast<float>(net.between(-20'000, 20'000));
    net.inputs[0][0] = -2'000'000'000;

    std::vector operands = {sums, net.chance(0.7) ? list(-999, 999) : graph::kAbsent};
    if (kind == Kind::floating) {
      operands.push_back(net.graph.add_constant(
          "scales", graph::Constant::of({channels}, Floats(channels, 1.0F / 64))));
    } else if (kind == Kind::fixed_point) {
      operands.insert(operands.end(), {list(1 << 30, INT32_MAX), list(-9, 1)});
    } else {
      operands.insert(operands.end(), {list(1, 99), list(0, 14)});
    }
    const graph::Requantize op = {
        .kind = kind, .offset = kind == Kind::integer ? 7 : 0, .low = net.one_of({-40'000, 3})};
    net.output(net.add(op, operands, Encoding{to, 1, static_cast<int32_t>(net.between(0, 9))}));
    check_on_device(net);
  }
}

TEST_CASE("padding, slicing and inserting zeros") {
  for (const uint32_t seed : seeds(12)) {
    INFO("seed ", seed);
    Network net(seed);
    const ValueId x = random_maps(net, 3, type_for(seed));
    const Sizes sizes = net.graph.sizes(x);
    const auto draw = [&](size_t count, std::initializer_list<int64_t> options) {
      Sizes values(count);
      for (int64_t& value : values) value = net.one_of(options);
      return values;
    };
    const size_t spatial = sizes.size() - 2;
    if (const int kind = kind_for<int>(seed, 3); kind == 0) {
      const bool has_value = net.dtype(x) == DType::f32;
      net.output(net.add(graph::Pad{static_cast<graph::Pad::Mode>(net.one_of({0, 0, 1, 2}))},
                         {x, net.integers(draw(2 * sizes.size(), {0, 0, 1, 4})),
                          has_value ? net.constant({}) : graph::kAbsent}));
    } else if (kind == 1) {
      net.output(
          net.add(graph::Slice{}, {x, net.integers({0, -1}), net.integers({2, 0}),
                                   net.integers({1, -1}), net.integers({net.between(1, 2), -2})}));
    } else {
      net.output(net.add(graph::InsertZeros{{.strides = draw(spatial, {1, 2, 3}),
                                             .pads_begin = draw(spatial, {0, 2}),
                                             .pads_end = draw(spatial, {0, 1})}},
                         {x}));
    }
    check_on_device(net);
  }
}

}  // namespace
}  // namespace inlay::testing
