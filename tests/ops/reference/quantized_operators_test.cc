// Every quantised operator against the same operator on real numbers, and its exact cases.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

#include "graph/encoding.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;

constexpr Encoding kUnsigned{DType::u8, 0.043, 101};
constexpr Encoding kSigned{DType::i8, 0.029, -17};

// Checks the result against dequantising the operands, computing in f32 and quantising.
void check_within_a_step(Sketch& g, const Op& op, const std::vector<ValueId>& inputs,
                         const Encoding& encoding) {
  INFO(name_of(op));
  std::vector<ValueId> reals = inputs;
  for (ValueId& id : reals) {
    if (id != kAbsent && g.value(id).type.quantization) id = g.node(Dequantize{}, {id});
  }
  const bool converts = is_any_of<Quantize>(op);
  const ValueId real = converts ? reals[0] : g.node(op, reals);
  const Floats expected = elements_of(g, g.node(Quantize{}, {real}, encoding));
  const Floats actual = elements_of(g, g.node(op, inputs, encoding));
  CHECK(
      std::ranges::equal(actual, expected, [](float a, float b) { return std::abs(a - b) <= 1; }));
  CHECK_MESSAGE(std::set(actual.begin(), actual.end()).size() > 2, "the case is degenerate");
}

// Calls `check(g, x, encoding)` for each pair of an input's type and a result's.
void for_each_signedness(const auto& check, Rounding rounding = Rounding::floating) {
  for (const Encoding& input : {kUnsigned, kSigned}) {
    for (const Encoding& result :
         {Encoding{DType::u8, 0.061, 90}, Encoding{DType::i8, 0.052, 11}}) {
      Sketch g(rounding);
      check(g, g.stored(input, {2, 4, 7, 6}), result);
    }
  }
}

TEST_CASE("layers are within a step of their real results") {
  const auto check = [](Sketch& g, ValueId x, const Encoding& result) {
    const auto by_channel = [&](int64_t axis, const Sizes& sizes) {
      return g.stored(DType::i8, {{0.001, 0.002, 0.003, 0.004}, {0, 5, -9, 0}, axis}, sizes);
    };
    const Window window{.strides = {2, 1}, .dilations = {1, 2}, .pads_begin = {1, 2}};
    const Encoding plain{DType::u8, 0.002, 131};
    check_within_a_step(g, Conv{window}, {x, g.stored(plain, {3, 4, 3, 2})}, result);
    check_within_a_step(g, Conv{window, 4}, {x, by_channel(0, {4, 1, 3, 3})}, result);
    check_within_a_step(g, Deconv{window}, {x, g.stored(plain, {4, 2, 3, 2})}, result);
    check_within_a_step(g, Deconv{window, 2}, {x, by_channel(1, {4, 4, 3, 2})}, result);
    check_within_a_step(g, Deconv{window, 4}, {x, by_channel(0, {4, 2, 3, 2})}, result);
    check_within_a_step(g, MatMul{}, {x, by_channel(1, {6, 4})}, result);
    check_within_a_step(g, MatMul{true}, {x, by_channel(0, {4, 6})}, result);
  };
  for_each_signedness(check, Rounding::floating);
  for_each_signedness(check, Rounding::fixed_point);
}

TEST_CASE("elementwise operators are within a step of their real results") {
  for_each_signedness([](Sketch& g, ValueId x, const Encoding& result) {
    for (int kind = 0; kind <= static_cast<int>(Unary::Kind::floor); ++kind) {
      check_within_a_step(g, Unary{static_cast<Unary::Kind>(kind), 0.2, 0.5}, {x}, result);
    }
    check_within_a_step(g, Clamp{-1, 2}, {x}, result);
    check_within_a_step(g, Quantize{}, {x}, result);
    check_within_a_step(g, Quantize{}, {x}, {DType::i16, 0.001, 300});
    using enum Binary::Kind;
    for (const Binary::Kind kind : {add, subtract, multiply, prelu}) {
      check_within_a_step(g, Binary{kind}, {x, g.stored(kSigned, {4, 1, 6})}, result);
      check_within_a_step(g, Binary{kind}, {g.stored({DType::u8, 0.002, 200}, g.sizes(x)), x},
                          result);
    }
  });
}

TEST_CASE("a sum keeps its finer operand, however coarse the other's scale is") {
  for (const float ratio : {300.0F, 3e3F, 4e4F, 1e9F}) {
    Sketch g;
    const ValueId mask = g.stored({DType::u8, kSigned.scale * ratio, 255}, {2, 1}, {255, 0});
    check_within_a_step(g, Binary{}, {g.stored(kSigned, {2, 200}), mask}, kSigned);
  }
}

