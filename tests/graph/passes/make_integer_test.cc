// Float nodes between a Dequantize and a Quantize become integer, and give what they gave before.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "graph/passes/passes.h"
#include "graph/passes/quantized_forms.h"
#include "ops/reference/reference.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;

// Their scales are in no simple ratio, so results seldom fall on a tie.
constexpr Encoding kIn{DType::u8, 0.0631F, 120};
constexpr Encoding kOut{DType::i8, 0.1173F, -7};
constexpr Encoding kPositive{DType::u8, 0.0217F, 0};

class Network : public Sketch {
 public:
  // `x`, quantised and dequantised again.
  ValueId rounded(ValueId x, const Encoding& encoding) {
    const Node quantize{.name = "round", .op = Quantize{}, .inputs = {x}, .encoding = encoding};
    return node(Dequantize{}, {add_node(quantize)});
  }

  ValueId image() { return rounded(input({1, 2, 4, 4}), kIn); }

  // Dequantised bytes, with a scale for each index of `axis`.
  ValueId weights(const Sizes& sizes, int64_t axis) {
    std::vector<int8_t> bytes(element_count(sizes));
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<int8_t>(i * 89);
    Quantization quantization{.axis = axis};
    for (int32_t i = 0; i < sizes[axis]; ++i) {
      quantization.scales.push_back(0.003F + 0.001F * static_cast<float>(i));
      quantization.zero_points.push_back(i);
    }
    return node(Dequantize{}, {add_constant("w", Constant::of(sizes, bytes), quantization)});
  }

  ValueId conv(ValueId x) { return node(Conv{}, {x, weights({3, 2, 2, 2}, 0), random({3})}); }

  ValueId batch_norm(ValueId x, const Floats& factors) {
    return node(BatchNorm{},
                {x, fixed(floats({3}, factors)), random({3}), random({3}), random({3}, 1, 2)});
  }

  void finish(ValueId y, const Encoding& encoding = kOut) { output(rounded(y, encoding)); }
};

// As a model is loaded.
Graph imported(const Graph& graph) {
  return fold_constants(make_integer(graph, ops::reference::evaluate), ops::reference::evaluate);
}

// Checks the operators after the pass, and that few results move, and none by more than a step.
void check_becomes(const Graph& before, const std::string& operators, float step = kOut.scale) {
  const Graph after = imported(before);
  CHECK(operators_of(after) == operators);
  std::mt19937 engine(3);  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  std::vector<Constant> inputs;
  for (const ValueId id : before.inputs())
    inputs.push_back(random_floats(before.sizes(id), engine, -8, 8));
  const std::vector<Constant> expected = run(before, inputs);
  const std::vector<Constant> actual = run(after, inputs);
  for (size_t i = 0; i < expected.size(); ++i) {
    REQUIRE(actual[i].sizes() == expected[i].sizes());
    int64_t moved = 0;
    for (int64_t j = 0; j < expected[i].count(); ++j) {
      const float steps = std::abs(actual[i].at<float>(j) - expected[i].at<float>(j)) / step;
      CHECK(steps < 1.01);
      if (steps > 0.01) ++moved;
    }
    CHECK(moved <= 1 + expected[i].count() / 20);
  }
}

std::vector<std::string> reasons_of(const Graph& graph) {
  std::vector<std::string> reasons = float_reasons(imported(graph));
  std::erase(reasons, "");
  return reasons;
}

TEST_CASE("a convolution takes its float bias and its relu along") {
  Network net;
  const ValueId y = net.relu(net.conv(net.image()));
  SUBCASE("the relu stays where the encoding has negative numbers") {
    net.finish(y);
    check_becomes(net, "quantize conv relu dequantize");
  }
  SUBCASE("and goes where it has none") {
    net.finish(y, kPositive);
    check_becomes(net, "quantize conv dequantize", kPositive.scale);
  }
  CHECK(reasons_of(net).empty());
}

TEST_CASE("a result is rounded where it is computed, before it is clamped, pooled and reshaped") {
  Network net;
  const ValueId clamped = net.node(Clamp{-1, 2}, {net.conv(net.image())});
  net.finish(net.node(Flatten{}, {net.node(Pool{.kernel = {2, 2}}, {clamped})}));
  check_becomes(net, "quantize conv clamp max_pool flatten dequantize");
}

TEST_CASE("a product takes in a transpose of its weights, and the bias after it") {
  Network net;
  const ValueId weights = net.node(Transpose{{1, 0}}, {net.weights({5, 32}, 0)});
  const ValueId product = net.node(MatMul{}, {net.node(Flatten{}, {net.image()}), weights});
  net.finish(net.add(product, net.random({5})));
  check_becomes(net, "quantize flatten matmul dequantize");
}

TEST_CASE("a grouped deconvolution's scales may run along either axis") {
  for (const int64_t axis : {0, 1}) {
    Network net;
    const ValueId weights = net.weights({2, 3, 2, 2}, axis);
    net.finish(net.node(Deconv{.groups = 2}, {net.image(), weights, net.random({6})}));
    check_becomes(net, "quantize deconv dequantize");
  }
}

