// What each imported operator computes, in each of its spellings.

#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "tests/frontends/evaluation.h"
#include "tests/frontends/onnx_builder.h"
#include "tests/support/errors.h"

namespace inlay::testing::onnx_format {
namespace {

const Message kNone;  // An input that is left out.

// A model of one node, whose inputs are all initializers.
graph::Graph single(const std::string& op, int64_t opset, const std::vector<Message>& inputs,
                    const Message& attributes = {}, const Names& outputs = {"y"}) {
  OnnxModel model(opset);
  Names names;
  for (const Message& input : inputs) {
    names.push_back(input == kNone ? "" : "x" + std::to_string(names.size()));
    if (input != kNone) model.initializer(names.back(), input);
  }
  model.node(op, names, outputs, attributes);
  for (const std::string& output : outputs) model.output(output);
  return model.read();
}

void check(const graph::Graph& graph, const Sizes& sizes, const Floats& expected,
           size_t output = 0) {
  INFO("at ", graph.nodes().empty() ? "a constant" : graph.nodes().back().name);
  const graph::Constant result = evaluate(graph, output);
  REQUIRE(to_string(result.sizes()) == to_string(sizes));
  REQUIRE(result.count() == std::ssize(expected));
  for (int64_t i = 0; i < result.count(); ++i) {
    CHECK(result.at<float>(i) == doctest::Approx(expected[i]).epsilon(1e-4));
  }
}

// One channel of a 1-D signal.
Message row(const Floats& elements) { return floats({1, 1, std::ssize(elements)}, elements); }

void check_row(const graph::Graph& graph, const Floats& expected) {
  check(graph, {1, 1, std::ssize(expected)}, expected);
}

Message scalar(float number) { return floats({}, {number}); }

Message matrix() { return floats({2, 3}, {1, 2, 3, 4, 5, 6}); }

TEST_CASE("Conv follows every padding rule") {
  const auto conv = [](const Message& attributes) {
    return single("Conv", 11, {row({1, 2, 3, 4}), row({1, 10})}, attributes);
  };
  check_row(conv({}), {21, 32, 43});
  check_row(conv(integers("kernel_shape", {2}) + word("auto_pad", "VALID")), {21, 32, 43});
  check_row(conv(integers("pads", {2, 1})), {0, 10, 21, 32, 43, 4});
  check_row(conv(word("auto_pad", "SAME_UPPER") + integers("pads", {0, 0})), {21, 32, 43, 4});
  check_row(conv(word("auto_pad", "SAME_LOWER")), {10, 21, 32, 43});
  check_row(conv(integers("strides", {2})), {21, 43});
  check_row(conv(integers("dilations", {2})), {31, 42});
  check_error(ErrorCode::invalid, {"Conv_0", "'kernel_shape' is 3", "1x1x2"},
              [&] { conv(integers("kernel_shape", {3})); });
  check_error(ErrorCode::invalid, {"both"},
              [&] { conv(word("auto_pad", "VALID") + integers("pads", {1, 1})); });
}

TEST_CASE("Conv has groups, a bias, and pads in ONNX's order") {
  check(single("Conv", 17,
               {floats({1, 2, 1, 1}, {1, 2}), floats({2, 1, 1, 1}, {10, 100}), floats({2}, {3, 4})},
               integer("group", 2) + integers("pads", {1, 0, 0, 1})),
        {1, 2, 2, 2}, {3, 3, 13, 3, 4, 4, 204, 4});
}

TEST_CASE("ConvTranspose follows every padding rule") {
  const auto deconv = [](const Message& attributes) {
    return single("ConvTranspose", 11, {row({1, 2}), row({1, 10, 100})},
                  integers("strides", {2}) + attributes);
  };
  check_row(deconv({}), {1, 10, 102, 20, 200});
  check_row(deconv(integers("pads", {1, 1}) + integers("output_padding", {1})), {10, 102, 20, 200});
  check_row(deconv(word("auto_pad", "SAME_UPPER")), {1, 10, 102, 20});
  check_row(deconv(word("auto_pad", "SAME_LOWER")), {10, 102, 20, 200});
  check_row(deconv(integers("output_shape", {4}) + integers("pads", {0, 2})), {10, 102, 20, 200});
  check_row(deconv(integers("output_shape", {1, 1, 4})), {10, 102, 20, 200});
  check_row(deconv(integers("output_shape", {6})), {1, 10, 102, 20, 200, 0});
  check_row(deconv(integers("dilations", {3})), {1, 0, 2, 10, 0, 20, 100, 0, 200});
  check(single("ConvTranspose", 11,
               {floats({1, 2, 1, 1}, {1, 2}), floats({2, 1, 1, 2}, {1, 2, 3, 4}),
                floats({2}, {10, 20})},
               integer("group", 2)),
        {1, 2, 1, 2}, {11, 12, 26, 28});
}

TEST_CASE("pools") {
  const Message x = row({1, 2, 3, 4, 5});
  const Message pairs = integers("kernel_shape", {2}) + integers("strides", {2});
  const Message padded = pairs + integers("pads", {1, 1});
  check_row(single("MaxPool", 12, {x}, padded + integer("ceil_mode", 1)), {1, 3, 5});
  check_row(single("AveragePool", 11, {x}, pairs + integer("ceil_mode", 1)), {1.5, 3.5, 5});
  check_row(single("AveragePool", 9, {x}, padded), {1, 2.5, 4.5});
  check_row(single("AveragePool", 9, {x}, padded + integer("count_include_pad", 1)),
            {.5, 2.5, 4.5});
  check_row(single("GlobalAveragePool", 9, {x}), {3});
  check_row(single("GlobalMaxPool", 9, {x}), {5});
}

TEST_CASE("Gemm scales, transposes and broadcasts") {
  const Message b = floats({3, 1}, {1, 10, 100});
  check(single("Gemm", 13, {matrix(), b}), {2, 1}, {321, 654});
  check(single("Gemm", 9, {matrix(), matrix(), floats({2}, {1, 2})}, integer("transB", 1)), {2, 2},
        {15, 34, 33, 79});
  check(single("Gemm", 13, {b, b, scalar(4)},
               integer("transA", 1) + real("alpha", 2) + real("beta", 0.5)),
        {1, 1}, {20204});
  check(single("Gemm", 13, {matrix(), b, scalar(NAN)}, real("beta", 0)), {2, 1}, {321, 654});
  check(single("Gemm", 29, {floats({3}, {1, 2, 3}), b, scalar(1)}), {1}, {322});
  check(single("Gemm", 29, {floats({1, 3, 1}, {1, 2, 3}), b}, integer("transA", 1)), {1, 1, 1},
        {321});

  const graph::Graph graph = single("Gemm", 13, {matrix(), b, scalar(1)}, named("dense"));
  CHECK(graph.nodes().front().name == "dense");
  CHECK(graph.value(graph.nodes().back().output).name == "y");
}

TEST_CASE("MatMul takes vectors") {
  const Message three = floats({3}, {1, 10, 100});
  check(single("MatMul", 13, {matrix(), three}), {2}, {321, 654});
  check(single("MatMul", 13, {floats({2}, {1, 10}), matrix()}), {3}, {41, 52, 63});
  check(single("MatMul", 13, {three, three}), {}, {10101});
}

TEST_CASE("BatchNormalization") {
  const auto one = [](float number) { return floats({1}, {number}); };
  check_row(single("BatchNormalization", 15, {row({1, 5}), one(3), one(10), one(1), one(3)},
                   real("epsilon", 1) + real("momentum", 0.9F) + integer("training_mode", 0)),
            {10, 16});
}

TEST_CASE("reductions take their axes as the opset says") {
  const Message dropped = integer("keepdims", 0);
  check(single("ReduceMean", 17, {matrix()}, integers("axes", {-1})), {2, 1}, {2, 5});
  check(single("ReduceMean", 18, {matrix(), list({0})}, dropped), {3}, {2.5, 3.5, 4.5});
  check(single("ReduceSum", 13, {matrix(), list({1})}, dropped), {2}, {6, 15});
  check(single("ReduceMax", 11, {matrix()}, dropped), {}, {6});
  check(single("ReduceSum", 13, {row({1, 2})}, integer("noop_with_empty_axes", 1)), {1, 1, 2},
        {1, 2});
}

TEST_CASE("Softmax covers the trailing axes too, before opset 13") {
  const Message x = floats({1, 2, 2}, {0, 0, 0, std::log(5.F)});
  check(single("Softmax", 11, {x}), {1, 2, 2}, {.125, .125, .125, .625});
  check(single("Softmax", 13, {x}, integer("axis", 1)), {1, 2, 2}, {.5, 1 / 6.F, .5, 5 / 6.F});
  check(single("Softmax", 13, {x}), {1, 2, 2}, {.5, .5, 1 / 6.F, 5 / 6.F});
}

TEST_CASE("elementwise operators, and their defaults") {
  const Message x = row({-1.5, 4});
  check_row(single("Relu", 14, {x}), {0, 4});
  check_row(single("LeakyRelu", 16, {x}), {-0.015, 4});
  check_row(single("LeakyRelu", 16, {x}, real("alpha", 2)), {-3, 4});
  check_row(single("PRelu", 16, {x, scalar(3)}), {-4.5, 4});
  check_row(single("Sigmoid", 13, {x}), {0.182426, 0.982014});
  check_row(single("Swish", 24, {x}), {-0.273638, 3.928055});
  check_row(single("HardSigmoid", 9, {x}), {0.2, 1});
  check_row(single("HardSigmoid", 9, {x}, real("alpha", 0.1) + real("beta", 0.2)), {0.05, 0.6});
  check_row(single("HardSwish", 14, {x}), {-0.375, 4});
  check_row(single("Tanh", 13, {x}), {-0.905148, 0.999329});
  check_row(single("Floor", 13, {x}), {-2, 4});
  check_row(single("Sqrt", 13, {row({9})}), {3});
  check_row(single("Add", 14, {x, scalar(2)}), {0.5, 6});
  check_row(single("Sub", 14, {scalar(2), x}), {3.5, -2});
  check_row(single("Mul", 14, {x, x}), {2.25, 16});
  check_row(single("Div", 14, {x, scalar(2)}), {-0.75, 2});
  check_row(single("Identity", 16, {x}), {-1.5, 4});
  check_row(single("Dropout", 10, {x}, real("ratio", 0.5)), {-1.5, 4});
  check_row(single("Dropout", 13, {x, scalar(0.5), tensor(kBool, {}, field(5, 0))}), {-1.5, 4});
  check(single("Cast", 19, {list({-3})}, integer("to", kFloat) + integer("saturate", 1)), {1},
        {-3});
}

TEST_CASE("Clip takes its bounds as the opset says") {
  const Message x = row({-3, 9});
  check_row(single("Clip", 9, {x}, real("min", 0) + real("max", 6)), {0, 6});
  check_row(single("Clip", 13, {x, scalar(0)}), {0, 9});
  check_row(single("Clip", 13, {x, kNone, scalar(6)}), {-3, 6});
  check_row(single("Clip", 13, {x, scalar(2), scalar(1)}), {1, 1});
}

TEST_CASE("Resize and Upsample") {
  const Message x = row({0, 1, 2});
  const Message linear = word("mode", "linear");
  const Message twice = floats({3}, {1, 1, 2});
  const Message empty = floats({0}, {});
  check_row(single("Upsample", 9, {x, twice}), {0, 0, 1, 1, 2, 2});
  check_row(single("Resize", 10, {x, twice}, linear), {0, 0.5, 1, 1.5, 2, 2});
  check_row(single("Resize", 11, {x, empty, empty, list({1, 1, 4})}, linear), {0, .625, 1.375, 2});
  check_row(single("Resize", 13, {x, kNone, floats({3}, {1, 1, 1.5})}, linear),
            {0, 0.5, 1.16667, 1.83333});
  check_row(
      single("Resize", 13, {x, kNone, twice},
             word("coordinate_transformation_mode", "asymmetric") + word("nearest_mode", "ceil")),
      {0, 1, 1, 2, 2, 2});
  check_row(single("Resize", 18, {x, kNone, floats({1}, {2})}, integers("axes", {-1})),
            {0, 0, 1, 1, 2, 2});
  check_row(single("Resize", 18, {x, kNone, kNone, list({5})},
                   linear + integers("axes", {2}) +
                       word("coordinate_transformation_mode", "align_corners")),
            {0, 0.5, 1, 1.5, 2});
}

TEST_CASE("Pad") {
  const Message x = row({1, 2, 3});
  const Sizes pads = {0, 0, 2, 0, 0, 1};
  check_row(single("Pad", 10, {x}, integers("pads", pads) + real("value", 7)), {7, 7, 1, 2, 3, 7});
  check_row(single("Pad", 11, {x, list(pads)}, word("mode", "reflect")), {3, 2, 1, 2, 3, 2});
  check_row(single("Pad", 13, {x, list(pads)}, word("mode", "edge")), {1, 1, 1, 2, 3, 3});
  check_row(single("Pad", 18, {x, list({1, 2}), scalar(9), list({-1})}), {9, 1, 2, 3, 9, 9});
}

TEST_CASE("reshaping") {
  const Floats in_order = {1, 2, 3, 4, 5, 6};
  check(single("Reshape", 14, {matrix(), list({0, -1, 1})}), {2, 3, 1}, in_order);
  check(single("Reshape", 14, {floats({2, 0}, {}), list({0, 5})}, integer("allowzero", 1)), {0, 5},
        {});
  check(single("Flatten", 13, {matrix()}, integer("axis", 0)), {1, 6}, in_order);
  check(single("Unsqueeze", 11, {matrix()}, integers("axes", {0, -1})), {1, 2, 3, 1}, in_order);
  check(single("Unsqueeze", 13, {matrix(), list({1})}), {2, 1, 3}, in_order);
  check(single("Squeeze", 11, {row({1, 2})}, integers("axes", {0})), {1, 2}, {1, 2});
  check(single("Squeeze", 13, {row({1, 2})}), {2}, {1, 2});
  check(single("Transpose", 13, {matrix()}), {3, 2}, {1, 4, 2, 5, 3, 6});
  check(single("Transpose", 13, {row({1, 2})}, integers("perm", {0, 2, 1})), {1, 2, 1}, {1, 2});
}

TEST_CASE("selection") {
  check(single("Slice", 9, {matrix()},
               integers("starts", {1}) + integers("ends", {99}) + integers("axes", {1})),
        {2, 2}, {2, 3, 5, 6});
  check(single("Slice", 13, {matrix(), list({1, -1}), list({2, -9}), kNone, list({1, -2})}), {1, 2},
        {6, 4});
  check(single("Gather", 13, {matrix(), list({-1})}, integer("axis", 1)), {2, 1}, {3, 6});
  check_row(single("Concat", 13, {row({1}), row({2, 3})}, integer("axis", -1)), {1, 2, 3});
}

TEST_CASE("Split") {
  const Message columns = integer("axis", 1);
  for (const graph::Graph& graph :
       {single("Split", 11, {matrix()}, columns + integers("split", {2, 1}), {"a", "b"}),
        single("Split", 13, {matrix(), list({2, 1})}, columns, {"a", "b"}),
        single("Split", 18, {matrix()}, columns + integer("num_outputs", 2), {"a", "b"})}) {
    check(graph, {2, 2}, {1, 2, 4, 5}, 0);
    check(graph, {2, 1}, {3, 6}, 1);
  }
  check_error(ErrorCode::invalid, {"adds up to 4", "has 3"},
              [&] { single("Split", 13, {matrix(), list({2, 2})}, columns, {"a", "b"}); });
}

TEST_CASE("Split shares out an axis whose size is not known yet") {
  OnnxModel model(18);
  model.input("x", {"n"}).node("Split", {"x"}, {"a", "b", "c"}, integer("num_outputs", 3));
  model.node("Shape", {"a"}, {"first"}).node("Shape", {"c"}, {"last"});
  const graph::Graph graph = model.output("first").output("last").read();
  CHECK(evaluate(graph, 0, {{"x", {8}}}).integers() == Sizes{3});
  CHECK(evaluate(graph, 1, {{"x", {8}}}).integers() == Sizes{2});
}

TEST_CASE("comparisons, logic and Where") {
  OnnxModel model(17);
  model.initializer("x", row({-1, NAN, 2, 5})).initializer("two", scalar(2));
  model.node("GreaterOrEqual", {"x", "two"}, {"large"}).node("IsNaN", {"x"}, {"odd"});
  model.node("Or", {"large", "odd"}, {"either"}).node("Not", {"either"}, {"small"});
  check_row(model.node("Where", {"small", "x", "two"}, {"y"}).output("y").read(), {-1, 2, 2, 2});
}

TEST_CASE("integers keep all their bits, and their signs") {
  constexpr int64_t kOdd = (int64_t{1} << 60) + 1;
  const auto result = [](const graph::Graph& graph) { return evaluate(graph).integers(); };
  CHECK(result(single("ReduceMax", 13, {list({kOdd - 1, kOdd})})) == Sizes{kOdd});
  CHECK(result(single("ArgMax", 13, {list({kOdd - 1, kOdd})})) == Sizes{1});
  CHECK(result(single("Mod", 13, {list({-7, 7}), list({3, -3})})) == Sizes{2, -2});
  CHECK(result(single("Mod", 13, {list({-7, 7}), list({3, -3})}, integer("fmod", 1))) ==
        Sizes{-1, 1});
  CHECK(result(single("Clip", 13, {list({-5, kOdd}), list({0})})) == Sizes{0, kOdd});
  CHECK(result(single("Pow", 15, {list({-2, 3}), scalar(3)})) == Sizes{-8, 27});
  CHECK(result(single("CumSum", 14, {list({1, 2, 3}), list({0})}, integer("reverse", 1))) ==
        Sizes{6, 5, 3});
}

TEST_CASE("normalisations") {
  const Message exact = real("epsilon", 0);
  const Message gains = floats({2}, {1, 10});
  check_row(single("LayerNormalization", 17, {row({1, 5}), gains, gains}, exact), {0, 20});
  check_row(single("RMSNormalization", 23, {row({1, 7}), gains}, exact), {0.2, 14});
  check(single("GroupNormalization", 21, {floats({1, 2, 1}, {1, 5}), gains, gains},
               exact + integer("num_groups", 1)),
        {1, 2, 1}, {0, 20});
  check_row(single("LogSoftmax", 13, {row({0, 200})}), {-200, 0});
}

TEST_CASE("TopK puts the earlier of two equals first") {
  const graph::Graph graph =
      single("TopK", 11, {row({3, 9, 3, 1, 4}), list({3})}, {}, {"values", "indices"});
  check_row(graph, {9, 4, 3});
  CHECK(evaluate(graph, 1).integers() == Sizes{1, 4, 0});
}

TEST_CASE("indexing") {
  const Message corners = tensor(kInt64, {2, 2}, field(9, raw(Sizes{0, -1, 1, 0})));
  check(single("GatherND", 13, {matrix(), corners}), {2}, {3, 4});
  check(single("GatherElements", 13, {matrix(), corners}, integer("axis", 1)), {2, 2},
        {1, 3, 5, 4});
  check(
      single("ScatterND", 16, {matrix(), corners, floats({2}, {10, 20})}, word("reduction", "add")),
      {2, 3}, {1, 2, 13, 24, 5, 6});
  check_error(ErrorCode::invalid, {"an index is 3, but axis 1 has 3"},
              [] { evaluate(single("GatherND", 13, {matrix(), list({0, 3})})); });
  check(single("Einsum", 12, {matrix(), matrix()}, word("equation", "ij,kj")), {2, 2},
        {14, 32, 32, 77});
}

TEST_CASE("Attention is causal, and gives zeros to a query that may see nothing") {
  const Message zeros = floats({1, 1, 2, 1}, {0, 0});
  const Message values = floats({1, 1, 2, 1}, {2, 4});
  check(single("Attention", 23, {zeros, zeros, values}, integer("is_causal", 1)), {1, 1, 2, 1},
        {2, 3});
  check(single("Attention", 23,
               {zeros, zeros, values, floats({2, 2}, {-INFINITY, -INFINITY, 0, std::log(3.F)})}),
        {1, 1, 2, 1}, {0, 3.5});
}

TEST_CASE("an RNN runs both ways") {
  const Message ones = floats({2, 1, 1}, {1, 1});
  const Message relus = attribute("activations", 8, repeated(9, Names{"Relu", "Relu"}));
  const graph::Graph graph = single("RNN", 14, {floats({3, 1, 1}, {1, 2, 4}), ones, ones},
                                    relus + word("direction", "bidirectional"), {"y", "last"});
  check(graph, {3, 2, 1, 1}, {1, 7, 3, 6, 7, 4});
  check(graph, {2, 1, 1}, {7, 7}, 1);
}

TEST_CASE("constants and shapes") {
  check_row(single("Constant", 9, {}, value(row({1, 2}))), {1, 2});
  check(single("Constant", 13, {}, real("value_float", 2)), {}, {2});
  check(single("Constant", 13, {}, attribute("value_floats", 6, field(7, raw(Floats{4})))), {1},
        {4});
  CHECK(evaluate(single("Constant", 13, {}, integers("value_ints", {4, 5}))).integers() ==
        Sizes{4, 5});
  check(single("ConstantOfShape", 9, {list({1, 2})}), {1, 2}, {0, 0});
  CHECK(evaluate(single("ConstantOfShape", 9, {list({2})}, value(list({7})))).integers() ==
        Sizes{7, 7});
  CHECK(evaluate(single("Shape", 13, {matrix()})).integers() == Sizes{2, 3});
  CHECK(evaluate(single("Shape", 15, {matrix()}, integer("start", -1))).integers() == Sizes{3});
}

}  // namespace
}  // namespace inlay::testing::onnx_format
