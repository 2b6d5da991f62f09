// Quantised Conv, Deconv and MatMul, and the output stage. These results are exact.

#include <doctest/doctest.h>

#include <cstdint>
#include <limits>
#include <vector>

#include "ops/quantization.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;
using ops::Multiplier;
using enum Requantize::Kind;

constexpr Encoding kSigned{DType::i8};
constexpr Encoding kUnsigned{DType::u8};
constexpr int32_t kLargest = std::numeric_limits<int32_t>::max();
constexpr int32_t kLowest = std::numeric_limits<int32_t>::min();

ValueId sums(Sketch& g, const Sizes& sizes, const std::vector<int32_t>& elements) {
  return g.fixed(Constant::of(sizes, elements));
}

Sizes parts_of(const Multiplier& multiplier) { return {multiplier.mantissa, multiplier.exponent}; }

TEST_CASE("the two rounding rules, in every layer and in the output stage alone") {
  struct Case {
    int32_t sum;
    float multiplier;
    float fixed_point;
    float floating;
  };
  const std::vector<Case> cases = {{5, 0.25, 2, 1},    {2, 0.25, 1, 0},       {-2, 0.25, -1, 0},
                                   {-6, 0.25, -2, -2}, {3, 1.5, 5, 4},        {6, 4, 24, 24},
                                   {127, 1e-12, 0, 0}, {-1, 1e20, -128, -128}};
  for (const Case& c : cases) {
    for (const Rounding rounding : {Rounding::fixed_point, Rounding::floating}) {
      INFO(c.sum, " times ", c.multiplier);
      const Floats expected = {rounding == Rounding::floating ? c.floating : c.fixed_point};
      Sketch g(rounding);
      const ValueId x = g.stored(kSigned, {1, 1, 1}, {c.sum});
      const ValueId weights = g.stored({DType::i8, c.multiplier}, {1, 1, 1}, {1});
      for (const Op& op : {Op(Conv{}), Op(Deconv{}), Op(MatMul{})}) {
        CHECK(elements_of(g, g.node(op, {x, weights}, kSigned)) == expected);
      }
      const ValueId plain = g.node(Conv{}, {x, weights});
      const auto [mantissa, exponent] = Multiplier::of(c.multiplier);
      const ValueId staged =
          rounding == Rounding::floating
              ? g.node(Requantize{floating}, {plain, kAbsent, g.number(c.multiplier)}, kSigned)
              : g.node(Requantize{},
                       {plain, kAbsent, sums(g, {}, {mantissa}), sums(g, {}, {exponent})}, kSigned);
      CHECK(elements_of(g, staged) == expected);
    }
  }
}

TEST_CASE("a fixed-point multiplier at the ends of its range") {
  CHECK(parts_of(Multiplier::of(0.75)) == Sizes{3 << 29, 0});
  CHECK(parts_of(Multiplier::of(1 - 1e-12)) == Sizes{1 << 30, 1});
  CHECK(parts_of(Multiplier::of(0x1p-32)) == Sizes{1 << 30, -31});
  CHECK(parts_of(Multiplier::of(0x1p-33)) == Sizes{0, 0});
  CHECK(parts_of(Multiplier::of(1e20)) == Sizes{kLargest, 30});
  CHECK(Multiplier::of(0x1p-31).apply(kLowest) == -1);
  CHECK(Multiplier::of(0x1p-33).apply(kLargest) == 0);
  CHECK(Multiplier::of(3).apply(kLargest) == 3 * (int64_t{1} << 29) - 1);  // The shift saturates.
}

TEST_CASE("the scales are multiplied in the precision that TFLite uses") {
  const auto mantissa = [](const Op& op, DType dtype) {
    Sketch g(Rounding::fixed_point);
    g.node(op, {g.stored({dtype, 0.1}, {1, 1, 1}), g.stored({dtype, 0.3}, {1, 1, 1})},
           {dtype, 0.7});
    return ops::output_stage(g, g.nodes()[0]).value().multipliers.at(0).mantissa;
  };
  CHECK(mantissa(Conv{}, DType::i8) == 1472560321);
  CHECK(mantissa(Conv{}, DType::u8) == 1472560299);
  CHECK(mantissa(MatMul{}, DType::i8) == mantissa(Conv{}, DType::i8));
}

TEST_CASE("the integer scale") {
  Sketch g;
  const auto scaled = [&](Requantize op, int32_t sum, int32_t multiplier, int32_t shift) {
    op.kind = integer;
    const std::vector<ValueId> inputs = {sums(g, {1}, {sum}), sums(g, {}, {5}),
                                         sums(g, {}, {multiplier}), sums(g, {}, {shift})};
    return elements_of(g, g.node(op, inputs, {DType::i8, 1, 9})).at(0);
  };
  CHECK(scaled({.offset = 2}, 100, 3, 2) == 80);
  CHECK(scaled({.offset = 2, .high = 77}, 100, 3, 2) == 77);
  CHECK(scaled({}, -6, 1, 4) == -1);
  CHECK(scaled({}, 100 << 20, 1 << 30, 50) == 100);  // The product needs 64 bits.
}

