// The methods that transformers and their kin need, on operands in any layout and with gaps,
// against the reference.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "graph/axes.h"
#include "tests/ops/cpu/checks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using BinaryKind = graph::Binary::Kind;
using UnaryKind = graph::Unary::Kind;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

DType as_float(DType dtype) { return dtype == DType::f16 ? dtype : DType::f32; }

Sizes shuffled_axes(Network& net, int64_t rank) {
  Sizes axes = graph::first_axes(rank);
  for (int64_t i = 1; i < rank; ++i) std::swap(axes[i], axes[net.between(0, i)]);
  return axes;
}

Sizes some_axes(Network& net, int64_t rank, int64_t most) {
  Sizes axes = shuffled_axes(net, rank);
  axes.resize(net.between(1, std::min(rank, most)));
  for (int64_t& axis : axes) axis -= net.chance(0.3) ? rank : 0;
  return axes;
}

// With one long axis.
Sizes random_sizes(Network& net, int64_t most_rank) {
  Sizes sizes(net.between(1, most_rank));
  for (int64_t& size : sizes) size = net.between(2, 4);
  sizes[net.between(0, std::ssize(sizes) - 1)] = net.one_of({7, 16, 37, 300});
  return sizes;
}

// Each size, or 1, after some leading axes are left out.
Sizes broadcasting_to(Network& net, Sizes sizes) {
  sizes.erase(sizes.begin(), sizes.begin() + net.between(0, std::ssize(sizes)));
  for (int64_t& size : sizes) size = net.chance(0.3) ? 1 : size;
  return sizes;
}

Sizes joined(Sizes leading, const Sizes& trailing) {
  leading.insert(leading.end(), trailing.begin(), trailing.end());
  return leading;
}

// A value of these sizes, which is a slice of a transpose of an input.
ValueId scattered(Network& net, const Sizes& sizes, DType dtype) {
  if (sizes.empty() || net.chance(0.2)) return net.input(sizes, dtype);
  const auto rank = std::ssize(sizes);
  const Sizes axes = shuffled_axes(net, rank);
  Sizes stored(rank);
  Sizes starts;
  Sizes ends;
  for (int64_t i = 0; i < rank; ++i) {
    starts.push_back(net.chance(0.3) ? 1 : 0);
    ends.push_back(stored[axes[i]] = starts[i] + sizes[i]);
  }
  const ValueId transposed = net.add(graph::Transpose{axes}, {net.input(stored, dtype)});
  return net.add(graph::Slice{}, {transposed, net.integers(starts), net.integers(ends)});
}

// Follows y with a residual, and perhaps a transpose, which leaves its method a free layout.
void finish(Network& net, ValueId y) {
  const Sizes sizes = net.graph.sizes(y);
  y = net.binary(BinaryKind::add, y, scattered(net, broadcasting_to(net, sizes), net.dtype(y)));
  if (net.chance(0.5)) y = net.add(graph::Transpose{shuffled_axes(net, std::ssize(sizes))}, {y});
  net.output(y);
}

TEST_CASE("products of computed matrices") {
  for_each_seed(160, [](Network& net, DType any) {
    const DType dtype = as_float(any);
    Sizes stack(net.between(0, 3));
    for (int64_t& size : stack) size = net.between(1, 3);
    const int64_t depth = net.one_of({1, 5, 32, stack.empty() ? 1100 : 49});
    const int64_t rows = net.one_of({1, 7, stack.size() < 2 ? 300 : 20});
    const int64_t columns = net.between(1, 90);
    const bool transposed = net.chance(0.5);
    const Sizes right = transposed ? Sizes{columns, depth} : Sizes{depth, columns};
    const ValueId a = scattered(net, joined(broadcasting_to(net, stack), {rows, depth}), dtype);
    const ValueId b = net.chance(0.2)
                          ? net.constant(joined(joined({2}, stack), right), 1, dtype)
                          : scattered(net, joined(broadcasting_to(net, stack), right), dtype);
    const auto column = [&] { return net.chance(0.5) ? net.constant({columns}) : graph::kAbsent; };
    finish(net, net.add(graph::MatMul{transposed}, {a, b, column(), column()}));
    check_method(net, "batched");
  });
}

