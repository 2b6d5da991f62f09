// TFLite files as a whole: inputs, storage of weights, refusals and damage.

#include <doctest/doctest.h>

#include <string>

#include "tests/frontends/tflite_builder.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

// A matrix whose first axis is dense and whose second is compressed, in blocks of 1 x 2.
std::string sparse(std::string_view segments, std::string_view indices) {
  return fmt::format(
      "sparsity: {{traversal_order: [0, 1, 2], block_map: [1], levels: [{{dense_size: 3}}, "
      "{{format: SPARSE_CSR, segments_type: Uint16List, segments: {{values: [{}]}}, "
      "indices_type: Uint8List, indices: {{values: [{}]}}}}, {{dense_size: 2}}]}}",
      segments, indices);
}

std::string small_network() {
  TfliteModel model;
  const int x = model.input({1, 4, 4, 4}, "name: \"image\", shape_signature: [-1, 4, 4, 4]");
  const int weights = model.constant<int8_t>({2, 1, 1, 4}, {1, 2, 3, 4, 5, 6, 7, 8},
                                             quantized("INT8", {0.5, 2}, 0));
  int y = model.builtin("CONV_2D", {x, weights, -1},
                        options("Conv2D", "stride_w: 1, stride_h: 1, activation: RELU6"));
  y = model.builtin("TRANSPOSE_CONV",
                    {model.list({1, 8, 8, 1}), model.constant({1, 2, 1, 2}, {1, 2, 3, 4}), y},
                    options("TransposeConv", "stride_w: 2, stride_h: 2"));
  const int dense =
      model.builtin("DENSIFY", {model.constant({3, 4}, {1, 2}, sparse("0,1,1,1", "1"))});
  return model.file({model.builtin("FULLY_CONNECTED", {y, dense}, "", "name: \"scores\"")});
}

TEST_CASE("inputs and outputs keep their names, and operators are named by their positions") {
  const graph::Graph graph = tflite::read(bytes_of(small_network()));
  const graph::Value& input = graph.value(graph.inputs().at(0));
  CHECK(input.name == "image");
  CHECK(input.type == TensorType{DType::f32, {Dim{}, 4, 4, 4}});
  CHECK(graph.outputs().at(0).name == "scores");
  CHECK(graph.nodes().back().name == "FULLY_CONNECTED_3");
  CHECK(graph.rounding() == Rounding::fixed_point);
}

TEST_CASE("tensors without names, or with the same one, get their own") {
  TfliteModel model;
  const std::string file = model.file(
      {model.input({1}), model.input({1}, "name: \"x\""), model.input({1}, "name: \"x\"")});
  const graph::Graph graph = tflite::read(bytes_of(file));
  std::vector<std::string> names;
  for (const graph::Output& output : graph.outputs()) names.push_back(output.name);
  CHECK(names == std::vector<std::string>{"tensor_0", "x", "x_2"});
}

TEST_CASE("weights are used where they lie, in the FlatBuffer or after it") {
  TfliteModel model;
  std::string file =
      model.file({model.constant({1}, {3}), model.stored({1}, "offset: 1024, size: 4")});
  file.resize(1024);
  check_error(ErrorCode::invalid, {"1024"}, [&] { tflite::read(bytes_of(file)); });

  const Bytes bytes = bytes_of(file + std::string("\0\0\xC0\x3F", 4));
  const graph::Graph graph = tflite::read(bytes);
  const graph::Constant& inside = *graph.constant(graph.outputs()[0].value);
  const graph::Constant& after = *graph.constant(graph.outputs()[1].value);
  CHECK(inside.floats() == Floats{3});
  CHECK(after.floats() == Floats{1.5});
  CHECK(std::cmp_less(inside.bytes().data() - bytes.data(), 1024));
  CHECK(after.bytes().data() - bytes.data() == 1024);
}

