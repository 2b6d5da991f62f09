// ONNX's quantised operators, and the integer tensors between them.

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/frontends/evaluation.h"
#include "tests/frontends/onnx_builder.h"
#include "tests/graph/sketch.h"
#include "tests/support/errors.h"

namespace inlay::testing::onnx_format {
namespace {

using graph::Constant;
using U8s = std::vector<uint8_t>;

Message u8s(const Sizes& sizes, const U8s& elements) {
  return tensor(kUint8, sizes, field(9, raw(elements)));
}

Message i8s(const Sizes& sizes, const std::vector<int8_t>& elements) {
  return tensor(kInt8, sizes, field(9, raw(elements)));
}

Message i32s(const std::vector<int32_t>& elements) {
  return tensor(kInt32, {std::ssize(elements)}, field(9, raw(elements)));
}

template <class T>
std::vector<T> elements_of(const Constant& constant) {
  REQUIRE(constant.dtype() == dtype_of<T>);
  std::vector<T> elements(constant.count());
  for (int64_t i = 0; i < constant.count(); ++i) elements[i] = constant.at<T>(i);
  return elements;
}

// A model with some scales and u8 zero points, named after their values.
OnnxModel with_parameters() {
  OnnxModel model(21);
  model.import("com.microsoft", 1);
  model.initializer("half", floats({}, {0.5})).initializer("one", floats({}, {1}));
  model.initializer("two", floats({}, {2}));
  return model.initializer("z0", u8s({}, {0})).initializer("z10", u8s({}, {10}));
}

template <class T, class Input>
std::vector<T> result_of(const graph::Graph& graph, const std::vector<Input>& input,
                         size_t output = 0) {
  return elements_of<T>(run(graph, {Constant::of(graph.sizes(graph.inputs()[0]), input)})[output]);
}

TEST_CASE("QuantizeLinear rounds ties to even and saturates, at run time and at import") {
  const Floats x = {0.25, 0.75, -0.75, -9, 200};
  const U8s expected = {10, 12, 8, 0, 255};
  OnnxModel model = with_parameters();
  model.node("QuantizeLinear", {"x", "half", "z10"}, {"y"}).output("y");
  CHECK(result_of<uint8_t>(OnnxModel(model).input("x", {5}).read(), x) == expected);
  CHECK(elements_of<uint8_t>(evaluate(model.initializer("x", floats({5}, x)).read())) == expected);
}

TEST_CASE("float weights behind a pair per channel become bytes, even if they are computed") {
  OnnxModel model = with_parameters();
  model.input("x", {1, 2}, kUint8).initializer("wt", floats({2, 2}, {1.1, 2.9, 30, 1000}));
  model.initializer("scales", floats({2}, {1, 4})).initializer("wide_zeros", i32s({0, 0}));
  model.node("Cast", {"wide_zeros"}, {"zeros"}, integer("to", kInt8));
  model.node("Transpose", {"wt"}, {"w"});
  model.node("QuantizeLinear", {"w", "scales", "zeros"}, {"wq"});
  model.node("DequantizeLinear", {"wq", "scales", "zeros"}, {"wr"});
  model.node("DequantizeLinear", {"x", "one"}, {"xr"}).node("MatMul", {"xr", "wr"}, {"yr"});
  const graph::Graph graph = model.node("QuantizeLinear", {"yr", "two"}, {"y"}).output("y").read();
  CHECK(operators_of(graph) == "matmul");
  // The weights round to {{1, 32}, {3, 508}}.
  CHECK(result_of<uint8_t>(graph, U8s{4, 0}) == U8s{2, 64});
  CHECK(result_of<uint8_t>(graph, U8s{0, 1}) == U8s{2, 254});
}

TEST_CASE("QLinearConv is one node, whose weights lie in the file") {
  OnnxModel model = with_parameters();
  model.input("x", {1, 1, 2}, kUint8).initializer("w", i8s({2, 1, 2}, {1, 2, -3, 4}));
  model.initializer("ws", floats({2}, {1, 2})).initializer("wz", i8s({2}, {0, 0}));
  model.initializer("b", i32s({8, -2}));
  model.node("QLinearConv", {"x", "half", "z10", "w", "ws", "wz", "two", "z10", "b"}, {"y"},
             named("layer"));
  const Bytes file = bytes_of(model.output("y").file());
  const graph::Graph graph = onnx::read(file, {}, ops::reference::evaluate);
  REQUIRE(operators_of(graph) == "conv");
  const graph::Node& conv = graph.nodes()[0];
  CHECK(conv.name == "layer");
  CHECK(graph.constant(conv.inputs[graph::kBias])->integers() == Sizes{8, -2});
  const std::byte* weights = graph.constant(conv.inputs[graph::kWeights])->bytes().data();
  CHECK((file.data() < weights && weights < file.data() + file.size()));
  // The sums are 2 + 10 + 8 and -6 + 20 - 2, in quarters and halves of a step.
  CHECK(result_of<uint8_t>(graph, U8s{12, 15}) == U8s{15, 16});
}

TEST_CASE("QGemm's bias is in units that include alpha, and its result may be float") {
  OnnxModel model = with_parameters();
  model.input("x", {1, 2}, kUint8)
      .initializer("w", u8s({1, 2}, {11, 13}))
      .initializer("c", i32s({5}));
  const Message attributes = in_domain("com.microsoft") + real("alpha", 3) + integer("transB", 1);
  const Names inputs = {"x", "half", "z0", "w", "two", "z10", "c"};
  Names with_result = inputs;
  with_result.insert(with_result.end(), {"half", "z10"});
  model.node("QGemm", inputs, {"real"}, attributes).output("real");
  const graph::Graph graph = model.node("QGemm", with_result, {"y"}, attributes).output("y").read();
  CHECK(result_of<float>(graph, U8s{1, 2}, 0) == Floats{36});
  CHECK(result_of<uint8_t>(graph, U8s{1, 2}, 1) == U8s{82});
}

TEST_CASE("ConvInteger and MatMulInteger give plain sums") {
  OnnxModel model = with_parameters();
  model.input("x", {1, 1, 2}, kUint8).initializer("wz", i8s({2}, {1, -1}));
  model.initializer("w", i8s({2, 1, 1}, {4, 4})).initializer("b", i8s({2, 2}, {2, 0, 3, 1}));
  model.node("ConvInteger", {"x", "w", "z10", "wz"}, {"y"}, integers("pads", {1, 0})).output("y");
  model.node("MatMulInteger", {"x", "b", "z10", "wz"}, {"z"}).output("z");
  const graph::Graph graph = model.read();
  CHECK(operators_of(graph) == "conv matmul");
  CHECK(result_of<int32_t>(graph, U8s{0, 255}, 0) == std::vector{0, -30, 735, 0, -50, 1225});
  CHECK(result_of<int32_t>(graph, U8s{0, 255}, 1) == std::vector{480, 480});
}

TEST_CASE("an integer input takes its reader's quantisation, through whatever only picks from it") {
  OnnxModel model = with_parameters();
  model.input("x", {1, 1, 3}, kUint8).node("MaxPool", {"x"}, {"m"}, integers("kernel_shape", {2}));
  model.node("Flatten", {"m"}, {"f"}).node("DequantizeLinear", {"f", "half", "z10"}, {"y"});
  const graph::Graph graph = model.output("y").read();
  CHECK(operators_of(graph) == "max_pool flatten dequantize");
  CHECK(graph::encoding_of(graph.value(graph.inputs()[0]).type) == Encoding{DType::u8, 0.5, 10});
  CHECK(result_of<float>(graph, U8s{4, 2, 200}) == Floats{-3, 95});
}

TEST_CASE("an integer tensor keeps its stored numbers, whatever reads it") {
  OnnxModel model = with_parameters();
  model.input("x", {2}).node("QuantizeLinear", {"x", "half", "z10"}, {"q"});
  const Floats x = {-2, 100};  // Stored as 6 and 210.
  SUBCASE("two sets of parameters") {
    model.node("DequantizeLinear", {"q", "half", "z10"}, {"y"}).output("y");
    model.node("DequantizeLinear", {"q", "two", "z0"}, {"z"}).output("z");
    CHECK(result_of<float>(model.read(), x, 0) == x);
    CHECK(result_of<float>(model.read(), x, 1) == Floats{12, 420});
  }
  SUBCASE("Cast") {
    model.node("Cast", {"q"}, {"y"}, integer("to", kFloat)).output("y");
    CHECK(result_of<float>(model.read(), x) == Floats{6, 210});
  }
  SUBCASE("Pad") {
    model.initializer("pads", list({1, 0}));
    model.node("Pad", {"q", "pads"}, {"y"}).output("y");
    CHECK(result_of<uint8_t>(model.read(), x) == U8s{0, 6, 210});
  }
  SUBCASE("Concat") {
    model.node("QuantizeLinear", {"x", "two", "z0"}, {"p"}).initializer("c", u8s({1}, {7}));
    model.node("Concat", {"c", "q", "p"}, {"y"}, integer("axis", 0)).output("y");
    CHECK(result_of<uint8_t>(model.read(), x) == U8s{7, 6, 210, 0, 50});
  }
  SUBCASE("arithmetic is refused") {
    model.node("Add", {"q", "q"}, {"y"}).output("y");
    check_error(ErrorCode::unsupported, {"Add (opset 21): arithmetic on 8-bit"},
                [&] { model.read(); });
  }
}

TEST_CASE("other kinds of quantisation are refused in one list") {
  OnnxModel model = with_parameters();
  model.input("x", {1, 2}).input("s", {}).initializer("pair", floats({2}, {1, 2}));
  model.initializer("nibbles", tensor(kInt4, {2}, field(9, "a")));
  model.node("QuantizeLinear", {"x", "one"}, {"a"}, integer("block_size", 2));
  model.node("QuantizeLinear", {"x", "one"}, {"b"}, integer("output_dtype", kFloat8));
  model.node("QuantizeLinear", {"x", "one"}, {"c"}, integer("output_dtype", kInt16));
  model.node("QuantizeLinear", {"x", "pair"}, {"d"}).node("QuantizeLinear", {"x", "s"}, {"e"});
  model.node("DequantizeLinear", {"nibbles", "one"}, {"f"}).output("f");
  check_error(ErrorCode::unsupported,
              {"quantisation in blocks", "float8e4m3fn", "quantisation to i16", "per axis",
               "'scale' that is not a constant", "int4"},
              [&] { model.read(); });
}

TEST_CASE("parameters that contradict their tensor are errors") {
  const auto check_invalid = [](const Names& inputs, const std::string& phrase) {
    OnnxModel model = with_parameters();
    model.initializer("w", i8s({1, 2}, {1, 2})).initializer("three", floats({3}, {1, 2, 3}));
    model.initializer("nought", floats({}, {0}))
        .node("DequantizeLinear", inputs, {"y"})
        .output("y");
    check_error(ErrorCode::invalid, {phrase}, [&] { model.read(); });
  };
  check_invalid({"w", "one", "z0"}, "a tensor of i8 has a zero point of u8");
  check_invalid({"w", "three"}, "3 scales for axis 1 of 1x2");
  check_invalid({"w", "nought"}, "a scale is 0");
}

}  // namespace
}  // namespace inlay::testing::onnx_format