TEST_CASE("a batch norm goes into the weights' scales, unless it would make one negative") {
  Network net;
  SUBCASE("positive") {
    net.finish(net.batch_norm(net.conv(net.image()), {0.5, 1, 2}));
    check_becomes(net, "quantize conv dequantize");
  }
  SUBCASE("negative") {
    net.finish(net.batch_norm(net.conv(net.image()), {0.5, -1, 2}));
    check_becomes(net, "quantize conv cast multiply multiply add quantize dequantize");
  }
}

TEST_CASE("a bias that fills an i32 gives up the room that the products need") {
  constexpr float kBias = 5;
  const float weight_scale = kBias / 0x1p31F / kIn.scale;
  Network net;
  const ValueId bytes =
      net.add_constant("w", Constant::of<int8_t>({2, 2, 1, 1}, {127, -128, 90, 3}),
                       Quantization{{weight_scale}, {0}});
  const ValueId bias = net.fixed(floats({2}, {kBias, -kBias}));
  net.finish(net.node(Conv{}, {net.image(), net.node(Dequantize{}, {bytes}), bias}));
  check_becomes(net, "quantize conv dequantize");
}

TEST_CASE("a layer still sums integers when its ending has to be in float") {
  Network net;
  SUBCASE("its result is an output") {
    net.output(net.conv(net.image()));
    check_becomes(net, "quantize conv cast multiply add");
  }
  SUBCASE("its bias is too large for an i32") {
    const ValueId bias = net.fixed(floats({3}, {0, 1e9, -1e9}));
    net.finish(net.node(Conv{}, {net.image(), net.weights({3, 2, 2, 2}, 0), bias}));
    check_becomes(net, "quantize conv cast multiply add quantize dequantize");
  }
  SUBCASE("its users want two encodings") {
    const ValueId y = net.conv(net.image());
    net.finish(y, kIn);
    net.finish(y, kOut);
    check_becomes(net, "quantize conv cast multiply add quantize dequantize quantize dequantize");
  }
  CHECK(reasons_of(net).at(0).starts_with("it ends an integer layer"));
}

TEST_CASE("arithmetic of one operand becomes integer") {
  for (const Op& op : std::vector<Op>{Unary{Unary::Kind::tanh}, Softmax{1}, Reduce{.axes = {2}},
                                      Pool{.kind = Pool::Kind::average, .kernel = {3, 3}}}) {
    Network net;
    net.finish(net.node(op, {net.image()}));
    check_becomes(net, "quantize " + std::string(name_of(op)) + " dequantize");
  }
}

TEST_CASE("arithmetic of two operands becomes integer, and one of them may have a float user too") {
  using enum Binary::Kind;
  for (const Binary::Kind kind : {add, subtract, multiply, prelu}) {
    Network net;
    const ValueId x = net.image();
    net.finish(net.node(Binary{kind}, {x, net.rounded(net.random({2, 1, 1}), kOut)}));
    net.output(x);
    check_becomes(net, "quantize dequantize " + std::string(name_of(Binary{kind})) + " dequantize");
  }
}

TEST_CASE("what is joined is brought to the result's encoding") {
  Network net;
  const ValueId x = net.image();
  SUBCASE("concat") {
    net.finish(net.node(Concat{}, {x, net.node(Unary{Unary::Kind::tanh}, {x})}));
    check_becomes(net, "quantize tanh quantize concat dequantize");
  }
  SUBCASE("a pad's value, which its operand's encoding cannot hold") {
    net.finish(net.node(Pad{}, {x, net.fixed(list({0, 0, 1, 1, 0, 0, 1, 1})), net.number(12)}));
    check_becomes(net, "quantize quantize pad dequantize");
  }
}

TEST_CASE("a Quantize of a Dequantize vanishes, or goes from bytes to bytes") {
  Network net;
  net.finish(net.rounded(net.image(), kIn));
  check_becomes(net, "quantize quantize dequantize");
}

TEST_CASE("each node that stays in float has its reason") {
  Network net;
  const ValueId x = net.image();
  net.finish(net.divide(x, x));
  net.finish(net.node(Conv{}, {x, net.random({3, 2, 1, 1})}));
  net.finish(net.node(Conv{}, {x, net.weights({3, 2, 1, 1}, 1)}));
  net.finish(net.add(net.number(1), x));
  net.output(net.relu(net.node(Softmax{}, {x})));
  const std::string weights =
      "its weights are not quantised to 8 bits, per tensor or per output channel";
  CHECK(reasons_of(net) == std::vector<std::string>{"divide has no quantised form", weights,
                                                    weights, "one of its operands is f32",
                                                    "its result is used in float",
                                                    "its input is f32"});
}

TEST_CASE("a float model has no reasons to give") {
  Network net;
  net.output(net.relu(net.input({4})));
  CHECK(reasons_of(net).empty());
}

}  // namespace
}  // namespace inlay::testing