TEST_CASE("an output stage per channel, to 16 bits") {
  Sketch g;
  const std::vector<ValueId> inputs = {sums(g, {3, 2}, {1000, 1000, -70000, 9000, 70000, -9}),
                                       sums(g, {2}, {10, -10}), sums(g, {}, {1 << 30}),
                                       sums(g, {2}, {0, 2})};
  CHECK(elements_of(g, g.node(Requantize{}, inputs, {DType::i16})) ==
        Floats{505, 1980, -32768, 17980, 32767, -38});
  CHECK(elements_of(g, g.node(Requantize{.low = 0, .high = 2000}, inputs, {DType::i16, 1, 100})) ==
        Floats{605, 2000, 0, 2000, 2000, 62});
}

TEST_CASE("cases that other engines got wrong") {
  for (const Rounding rounding : {Rounding::fixed_point, Rounding::floating}) {
    Sketch g(rounding);
    const auto result = [&](const Op& op, ValueId x, ValueId weights, const Encoding& encoding) {
      return elements_of(g, g.node(op, {x, weights}, encoding));
    };
    // The sum of a pair of products is above 16 bits.
    CHECK(result(Conv{}, g.stored(kUnsigned, {1, 2, 1, 1}, {255, 255}),
                 g.stored(kSigned, {1, 2, 1, 1}, {127, 127}), {DType::u8, 512}) == Floats{127});

    // Padding holds the zero point, for a 1x1 kernel too.
    const Encoding middle{DType::u8, 1, 128};
    const Conv padded{{.pads_begin = {1, 1}, .pads_end = {1, 1}}};
    const ValueId pixel = g.stored(middle, {1, 1, 1, 1}, {130});
    CHECK(result(padded, pixel, g.stored(middle, {1, 1, 3, 3}, Sizes(9, 129)), middle) ==
          Floats{130});
    CHECK(result(padded, pixel, g.stored(middle, {1, 1, 1, 1}, {129}), middle) ==
          Floats{128, 128, 128, 128, 130, 128, 128, 128, 128});

    // Overlaps are rounded once: each 3 / 8 alone would give 0.
    const ValueId ones = g.stored(kSigned, {1, 1, 2}, {1, 1});
    const ValueId threes = g.stored(kSigned, {1, 1, 2}, {3, 3});
    CHECK(result(Deconv{}, ones, threes, {DType::i8, 8}).at(1) == 1);

    // A deconvolution takes its scale from its own encoding, and layers may share their weights.
    CHECK(result(Deconv{{.strides = {2}}}, ones, threes, {DType::u8, 0.5, 10}) == Floats(4, 16));
    CHECK(result(Conv{}, ones, threes, {DType::u8, 2, 10}) == Floats{13});
  }
}

TEST_CASE("zero insertion, then a convolution with the flipped kernel, is a deconvolution") {
  Sketch g(Rounding::fixed_point);
  const Encoding result{DType::u8, 0.3, 120};
  const ValueId x = g.stored({DType::u8, 0.1, 100}, {2, 3, 4, 2});
  const ValueId weights = g.stored(DType::i8, {{0.01, 0.02, 0.03}, {0, 1, -2}, 1}, {2, 3, 3, 2});
  const ValueId bias = sums(g, {3}, {100, -2000, 7});

  // An inner border of 1 at the top and at the right.
  const Deconv deconv{
      {.strides = {2, 3}, .pads_begin = {-1, 0}, .pads_end = {0, -1}, .layout = Layout::nhwc}};
  const InsertZeros insert{
      {.strides = {2, 3}, .pads_begin = {3, 1}, .pads_end = {2, 2}, .layout = Layout::nhwc}};
  const ValueId backwards = g.fixed(list({-1, -1}));
  const ValueId flipped =
      g.node(Slice{}, {g.node(Transpose{{1, 0, 2, 3}}, {weights}), backwards,
                       g.fixed(list({-9, -9})), g.fixed(list({2, 3})), backwards});
  const ValueId direct = g.node(deconv, {x, weights, bias}, result);
  const ValueId spelled =
      g.node(Conv{{.layout = Layout::nhwc}}, {g.node(insert, {x}), flipped, bias}, result);
  CHECK(g.sizes(direct) == Sizes{2, 8, 12, 3});
  CHECK(g.sizes(spelled) == g.sizes(direct));
  CHECK(elements_of(g, spelled) == elements_of(g, direct));
}

}  // namespace
}  // namespace inlay::testing