TEST_CASE("attention") {
  for_each_seed(120, [](Network& net, DType any) {
    const DType dtype = as_float(any);
    Sizes stack(net.between(0, 3));
    for (int64_t& size : stack) size = net.between(1, 2);
    const int64_t queries = net.one_of({1, 9, stack.size() < 2 ? 130 : 20});
    const int64_t keys = net.one_of({1, 16, 49, stack.size() < 2 ? 330 : 70});
    const int64_t depth = net.one_of({1, 15, 32});
    const auto matrices = [&](int64_t rows, int64_t columns) {
      return scattered(net, joined(broadcasting_to(net, stack), {rows, columns}), dtype);
    };
    const ValueId q = scattered(net, joined(stack, {queries, depth}), dtype);
    const ValueId k = matrices(keys, depth);
    const ValueId v = matrices(keys, net.one_of({1, 15, 80}));
    const Sizes masked = broadcasting_to(net, joined(stack, {queries, keys}));
    const ValueId mask = net.chance(0.3) ? graph::kAbsent : scattered(net, masked, dtype);
    finish(net, net.add(graph::Attention{1.5F}, {q, k, v, mask}));
    check_method(net, "tiled");
  });
}

TEST_CASE("attention gives zeros for a query that is wholly masked, and passes a NaN on") {
  Network net;
  const ValueId x = net.input({3, 4});
  net.output(net.add(graph::Attention{}, {x, x, x, net.input({3, 3})}));
  net.inputs[1] = {-kInfinity, -kInfinity, -kInfinity, -kInfinity, 0, -kInfinity, 0, kNan, 0};
  const Floats y = run(net, {})[0];
  CHECK(Floats(y.begin(), y.begin() + 4) == Floats(4, 0));
  check_close({{y.begin() + 4, y.begin() + 8}},
              {{net.inputs[0].begin() + 4, net.inputs[0].begin() + 8}});
  CHECK(std::isnan(y[8]));
}

TEST_CASE("recurrent layers") {
  for_each_seed(80, [](Network& net, DType /*any*/) {
    const graph::Recurrent layer = {.kind = static_cast<graph::Recurrent::Kind>(net.between(0, 3)),
                                    .reverse = net.chance(0.5),
                                    .reset_after = true};
    const int64_t units = net.one_of({1, 5, 37});
    const int64_t batch = net.one_of({1, 3, units < 10 ? 300 : 14});
    const int64_t gates = layer.gates() * units;
    const auto state = [&](bool allowed) {
      return allowed && net.chance(0.5) ? scattered(net, {batch, units}, DType::f32)
                                        : graph::kAbsent;
    };
    net.output(net.add(layer, {scattered(net, {net.between(1, 6), batch, gates}, DType::f32),
                               net.constant({gates, units}, 0.3F),
                               net.chance(0.5) ? net.constant({gates}) : graph::kAbsent,
                               state(true), state(layer.kind == graph::Recurrent::Kind::lstm)}));
    check_method(net, "gemm");
  });
}

TEST_CASE("normalisation") {
  for_each_seed(200, [](Network& net, DType any) {
    const DType dtype = as_float(any);
    const Sizes sizes = random_sizes(net, 6);
    const auto parameter = [&] {
      const Sizes own = broadcasting_to(net, sizes);
      if (net.chance(0.3)) return graph::kAbsent;
      return net.chance(0.7) ? net.constant(own) : scattered(net, own, dtype);
    };
    const graph::Normalize op = {some_axes(net, std::ssize(sizes), 4), 0.01F, net.chance(0.7)};
    finish(net, net.add(op, {scattered(net, sizes, dtype), parameter(), parameter()}));
    check_method(net, "rows");
  });
}

