// What TFLite's operators compute, where the format has conventions of its own. tests/models
// compares every operator with LiteRT.

#include <doctest/doctest.h>
#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <limits>

#include "tests/frontends/tflite_builder.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

constexpr std::string_view kStrideOne = "stride_w: 1, stride_h: 1";

TEST_CASE("a convolution's weights are OHWI, and SAME pads the end first") {
  TfliteModel model;
  const int x = model.constant({1, 1, 2, 2}, {1, 2, 3, 4});
  const int weights = model.constant({1, 1, 2, 2}, {1, 10, 100, 1000});
  CHECK(model.result(model.builtin("CONV_2D", {x, weights}, options("Conv2D", kStrideOne))) ==
        Floats{4321, 43});
}

TEST_CASE("a depthwise convolution keeps each channel's outputs together") {
  TfliteModel model;
  const int x = model.constant({1, 1, 1, 2}, {1, 10});
  const int weights = model.constant({1, 1, 1, 4}, {1, 2, 3, 4});
  CHECK(model.result(model.builtin("DEPTHWISE_CONV_2D", {x, weights},
                                   options("DepthwiseConv2D", kStrideOne))) ==
        Floats{1, 2, 30, 40});
}

TEST_CASE("TRANSPOSE_CONV crops what a convolution over its output would pad") {
  const auto deconvolve = [](const std::string& padding, int width, bool computed = false) {
    TfliteModel model;
    int shape = model.list({1, 1, width, 1});
    if (computed) shape = model.builtin("RESHAPE", {shape, model.list({4})}, "", "type: INT32");
    return model.result(model.builtin(
        "TRANSPOSE_CONV",
        {shape, model.constant({1, 1, 3, 1}, {1, 10, 100}), model.constant({1, 1, 2, 1}, {1, 2})},
        options("TransposeConv", "stride_w: 2, stride_h: 1, padding: " + padding)));
  };
  CHECK(deconvolve("VALID", 5) == Floats{1, 10, 102, 20, 200});
  CHECK(deconvolve("VALID", 6) == Floats{1, 10, 102, 20, 200, 0});
  CHECK(deconvolve("SAME", 4) == Floats{1, 10, 102, 20});
  CHECK(deconvolve("SAME", 3) == Floats{10, 102, 20});
  CHECK(deconvolve("SAME", 4, true) == Floats{1, 10, 102, 20});
  check_error(ErrorCode::invalid, {"cannot be reshaped"}, [&] { deconvolve("SAME", 3, true); });
}

TEST_CASE("Convolution2DTransposeBias numbers its paddings from 1") {
  const auto deconvolve = [](int32_t padding) {
    TfliteModel model;
    return model.result(model.custom<int32_t>(
        "Convolution2DTransposeBias", 1,
        {model.constant({1, 1, 2, 1}, {1, 2}), model.constant({1, 1, 3, 1}, {1, 10, 100}),
         model.constant({1}, {0.5})},
        {padding, 2, 1}));
  };
  CHECK(deconvolve(1) == Floats{1.5, 10.5, 102.5, 20.5});
  CHECK(deconvolve(2) == Floats{1.5, 10.5, 102.5, 20.5, 200.5});
  check_error(ErrorCode::invalid, {"padding cannot be 0"}, [&] { deconvolve(0); });
}

TEST_CASE("a float layer's weights may be stored in f16, or quantised") {
  TfliteModel model;
  const int x = model.constant({1, 1}, {3});
  const int halves = model.constant<uint16_t>({2, 1}, {0x3E00, 0xC000}, "type: FLOAT16");
  const int bytes = model.constant<int8_t>({2, 1}, {3, -1}, quantized("INT8", {0.5, 2}, 0));
  for (const int weights : {model.builtin("DEQUANTIZE", {halves}), bytes}) {
    CHECK(model.result(model.builtin("FULLY_CONNECTED", {x, weights})) == Floats{4.5, -6});
  }
}

TEST_CASE("a quantised layer rounds in fixed point, and bounds its activation as its output is") {
  TfliteModel model;
  const int x = model.constant<int8_t>({1, 1, 4, 1}, {5, 2, -6, 100}, quantized("INT8", {1}, 0));
  const int weights =
      model.constant<int8_t>({1, 1, 1, 2}, {1, 1}, quantized("INT8", {0.125, 1}, 0, 3));
  const int y =
      model.builtin("DEPTHWISE_CONV_2D", {x, weights},
                    options("DepthwiseConv2D", "stride_w: 1, stride_h: 1, activation: RELU6"),
                    quantized("INT8", {0.5}, 10));
  CHECK(model.result<int8_t>(y) == std::vector<int8_t>{12, 20, 11, 14, 10, 10, 22, 22});
}

