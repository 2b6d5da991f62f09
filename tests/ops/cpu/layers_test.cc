// The CPU back end's other methods, and its epilogue, in every type, against the reference.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/ops/cpu/checks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;
using UnaryKind = graph::Unary::Kind;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

std::optional<Encoding> new_encoding(Network& net, DType dtype) {
  return size_of(dtype) == 1 ? std::optional(net.encoding(dtype)) : std::nullopt;
}

Sizes random_maps(Network& net, int64_t least) {
  Sizes sizes = {net.between(1, 2), net.one_of({1, 3, 16, 37}), net.between(least, 40)};
  if (net.chance(0.8)) sizes.push_back(net.between(least, 40));
  return sizes;
}

TEST_CASE("pooling") {
  for_each_seed(300, [](Network& net, DType dtype) {
    const Sizes sizes = random_maps(net, 7);
    const bool average = net.chance(0.5);
    graph::Pool pool = {.kind = average ? graph::Pool::Kind::average : graph::Pool::Kind::max,
                        .ceil_mode = net.chance(0.5),
                        .count_padding = net.chance(0.5)};
    for (size_t axis = 2; axis < sizes.size(); ++axis) {
      pool.kernel.push_back(net.between(1, 4));
      pool.window.strides.push_back(net.between(1, 3));
      pool.window.dilations.push_back(net.between(1, 2));
      pool.window.pads_begin.push_back(net.between(0, 3));
      pool.window.pads_end.push_back(net.between(0, 3));
    }
    const ValueId x = net.input(sizes, dtype);
    const ValueId y = net.add(pool, {x}, average ? new_encoding(net, dtype) : std::nullopt);
    net.output(net.unary(UnaryKind::leaky_relu, y));
    check_method(net, "window");
  });
}

TEST_CASE("global pooling") {
  for_each_seed(100, [](Network& net, DType dtype) {
    const Sizes sizes = random_maps(net, 1);
    const graph::Reduce reduce = {
        static_cast<graph::Reduce::Kind>(net.between(0, 1)),
        sizes.size() == 3 ? Sizes{net.one_of({1, -1})} : Sizes{net.one_of({1, 3}), 2},
        net.chance(0.5)};
    const ValueId x = net.input(sizes, dtype);
    net.output(net.unary(UnaryKind::leaky_relu, net.add(reduce, {x}, new_encoding(net, dtype))));
    check_against_reference(net, {.methods = {{std::string(graph::name_of(reduce)), "global"}}});
  });
}

TEST_CASE("resizing") {
  for_each_seed(200, [](Network& net, DType dtype) {
    const Sizes sizes = random_maps(net, 1);
    Sizes resized = sizes;
    const size_t first = net.between(1, 2);  // Channels last or first.
    for (size_t i = 0; i + 2 < sizes.size(); ++i) resized[first + i] = net.between(1, 50);
    const bool linear = net.chance(0.5);
    const graph::Resize resize = {
        linear ? graph::Resize::Mode::linear : graph::Resize::Mode::nearest,
        static_cast<graph::Resize::Coordinates>(net.between(0, 3)),
        static_cast<graph::Resize::Rounding>(net.between(0, 3))};
    const ValueId x = net.input(sizes, dtype);
    const ValueId y = net.add(resize, {x, graph::kAbsent, net.integers(resized)},
                              linear ? new_encoding(net, dtype) : std::nullopt);
    net.output(net.binary(BinaryKind::add, y, net.input(resized, dtype)));
    check_method(net, "sample");
  });
}

TEST_CASE("matrix products by constant weights") {
  for_each_seed(160, [](Network& net, DType dtype) {
    const int64_t depth = net.one_of({1, 5, 64, 2100});
    const int64_t columns = net.between(1, 90);
    Sizes sizes(net.between(0, 2), 2);
    sizes.insert(sizes.end(), {net.one_of({1, 7, 30}), depth});
    const bool transposed = net.chance(0.5);
    const Sizes weights = transposed ? Sizes{columns, depth} : Sizes{depth, columns};
    net.output(add_linear(net, graph::MatMul{transposed}, net.input(sizes, dtype), weights, columns,
                          transposed ? 0 : 1));
    check_method(net, "gemm");
  });
}