TEST_CASE("normalisation keeps its digits when the mean dwarfs the spread") {
  Network net;
  net.output(net.add(graph::Normalize{{1}}, {net.input({2, 100'000})}));
  for (float& x : net.inputs[0]) x += 100;
  check_close(run(net, {}), run(net, {.backend = Backend::reference}), 1e-4F);
}

TEST_CASE("reductions over any axes") {
  for_each_seed(240, [](Network& net, DType any) {
    const Sizes sizes = random_sizes(net, 5);
    const graph::Reduce op = {static_cast<graph::Reduce::Kind>(net.between(0, 2)),
                              some_axes(net, std::ssize(sizes), 5), net.chance(0.5)};
    finish(net, net.add(op, {scattered(net, sizes, as_float(any))}));
    if (op.kind == graph::Reduce::Kind::max) net.inputs[0].back() = kNan;
    check_against_reference(net, {.methods = {{std::string(graph::name_of(op)), "fold"}}});
  });
  Network net;
  net.output(net.add(graph::Reduce{graph::Reduce::Kind::min, {0, 2}}, {net.input({3, 5, 37})}));
  net.inputs[0].back() = kNan;
  check_method(net, "fold");
}

TEST_CASE("softmax, elementwise work and copies with up to seven axes") {
  for_each_seed(60, [](Network& net, DType any) {
    const Sizes sizes = random_sizes(net, 7);
    const ValueId x = net.unary(UnaryKind::tanh, scattered(net, sizes, as_float(any)));
    finish(net, net.add(graph::Softmax{net.between(0, std::ssize(sizes) - 1)}, {x}));
    check_method(net, "rows");
  });
}

// A random Slice, Gather, Expand or reshape along one axis.
ValueId rearranged(Network& net, ValueId x) {
  Sizes sizes = net.graph.sizes(x);
  const int64_t axis = net.between(0, std::ssize(sizes) - 1);
  const int64_t size = sizes[axis];
  const int64_t choice = net.between(0, 4);
  if (choice == 0) {
    const int64_t step = net.one_of({-2, -1, 1, 2, 3});
    return net.add(graph::Slice{}, {x, net.integers({net.between(0, size - 1)}),
                                    net.integers({step > 0 ? size : -size - 1}),
                                    net.integers({axis}), net.integers({step})});
  }
  if (choice == 1) {
    const graph::Constant index = graph::Constant::of({}, Sizes{net.between(-size, size - 1)});
    return net.add(graph::Gather{axis}, {x, net.graph.add_constant("index", index)});
  }
  if (choice == 2) {
    std::ranges::replace(sizes, 1, 3);
    return net.add(graph::Expand{}, {x, net.integers(joined({net.between(1, 2)}, sizes))});
  }
  sizes[axis] = -1;
  if (choice == 3 || axis == 0) {
    sizes.insert(sizes.begin() + axis, size % 2 == 0 ? 2 : 1);  // The axis is split.
  } else {
    sizes.erase(sizes.begin() + axis - 1);  // It joins the one before.
  }
  return net.add(graph::Reshape{}, {x, net.integers(sizes)});
}

TEST_CASE("slices, expansions and reshapes are views or copies") {
  for_each_seed(400, [](Network& net, DType dtype) {
    ValueId x = scattered(net, random_sizes(net, 4), dtype);
    for (int i = 0; i < 4 && !net.graph.sizes(x).empty(); ++i) {
      x = rearranged(net, x);
      if (net.chance(0.2)) net.output(x);
    }
    net.output(net.unary(UnaryKind::leaky_relu, x));
    check_method(net, "elementwise");
  });
}

TEST_CASE("slices and reflections of a picture run in bands") {
  for_each_seed(40, [](Network& net, DType /*any*/) {
    const ValueId x = net.conv(net.input({1, 3, 14, 11}), 12, 3);
    const int64_t axis = net.between(1, 3);
    const int64_t step = net.one_of({-1, 1, 1, 2});
    const int64_t start = step < 0 ? -1 : net.between(0, 4);
    const ValueId part =
        net.add(graph::Slice{}, {x, net.integers({start}), net.integers({99 * step}),
                                 net.integers({axis}), net.integers({step})});
    const ValueId padded = net.add(graph::Pad{graph::Pad::Mode::reflect},
                                   {net.conv(part, 8, 3), net.integers({0, 0, 2, 1, 0, 0, 1, 2})});
    net.output(net.conv(padded, 4, 3));
    check_against_reference(net,
                            {.bands = {Banding::always, net.between(1, 4), net.one_of({0, 5})}});
  });
}

TEST_CASE("heads are cut from one product, and joined again, without a copy") {
  Network net;
  const ValueId maps = net.conv(net.input({1, 3, 4, 5}), 48, 3);
  const ValueId split = net.add(graph::Reshape{}, {maps, net.integers({1, 3, 2, 8, 20})});
  const ValueId parts = net.add(graph::Transpose{{1, 0, 2, 4, 3}}, {split});
  std::vector<ValueId> qkv;
  for (const int64_t i : {0, 1, 2}) {
    const ValueId part = net.add(graph::Slice{}, {parts, net.integers({i}), net.integers({i + 1})});
    qkv.push_back(net.add(graph::Squeeze{{0}}, {part}));
  }
  const ValueId heads = net.add(graph::Transpose{{0, 2, 1, 3}}, {net.add(graph::Attention{}, qkv)});
  const ValueId tokens = net.add(graph::Reshape{}, {heads, net.integers({1, 20, 16})});
  net.output(net.add(graph::MatMul{}, {tokens, net.constant({16, 4})}));
  CHECK(std::ranges::count(plan_of(net).steps, "copy", &StepReport::method) == 0);
  check_method(net, "tiled");
}

TEST_CASE("a picture is cut into patches, and each is embedded") {
  Network net;
  const graph::Conv conv = {.window = {.strides = {16, 16}}};
  net.output(net.add(conv, {net.input({1, 3, 50, 70}), net.constant({48, 3, 16, 16}, 0.1F)}));
  check_against_reference(net, {.methods = {{"conv", "direct"}}});
}

TEST_CASE("gathering") {
  for_each_seed(80, [](Network& net, DType dtype) {
    const Sizes sizes = random_sizes(net, 4);
    const int64_t axis = net.between(0, std::ssize(sizes) - 1);
    Sizes picked(6);
    for (int64_t& index : picked) index = net.between(-sizes[axis], sizes[axis] - 1);
    const ValueId indices = net.graph.add_constant("indices", graph::Constant::of({2, 3}, picked));
    net.output(net.add(graph::Gather{axis}, {scattered(net, sizes, dtype), indices}));
    check_method(net, "pick");
  });
}

TEST_CASE("padding that repeats the input") {
  for_each_seed(80, [](Network& net, DType dtype) {
    const Sizes sizes = {2, net.one_of({1, 3, 20}), net.between(4, 9), net.between(4, 30)};
    const auto pad = [&] { return net.between(-1, 2); };
    const auto mode = static_cast<graph::Pad::Mode>(net.between(1, 3));
    net.output(net.add(graph::Pad{mode}, {net.input(sizes, dtype),
                                          net.integers({0, 0, pad(), pad(), 0, 0, pad(), 1})}));
    check_method(net, "sample");
  });
}

TEST_CASE("the stages' functions hold from the least numbers to the greatest") {
  Floats x = {0, kInfinity, kNan, 1e30F, -1e30F, 88.7F, 89, -104, 1e-40F};
  for (int step = -700; step < 230; ++step) {  // From a millionth to a hundred.
    const auto size = static_cast<float>(std::pow(1.02, step));
    x.insert(x.end(), {size, -size});
  }

  using enum UnaryKind;
  for (const UnaryKind kind : {gelu, gelu_tanh, erf, exp, log, softplus, elu, abs}) {
    Network net;
    const graph::Unary op = {kind, kind == elu ? 0.7F : 0};
    net.output(net.add(op, {net.input({std::ssize(x)})}));
    net.inputs[0] = x;
    check_method(net, "elementwise");
    const Floats actual = run(net, {})[0];
    const Floats expected = run(net, {.backend = Backend::reference})[0];
    for (size_t i = 0; i < x.size(); ++i) {
      INFO(graph::name_of(op), " of ", x[i]);
      check_close({{actual[i]}}, {{expected[i]}}, 1e-6F);
    }
  }
}

TEST_CASE("squares, minima and maxima are stages") {
  Network net;
  const ValueId two = net.graph.add_constant("two", graph::Constant::of<float>({}, {2}));
  const ValueId square = net.binary(BinaryKind::power, net.input({5, 37}), two);
  const ValueId least = net.binary(BinaryKind::minimum, square, net.input({37}));
  net.output(net.binary(BinaryKind::maximum, net.input({5, 1}), least));
  net.inputs[0][1] = net.inputs[1][2] = net.inputs[2][3] = kNan;
  CHECK(plan_of(net).steps.size() == 1);
  check_method(net, "elementwise");
}

}  // namespace
}  // namespace inlay::testing