TEST_CASE("a concatenation brings its parts to the output's quantisation") {
  TfliteModel model;
  const int a = model.constant<uint8_t>({1}, {7}, quantized("UINT8", {1}, 3));
  const int b = model.constant<uint8_t>({1}, {7}, quantized("UINT8", {2}, 0));
  CHECK(model.result<uint8_t>(
            model.builtin("CONCATENATION", {a, b}, "", quantized("UINT8", {1}, 3))) ==
        std::vector<uint8_t>{7, 17});
}

TEST_CASE("a shape may be computed from an input's open sizes") {
  TfliteModel model;
  const int x = model.input({1, 3}, "shape_signature: [-1, 3], name: \"x\"");
  const int batch = model.builtin("STRIDED_SLICE",
                                  {model.builtin("SHAPE", {x}, "", "type: INT32"), model.list({0}),
                                   model.list({1}), model.list({1})},
                                  options("StridedSlice", "shrink_axis_mask: 1"), "type: INT32");
  const int shape = model.builtin("PACK", {batch, model.constant<int32_t>({}, {-1}, "type: INT32")},
                                  options("Pack", "values_count: 2"), "type: INT32");
  const int y = model.builtin("RESHAPE", {model.constant({6}, {1, 2, 3, 4, 5, 6}), shape});
  CHECK(evaluate(model.read(y), 0, {{"x", {2, 3}}}).sizes() == Sizes{2, 3});
}

std::vector<uint8_t> crop_options(const auto& add_others) {
  flexbuffers::Builder builder;
  builder.Map([&] {
    builder.Int("output_height", 1);
    builder.Int("output_width", 4);
    add_others(builder);
  });
  builder.Finish();
  return builder.GetBuffer();
}

TEST_CASE("landmarks give a transform from a turned crop to the picture") {
  const std::vector<uint8_t> upright = crop_options([](flexbuffers::Builder& builder) {
    builder.Int("left_rotation_idx", 0);
    builder.Int("right_rotation_idx", 1);
    builder.Float("target_rotation_radians", 0);
    builder.Float("scale_x", 2);
    builder.Float("scale_y", 1);
    builder.TypedVector("subset_idxs", [&] {
      for (const int index : {0, 1, 2}) builder.Int(index);
    });
  });
  TfliteModel model;
  const int landmarks = model.constant({1, 3, 3}, {10, 20, 0, 10, 24, 0, 7, 22, 0});
  const int transform = model.custom("Landmarks2TransformMatrix", 2, {landmarks}, upright);
  const Floats expected = {0, -3, 0, 10, 2, 0, 0, 18, 0, 0, 1, 0, 0, 0, 0, 1};
  CHECK(std::ranges::equal(model.result(transform), expected,
                           [](float a, float b) { return a == doctest::Approx(b); }));

  const int middle = model.constant({1, 1, 3}, {2, 0.5, 9});
  const int y = model.custom<uint8_t>("TransformLandmarks", 2, {middle, transform}, {});
  CHECK(model.result(y) == Floats{8.5, 22, 9});
  CHECK(count_refusals(model.file({y}), 2000, tflite::read) > 500);
}

TEST_CASE("a crop blends pixels, and is zero beyond the outer ones") {
  const auto crop = [](float shift) {
    TfliteModel model;
    const int image = model.constant({1, 1, 3, 1}, {1, 2, 4});
    const int transform =
        model.constant({1, 4, 4}, {1, 0, 0, shift, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    return model.result(model.custom("TransformTensorBilinear", 2, {image, transform},
                                     crop_options([](flexbuffers::Builder&) {})));
  };
  CHECK(crop(0) == Floats{1, 2, 4, 0});
  CHECK(crop(-0.5) == Floats{0, 1.5, 3, 0});
  CHECK(crop(1e30F) == Floats{0, 0, 0, 0});
  CHECK_NOTHROW(crop(std::numeric_limits<float>::quiet_NaN()));
}

}  // namespace
}  // namespace inlay::testing