TEST_CASE("sparse constants are made dense") {
  TfliteModel model;
  const auto densified = [&](const Sizes& sizes, const std::string& sparsity) {
    return model.result(
        model.builtin("DENSIFY", {model.constant(sizes, {1, 2, 3, 4, 5, 6}, sparsity)}));
  };
  SUBCASE("in blocks") {
    CHECK(densified({3, 4}, sparse("0, 1, 1, 3", "1, 0, 1")) ==
          Floats{0, 0, 1, 2, 0, 0, 0, 0, 3, 4, 5, 6});
  }
  SUBCASE("by columns") {
    CHECK(densified({2, 4},
                    "sparsity: {traversal_order: [1, 0], levels: [{format: SPARSE_CSR, "
                    "segments_type: Int32List, segments: {values: [0, 3]}, indices_type: "
                    "Int32List, indices: {values: [0, 1, 3]}}, {dense_size: 2}]}") ==
          Floats{1, 3, 0, 5, 2, 4, 0, 6});
  }
  SUBCASE("unless an index is outside its axis") {
    check_error(ErrorCode::invalid, {"index is 2", "axis of 2"},
                [&] { densified({3, 4}, sparse("0, 1, 1, 3", "2, 0, 1")); });
  }
  SUBCASE("unless the values do not fill the places") {
    check_error(ErrorCode::invalid, {"places for 2 values"},
                [&] { densified({3, 4}, sparse("0, 1, 1, 1", "0")); });
  }
  SUBCASE("unless a few bytes ask for a vast tensor") {
    check_error(ErrorCode::unsupported, {"store it dense"},
                [&] { densified({3, 1 << 30}, sparse("0, 1, 1, 3", "1, 0, 1")); });
  }
}

TEST_CASE("one error lists all that is unsupported") {
  TfliteModel model;
  const int x = model.input({1, 2, 2, 1});
  model.input({1}, "type: STRING");
  model.input({1}, "type: INT8, quantization: {details_type: 2}");
  model.builtin("RELU", {x, x});
  model.builtin("RESHAPE", {model.input({1}, quantized("INT8", {1}, 0)), model.list({1})}, "",
                quantized("INT8", {2}, 0));
  model.custom<uint8_t>("Mystery", 1, {x}, {});
  model.custom<uint8_t>("TransformLandmarks", 1, {x}, {});
  const int y = model.builtin("ADD", {model.builtin("COS", {model.builtin("COS", {x})}), x},
                              options("Add", "activation: TANH"));
  check_error(
      ErrorCode::unsupported,
      {"input: the element type STRING", "input: blockwise", "RELU: input 1",
       "RESHAPE: an output that is not quantised as its input is", "custom Mystery, at",
       "TransformLandmarks: version 1", "COS, at 'COS_4', 'COS_5'", "ADD: fused activation TANH"},
      [&] { model.read(y); });
}

TEST_CASE("an option that is newer than our schema is refused if it is set") {
  TfliteModel model;
  model.schema.insert(model.schema.find("beta: float;") + 12, "gamma: int;");
  const int x = model.constant({2}, {0, 0});
  CHECK(model.result(model.builtin("SOFTMAX", {x}, options("Softmax", "beta: 1, gamma: 0"))) ==
        Floats{0.5, 0.5});
  const int y = model.builtin("SOFTMAX", {x}, options("Softmax", "beta: 1, gamma: 1"));
  check_error(ErrorCode::unsupported, {"SOFTMAX: field 1 of its options"}, [&] { model.read(y); });
}

TEST_CASE("a file that contradicts itself is invalid") {
  TfliteModel model;
  const auto check = [&](int output, const std::string& phrase) {
    check_error(ErrorCode::invalid, {phrase}, [&] { model.read(output); });
  };
  const int x = model.input({2});
  SUBCASE("a tensor index") { check(model.builtin("RELU", {7}), "there is no tensor 7"); }
  SUBCASE("a buffer index") { check(model.tensor({1}, "buffer: 9"), "there is no buffer 9"); }
  SUBCASE("a buffer's size") { check(model.constant({3}, {1}), "takes 12 bytes"); }
  SUBCASE("a cycle") { check(model.builtin("RELU", {model.tensor({2})}), "earlier operator"); }
  SUBCASE("a missing input") { check(model.builtin("ADD", {x, -1}), "input 1 is missing"); }
  SUBCASE("another operator's options") {
    check(model.builtin("ADD", {x, x}, options("Softmax", "")), "must be AddOptions");
  }
}

TEST_CASE("damage is an error, and never a crash") {
  const std::string file = small_network();
  for (size_t size = 0; size + 4 < file.size(); size += 3) {
    CHECK_THROWS_AS(tflite::read(bytes_of(file.substr(0, size))), Error);
  }
  CHECK(count_refusals(file, 3000, tflite::read) > 1000);
}

}  // namespace
}  // namespace inlay::testing