TEST_CASE("softmax along any axis") {
  for_each_seed(80, [](Network& net, DType dtype) {
    const Sizes sizes = random_maps(net, 1);
    std::optional<Encoding> encoding = new_encoding(net, dtype);
    if (encoding) encoding->scale = 1.0F / 256;
    const graph::Softmax softmax = {net.between(0, std::ssize(sizes) - 1)};
    net.output(net.add(softmax, {net.input(sizes, dtype)}, encoding));
    check_method(net, "rows");
  });
}

TEST_CASE("padding and zero insertion, in both layouts") {
  for_each_seed(160, [](Network& net, DType dtype) {
    const Sizes sizes = random_maps(net, 3);
    const ValueId x = net.input(sizes, dtype);
    Sizes pads;
    for (size_t i = 0; i < 2 * sizes.size(); ++i) {
      pads.push_back(net.between(sizes[i % sizes.size()] > 2 ? -1 : 0, 2));
    }
    const ValueId value = net.graph.add_constant("value", constant_of(dtype, {}, {7}));
    net.output(
        net.add(graph::Pad{}, {x, net.integers(pads), net.chance(0.5) ? value : graph::kAbsent}));

    graph::Window window = {.layout = net.chance(0.5) ? Layout::nchw : Layout::nhwc};
    for (size_t axis = 2; axis < sizes.size(); ++axis) {
      window.strides.push_back(net.between(1, 3));
      window.pads_begin.push_back(net.between(0, 2));
      window.pads_end.push_back(net.between(0, 2));
    }
    net.output(net.add(graph::InsertZeros{window}, {x}));
    check_method(net, "embed");
  });
}

TEST_CASE("concatenation, with a change of encoding on the way") {
  for_each_seed(40, [](Network& net, DType dtype) {
    const Sizes sizes = random_maps(net, 1);
    const ValueId a = net.unary(UnaryKind::tanh, net.input(sizes, dtype));
    ValueId b = net.unary(UnaryKind::relu, net.input(sizes, dtype));
    if (const auto encoding = graph::encoding_of(net.graph.value(a).type)) {
      b = net.add(graph::Quantize{}, {b}, encoding);
    }
    net.output(net.add(graph::Concat{net.between(0, 2)}, {a, b}));
    check_method(net, "elementwise");
  });
}

TEST_CASE("binary operators, either way round, with every kind of broadcast") {
  for_each_seed(600, [](Network& net, DType dtype) {
    const Sizes sizes = {2, net.one_of({1, 5, 19}), net.one_of({1, 3}), net.one_of({1, 11, 40})};
    ValueId y = net.input(sizes, dtype);
    if (dtype == DType::f32 && net.chance(0.5)) y = net.conv(y, sizes[1], 1);
    for (int64_t left = net.between(1, 4); left > 0; --left) {
      Sizes other(sizes.begin() + net.between(0, 4), sizes.end());
      for (int64_t& size : other) size = net.chance(0.5) ? 1 : size;
      ValueId operand = net.chance(0.5) ? net.constant(other, 1, dtype) : net.input(other, dtype);
      const auto kind = static_cast<BinaryKind>(net.between(0, size_of(dtype) == 1 ? 2 : 3));
      if (net.chance(0.5)) std::swap(y, operand);
      if (kind == BinaryKind::divide) operand = net.add(graph::Clamp{.low = 0.5F}, {operand});
      y = net.binary(kind, y, operand);
    }
    net.output(y);
    check_against_reference(net);
  });
}

TEST_CASE("activations in every type") {
  for_each_seed(120, [](Network& net, DType dtype) {
    const ValueId x = net.input(random_maps(net, 1), dtype);
    net.output(net.unary(static_cast<UnaryKind>(net.between(0, 6)), x));
    net.output(net.add(graph::Clamp{-0.25F, 0.5F}, {x}, new_encoding(net, dtype)));
    check_method(net, "elementwise");
  });
}