TEST_CASE("pools, reductions, resizes and softmax are within a step of their real results") {
  for_each_signedness([](Sketch& g, ValueId x, const Encoding& result) {
    const Encoding same = encoding_of(g.value(x).type).value();
    Pool pool{
        .kernel = {3, 2}, .window = {.strides = {2, 2}, .pads_begin = {1, 1}}, .ceil_mode = true};
    check_within_a_step(g, pool, {x}, same);
    pool.kind = Pool::Kind::average;
    check_within_a_step(g, pool, {x}, result);
    pool.count_padding = true;
    check_within_a_step(g, pool, {x}, result);

    check_within_a_step(g, Reduce{Reduce::Kind::mean, {2, 3}}, {x}, result);
    check_within_a_step(g, Reduce{Reduce::Kind::sum, {1}}, {x}, result);
    check_within_a_step(g, Reduce{Reduce::Kind::max, {0}}, {x}, same);

    for (const Sizes& sizes : {Sizes{2, 4, 17, 11}, Sizes{2, 3, 7, 13}, Sizes{2, 4, 7, 4}}) {
      const std::vector<ValueId> inputs = {x, kAbsent, g.fixed(list(sizes))};
      check_within_a_step(g, Resize{}, inputs, same);
      check_within_a_step(g, Resize{Resize::Mode::linear}, inputs, result);
    }

    check_within_a_step(g, Softmax{1}, {x}, {DType::i8, 1.0F / 256, -128});
    check_within_a_step(g, Softmax{}, {g.stored(same, {1, 5000})}, {DType::u8, 1e-5, 0});
  });
}

TEST_CASE("an activation's bounds come from the result's encoding") {
  Sketch g;
  const ValueId x = g.stored({DType::i8, 1, 20}, {2}, {17, 29});
  CHECK(elements_of(g, g.node(Clamp{0, 6}, {x}, {DType::u8, 0.5, 10})) == Floats{10, 22});
}

TEST_CASE("within one encoding, an activation is an integer clamp") {
  Sizes all(256);
  std::iota(all.begin(), all.end(), -128);
  const auto check = [&](const Op& op, const Encoding& encoding, int64_t low, int64_t high) {
    Sketch g;
    Floats expected;
    for (const int64_t x : all) expected.push_back(static_cast<float>(std::clamp(x, low, high)));
    CHECK(elements_of(g, g.node(op, {g.stored(encoding, {256}, all)})) == expected);
  };
  check(Unary{}, kSigned, -17, 127);
  check(Clamp{}, kSigned, -128, 127);
  check(Clamp{0, 6}, {DType::i8, 0.047, -100}, -100, 28);
  check(Clamp{-1, 1}, {DType::i8, 2, 5}, 4, 6);  // A bound's tie goes away from zero.
  check(Clamp{3, 1}, {DType::i8}, 1, 1);
}

TEST_CASE("quantising rounds ties to even, saturates, and takes a NaN for zero") {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  Sketch g;
  const ValueId x = g.fixed(floats({7}, {0.25, 0.75, -0.75, 1e30, -kInfinity, NAN, 3}));
  const ValueId y = g.node(Quantize{}, {x}, {DType::u8, 0.5, 11});
  CHECK(elements_of(g, y) == Floats{11, 13, 9, 255, 0, 11, 17});
  CHECK(elements_of(g, g.node(Dequantize{DType::f16}, {y})) == Floats{0, 1, -1, 122, -5.5, 0, 3});
}

TEST_CASE("dequantising per channel, from 32 bits") {
  Sketch g;
  const ValueId x = g.add_constant("x", Constant::of<int32_t>({2, 2}, {100000, 4, -2, 0}),
                                   Quantization{{0.5, 2}, {0, 1}, -1});
  CHECK(elements_of(g, g.node(Dequantize{}, {x})) == Floats{50000, 6, -1, -2});
}

TEST_CASE("what is padded or inserted is a real zero") {
  Sketch g;
  const ValueId x = g.stored(kSigned, {1, 1, 2}, {1, 2});
  CHECK(elements_of(g, g.node(Pad{}, {x, g.fixed(list({0, 0, 1, 0, 0, 0}))})) == Floats{-17, 1, 2});
  const InsertZeros insert{{.strides = {3}, .pads_begin = {1}, .pads_end = {2}}};
  CHECK(elements_of(g, g.node(insert, {x})) == Floats{-17, 1, -17, -17, 2, -17, -17});
  CHECK(elements_of(g, g.node(insert, {g.fixed(floats({1, 1, 2}, {1, 2}))})) ==
        Floats{0, 1, 0, 0, 2, 0, 0});
}

}  // namespace
}  // namespace inlay::testing
