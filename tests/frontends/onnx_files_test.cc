// ONNX files as a whole: inputs, storage of weights, refusals and damage.

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "tests/frontends/damage.h"
#include "tests/frontends/evaluation.h"
#include "tests/frontends/onnx_builder.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace inlay::testing::onnx_format {
namespace {

namespace fs = std::filesystem;

OnnxModel returning(const Message& tensor) {
  return OnnxModel(17).initializer("w", tensor).output("w");
}

OnnxModel small_network() {
  OnnxModel model(13);
  model.input("x", {1, 1, "height", 4}).initializer("w", floats({2, 1, 1, 2}, {1, 2, 3, 4}));
  model.initializer("scales", floats({4}, {1, 1, 2, 2})).initializer("shape", list({0, -1}));
  model.node("Conv", {"x", "w"}, {"a"}, integers("pads", {0, 1, 0, 0}) + named("stem"));
  model.node("Split", {"a"}, {"b", "c"}, integer("axis", 1));
  model.node("Resize", {"b", "", "scales"}, {"d"}, word("mode", "linear"));
  model.node("MaxPool", {"d"}, {"e"}, integers("kernel_shape", {2, 2}));
  model.node("Reshape", {"e", "shape"}, {"y"});
  return model.output("y").output("c");
}

std::string refusal_of(const OnnxModel& model) {
  try {
    model.read();
  } catch (const Error& error) {
    CHECK(error.code() == ErrorCode::unsupported);
    return error.what();
  }
  return "nothing was refused";
}

TEST_CASE("nodes, values and outputs keep their names, and unnamed nodes get one") {
  const graph::Graph graph = small_network().read();
  Names nodes;
  for (const graph::Node& node : graph.nodes()) nodes.push_back(node.name);
  CHECK(nodes == Names{"stem", "Split_1", "Split_1/1", "Resize_2", "MaxPool_3", "Reshape_4"});
  CHECK(graph.value(graph.nodes()[0].output).name == "a");
  CHECK(graph.outputs()[1].name == "c");
  CHECK(to_string(graph.value(graph.outputs()[1].value).type) == "f32 1x1x{height}x4");
}

TEST_CASE("inputs keep their dimensions, and an initializer is not one") {
  OnnxModel model(9);
  model.input("w", {1}).initializer("w", floats({1}, {2})).input("x", {-1, "?", "width", 3}, kInt8);
  const graph::Graph graph = model.output("x").output("w").read();
  REQUIRE(graph.inputs().size() == 1);
  CHECK(to_string(graph.value(graph.inputs()[0]).type) == "i8 ?x?x{width}x3");
  CHECK(graph.constant(graph.outputs()[1].value)->floats() == Floats{2});
}

TEST_CASE("raw weights are not copied") {
  const std::string file = returning(floats({2}, {1, 2})).file();
  const Bytes bytes = bytes_of(file);
  const graph::Graph graph = onnx::read(bytes, {}, ops::reference::evaluate);
  CHECK(graph.constant(0)->bytes().data() - bytes.data() == file.find(raw(Floats{1, 2})));
}

TEST_CASE("weights may be lists of numbers") {
  const auto load = [](const Message& tensor) { return evaluate(returning(tensor).read()); };
  CHECK(load(tensor(kFloat, {2}, field(4, raw(Floats{1, 2})))).floats() == Floats{1, 2});
  CHECK(load(tensor(kInt64, {2}, repeated(7, Sizes{-1, 2}))).integers() == Sizes{-1, 2});
  CHECK(load(tensor(kInt8, {2}, repeated(5, Sizes{1, -2}))).at<int8_t>(1) == -2);
  CHECK(load(tensor(kHalf, {2}, repeated(5, Sizes{0, 0x3c00}))).at<uint16_t>(1) == 0x3c00);
  check_error(ErrorCode::invalid, {"tensor 'w'", "12 bytes", "8"},
              [&] { load(floats({3}, {1, 2})); });
}

TEST_CASE("side files") {
  const fs::path directory = scratch_path("model");
  fs::remove_all(directory);
  fs::create_directories(directory / "parts");
  write_file(directory / "parts/w.bin", raw(Floats{1, 2, 3}));
  const auto model = [](const std::string& location, const std::string& offset = "4") {
    const auto entry = [](const std::string& key, const std::string& value) {
      return field(13, field(1, key) + field(2, value));
    };
    return returning(
        tensor(kFloat, {2}, entry("location", location) + entry("offset", offset) + field(14, 1)));
  };

  SUBCASE("are found from the model's directory, through links that stay in it") {
    fs::create_symlink("parts/w.bin", directory / "link.bin");
    CHECK(evaluate(model("parts/w.bin").read(directory)).floats() == Floats{2, 3});
    CHECK(evaluate(model("link.bin", "0").read(directory / "")).floats() == Floats{1, 2});
  }
  SUBCASE("cannot be outside it") {
    const fs::path outside = scratch_path("model_neighbour.bin");
    write_file(outside, raw(Floats{1, 2, 3}));
    fs::create_symlink(outside, directory / "link.bin");
    fs::create_directory_symlink("..", directory / "up");
    for (const std::string& location :
         Names{"../model_neighbour.bin", outside, "link.bin", "up/model_neighbour.bin"}) {
      check_error(ErrorCode::invalid, {location, "outside the model's directory"},
                  [&] { model(location).read(directory); });
    }
  }
  SUBCASE("must be there, and whole") {
    check_error(ErrorCode::invalid, {"gone.bin", "No such file"},
                [&] { model("gone.bin").read(directory); });
    check_error(ErrorCode::invalid, {"w.bin", "8 bytes at offset 8", "has 12"},
                [&] { model("parts/w.bin", "8").read(directory); });
    check_error(ErrorCode::invalid, {"offset '-4'"},
                [&] { model("parts/w.bin", "-4").read(directory); });
    check_error(ErrorCode::invalid, {"load it by its path"}, [&] { model("parts/w.bin").read(); });
  }
}

TEST_CASE("everything unsupported is listed at once, a line for each kind") {
  OnnxModel model(19);
  model.import("com.example", 1).input("x", {1, 1, 4}).input("text", {1}, kString);
  for (int i = 0; i < 50; ++i) model.node("Det", {"x"}, {"det" + std::to_string(i)});
  model.node("Relu", {"det0"}, {"a"});
  model.node("Resize", {"a"}, {"b"},
             word("mode", "area") + word("nearest_mode", "up") + named("up"));
  model.node("Relu", {"x"}, {"c"}, in_domain("com.example") + named("custom"));
  model.node("Relu", {"x"}, {"d"}, integer("slope", 2) + named("odd"));
  model.node("MaxPool", {"x"}, {"e", "where"}, integers("kernel_shape", {2}) + named("pool"));
  model.node("ReduceSum", {"x", "e"}, {"f"}, named("sum"));
  model.node("NonZero", {"x"}, {"g"}, named("find"));
  model.node("Expand", {"x", "e"}, {"h"}, named("spread"));
  CHECK(refusal_of(model.output("b").output("where")) ==
        R"(the model uses what Inlay does not support:
  Det (opset 19), at 'Det_0', 'Det_1', 'Det_2' and 47 more
  Expand (opset 19): input 'shape' decides a shape, but depends on the values of 'x', at 'spread'
  MaxPool (opset 19): output 1, at 'pool'
  NonZero (opset 19): its shape depends on the values of a tensor; cut the model before it, at 'find'
  ReduceSum (opset 19): input 'axes' that is not a constant, but depends on the values of 'x', at 'sum'
  Relu (opset 19): attribute 'slope', at 'odd'
  Resize (opset 19): mode = "area", at 'up'
  Resize (opset 19): nearest_mode = "up", at 'up'
  com.example.Relu (opset 1), at 'custom'
  input: element type string, at 'text')");
}

TEST_CASE("what the graph itself refuses is grouped too") {
  OnnxModel model(17);
  model.input("x", {1, 1, 2, 2, 2}).initializer("w", floats({1, 1, 1, 1, 1}, {1}));
  model.node("Conv", {"x", "w"}, {"a"}).node("Conv", {"x", "w"}, {"b"}).output("b");
  check_error(ErrorCode::unsupported, {"Conv (opset 17): ", "at 'Conv_0', 'Conv_1'"},
              [&] { model.read(); });
}

TEST_CASE("an extra output that nothing uses does no harm") {
  OnnxModel model(10);
  model.input("x", {2}).node("Dropout", {"x"}, {"y", "mask"}).output("y");
  CHECK(model.read().outputs()[0].value == 0);
}

TEST_CASE("an opset outside the range is refused") {
  for (const int opset : {8, 1000}) {
    check_error(
        ErrorCode::unsupported, {"opset " + std::to_string(opset), "export the model"},
        [&] { OnnxModel(opset).input("x", {2}).node("Relu", {"x"}, {"y"}).output("y").read(); });
  }
}

TEST_CASE("a graph that makes no sense is invalid") {
  const auto read = [](const std::string& op, const Names& inputs, const std::string& output,
                       const Message& attributes = {}) {
    OnnxModel(17).input("x", {2}).node(op, inputs, {output}, attributes).output(output).read();
  };
  check_error(ErrorCode::invalid, {"Add_0", "'z' is not"}, [&] { read("Add", {"x", "z"}, "y"); });
  check_error(ErrorCode::invalid, {"input 1 is missing"}, [&] { read("Add", {"x"}, "y"); });
  check_error(ErrorCode::invalid, {"two values are named 'x'"}, [&] { read("Relu", {"x"}, "x"); });
  check_error(ErrorCode::invalid, {"'axis' is missing"}, [&] { read("Concat", {"x"}, "y"); });
  check_error(ErrorCode::invalid, {"'alpha' has the wrong type"},
              [&] { read("LeakyRelu", {"x"}, "y", integer("alpha", 1)); });
}

TEST_CASE("other files, and every truncation, are invalid") {
  const auto check_invalid = [](const std::string& file, const std::string& phrase) {
    check_error(ErrorCode::invalid, {phrase},
                [&] { onnx::read(bytes_of(file), {}, ops::reference::evaluate); });
  };
  check_invalid("", "empty");
  check_invalid("<!DOCTYPE html><title>Not found</title>", "not an ONNX model");
  check_invalid(std::string(100, '\0'), "not an ONNX model");
  const std::string file = small_network().file();
  for (size_t size = 1; size < file.size(); ++size)
    check_invalid(file.substr(0, size), "cut short");
}

TEST_CASE("flipped bits give a model or an error, and never a crash") {
  const auto read = [](const Bytes& bytes) { onnx::read(bytes, {}, ops::reference::evaluate); };
  CHECK(count_refusals(small_network().file(), 5000, read) > 4000);
}

}  // namespace
}  // namespace inlay::testing::onnx_format