TEST_CASE("changes of type") {
  for_each_seed(40, [](Network& net, DType dtype) {
    const ValueId x = net.input(random_maps(net, 1), dtype);
    if (size_of(dtype) == 1) {
      net.output(net.add(graph::Dequantize{net.chance(0.5) ? DType::f32 : DType::f16}, {x}));
    } else {
      net.inputs[0][0] = kNan;
      net.output(net.add(graph::Cast{dtype == DType::f32 ? DType::f16 : DType::f32}, {x}));
    }
    net.output(
        net.add(graph::Quantize{}, {x}, net.encoding(net.chance(0.5) ? DType::u8 : DType::i8)));
    check_method(net, "elementwise");
    CHECK(run(net, {})[1] == run(net, {.backend = Backend::reference})[1]);
  });
}

TEST_CASE("the output stage in all its forms, alone and fused") {
  using Kind = graph::Requantize::Kind;
  for_each_seed(300, [](Network& net, DType /*dtype*/) {
    const Sizes sizes = {2, net.one_of({1, 7, 24}), 3, 5};
    ValueId sums = net.input(sizes, DType::i32);
    for (float& sum : net.inputs[0])
      sum = std::ldexp(net.floats(1)[0], static_cast<int>(net.between(3, 31)));
    if (net.chance(0.5)) {
      const ValueId weights = net.constant({sizes[1], 40, 1, 1}, 1, DType::i8);
      sums = net.add(graph::Conv{}, {net.input({2, 40, 3, 5}, DType::u8), weights});
    }

    const auto kind = static_cast<Kind>(net.between(0, 2));
    const int64_t count = net.chance(0.5) ? sizes[1] : 1;
    const auto list = [&](int64_t low, int64_t high) {
      std::vector<int32_t> values(count);
      for (int32_t& value : values) value = static_cast<int32_t>(net.between(low, high));
      return net.graph.add_constant("list", graph::Constant::of({count}, values));
    };
    std::vector<ValueId> operands = {sums, net.chance(0.5) ? list(-1000, 1000) : graph::kAbsent};
    if (kind == Kind::fixed_point) {
      operands.insert(operands.end(), {list(1 << 30, (int64_t{1} << 31) - 1), list(-31, 4)});
    } else if (kind == Kind::integer) {
      operands.insert(operands.end(), {list(1, 1000), list(0, 31)});
    } else {
      operands.push_back(
          net.graph.add_constant("scales", graph::Constant::of({count}, Floats(count, 0.125F))));
    }
    graph::Requantize op = {.kind = kind, .offset = kind == Kind::integer ? net.between(-9, 9) : 0};
    if (net.chance(0.3)) op.low = 5;
    const DType to = std::array{DType::u8, DType::i8, DType::i16}[net.between(0, 2)];
    net.output(net.add(op, operands, net.encoding(to)));
    check_method(net, net.graph.producer(sums) != nullptr ? "pointwise" : "elementwise");
  });
}

TEST_CASE("an integer layer that ends in floating point is one step") {
  Network net;
  const ValueId sums = net.add(graph::Conv{}, {net.input({1, 3, 9, 9}, DType::i8),
                                               net.constant({8, 3, 3, 3}, 1, DType::i8)});
  net.output(
      net.binary(BinaryKind::multiply, net.add(graph::Cast{}, {sums}), net.constant({8, 1, 1})));
  CHECK(plan_of(net).steps.front().nodes.size() == 3);
  check_against_reference(net);
}

TEST_CASE("a multiply and an add round twice, as they are written") {
  Network net;
  const auto number = [&](float value) {
    return net.graph.add_constant("number", graph::Constant::of<float>({}, {value}));
  };
  const ValueId tenfold = net.binary(BinaryKind::multiply, net.input({1000}), number(10));
  net.output(net.unary(UnaryKind::floor, net.binary(BinaryKind::add, tenfold, number(-500))));
  for (int i = 0; i < 1000; ++i) net.inputs[0][i] = static_cast<float>(i) / 10;
  check_against_reference(net);
}

TEST_CASE("a linear resize does not turn an infinity into a NaN") {
  Network net;
  net.output(net.add(graph::Resize{graph::Resize::Mode::linear},
                     {net.input({1, 1, 1, 2}), graph::kAbsent, net.integers({1, 1, 1, 4})}));
  net.inputs[0] = {1, kInfinity};
  CHECK(run(net, {})[0] == Floats{1, kInfinity, kInfinity, kInfinity});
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
