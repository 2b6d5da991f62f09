// Nets as a whole: chains, blocks, scopes, layouts, types, methods and errors.

#include <algorithm>
#include <array>

#include "tests/frontends/dsl/running.h"

using namespace inlay;
using namespace inlay::testing;

namespace {

// Only the biases of "enc" and "head", and the weights of "head", are not zero.
void write_segmenter_weights() {
  write_safetensors("segmenter.safetensors", R"({
    "enc.weight": {"dtype": "F32", "shape": [32, 3, 3, 3], "data_offsets": [0, 3456]},
    "up.weight": {"dtype": "F32", "shape": [32, 32, 2, 2], "data_offsets": [3456, 19840]},
    "enc.bias": {"dtype": "F32", "shape": [32], "data_offsets": [19840, 19968]},
    "head.weight": {"dtype": "F32", "shape": [1, 64, 1, 1], "data_offsets": [19968, 20224]}})",
                    std::string(19840, '\0') + bytes_of(Floats(32 + 64, 0.25F)));
}

Tensor scaled(const Tensor& x) { return x << Dense{.name = "fc", .units = 1}; }

// Every layer that looks for channels or spatial axes.
Tensor follow_the_layout(const Tensor& x) {
  const Tensor y = x << Conv{.filters = 6, .kernel = 3, .padding = 1} << BatchNorm{} << PRelu{};
  const Tensor small = y << Depthwise{.multiplier = 2, .kernel = 3, .stride = 2, .padding = same};
  const Tensor gate = small << GlobalAveragePool{.keep_axes = true} << Sigmoid{};
  return concat({y << Pad{.padding = 1} << AveragePool{.kernel = 3, .stride = 1},
                 gate * small << Deconv{.filters = 4, .kernel = 2, .stride = 2},
                 small << MaxPool{.kernel = 2} << Resize{.like = y},
                 small << InsertZeros{.stride = 2, .padding = Padding::sides(0, 1)}})
         << Conv{.filters = 3} << Softmax{};
}

const StepReport& step(const Plan& plan, const std::string& name) {
  const auto found = std::ranges::find(plan.report().steps, name, &StepReport::name);
  REQUIRE(found != plan.report().steps.end());
  return *found;
}

}  // namespace

TEST_CASE("the segmenter is written, saved, loaded and run as the manual shows") {
  std::filesystem::current_path(scratch_path(""));
  write_segmenter_weights();
  struct Frame {
    Floats pixels = Floats(3 * 36 * 64, 0.5F);
    Floats mask = Floats(36 * 64);
  };
  std::array<Frame, 2> frames;

  // clang-format off
  Net net("segmenter", safetensors("segmenter.safetensors"));      // weights found by layer name
  auto image = net.input("image", DType::f32, {1, 3, "height", "width"}, Layout::nchw);
  auto skip  = image << Conv{.name = "enc", .filters = 32, .kernel = 3, .padding = same} << Relu{};
  auto up    = skip << MaxPool{.kernel = 2} << Deconv{.name = "up", .filters = 32, .kernel = 2, .stride = 2};
  net.output("mask", concat({skip, up}) << Conv{.name = "head", .filters = 1, .kernel = 1} << Sigmoid{});
  net.build().save("segmenter.inlay");

  Model model = Model::load("segmenter.inlay");                    // or .onnx, .tflite, or bytes
  Plan plan = model.plan({.shapes = {{"image", {1, 3, 36, 64}}}, .threads = 4});
  Session session(plan);
  session.prepare();
  for (auto& frame : frames) session.run({frame.pixels}, {frame.mask});   // views of the caller's memory
  // clang-format on

  check_near(frames[1].mask, Floats(36 * 64, 1 / (1 + std::exp(-32 * 0.25F * 0.25F))));
  const Plan large = model.plan({.shapes = {{"image", {1, 3, 2160, 3840}}}, .threads = 4});
  CHECK(to_string(large.outputs()[0].type) == "f32 1x1x2160x3840");
}

TEST_CASE("a net has several inputs and outputs, and arithmetic between them") {
  Net net("net");
  const Tensor a = net.input("a", DType::f32, {2});
  const Tensor b = net.input("b", DType::f32, {2});
  net.output("tensors", (a + b) * (a - b) / b << Relu{});
  net.output("numbers", (1 - a) / 4 + 6 / b * 0.5 + (2 * (3 + a) - 1) + 10);
  Floats tensors(2);
  Floats numbers(2);
  Session(net.build().plan()).run({Floats{3, 1}, Floats{1, 2}}, {tensors, numbers});
  CHECK(tensors == Floats{8, 0});
  CHECK(numbers == Floats{23.5, 18.5});
}

TEST_CASE("a block finds its own weights in each scope, and shares them outside one") {
  const Weights weights = arrays({{"fc.weight", {{1, 1}, {2}}},
                                  {"a.fc.weight", {{1, 1}, {3}}},
                                  {"a.b.fc.weight", {{1, 1}, {5}}},
                                  {"c.gain", {{1}, {7}}}});
  const auto gain = [](const Tensor& x, double more) {
    return x * x.net().weight("gain", {1}) + more;
  };
  const auto all = [&](const Tensor& x) {
    return x << scaled << scope("a", scaled) << scope("a", scope("b", scaled)) << scaled
             << scope("c", gain, 0.5);
  };
  const Model model = model_of(Net("net", weights), DType::f32, {1, 1}, all);
  CHECK(run(model, {1}) == Floats{2 * 3 * 5 * 2 * 7 + 0.5});
  CHECK(model.summary().parameters == 5);  // With the 0.5, and "fc.weight" only once.
}

TEST_CASE("the same layers compute the same in either layout, in 1-D and 2-D, at open sizes") {
  const auto in_nhwc = [](const Tensor& x) {
    return x << ToLayout{.layout = Layout::nhwc} << follow_the_layout << ToLayout{};
  };
  for (const Sizes& sizes : {Sizes{2, 5, 12}, Sizes{2, 5, 8, 12}}) {
    const Floats x = wave(element_count(sizes));
    const Floats expected = result_of(follow_the_layout, to_shape(sizes), x, seeded(1));
    Shape open(sizes.size());
    open[1] = sizes[1];
    const Model model = model_of(Net("net", seeded(1)), DType::f32, open, in_nhwc);
    check_near(run(model, x, {.shapes = {{"x", sizes}}}), expected);
    check_near(run(model, x, {.shapes = {{"x", sizes}}, .backend = Backend::reference}), expected);
  }
}

TEST_CASE("an NHWC input keeps its layout, and its named sizes, to the output") {
  Net net("net", seeded(1));
  const Tensor x = net.input("x", DType::f32, {1, "h", "w", 3}, Layout::nhwc);
  net.output("y", x << Conv{"conv", 8, 3, 1, same} << BatchNorm{} << Relu{});
  CHECK(to_string(net.build().outputs()[0].type) == "f32 1x{h}x{w}x8");
  const Plan plan = net.build().plan({.shapes = {{"x", {1, 4, 4, 3}}}});
  CHECK(step(plan, "conv").nodes == std::vector<std::string>{"conv", "relu#1"});
}

TEST_CASE("f16 layers agree with f32 ones") {
  const auto in_f16 = [](const Tensor& x) {
    return x << Cast{.to = DType::f16} << follow_the_layout << Cast{.to = DType::f32};
  };
  const Floats x = wave(5 * 8 * 8);
  check_near(result_of(in_f16, {1, 5, 8, 8}, x, seeded(1)),
             result_of(follow_the_layout, {1, 5, 8, 8}, x, seeded(1)), 5e-3F);
}

TEST_CASE("quantised layers with float weights agree with float ones") {
  const auto layers = [](const Tensor& x, std::optional<Encoding> to, WeightScales scales) {
    Tensor y = x << Conv{.filters = 4, .kernel = 3, .encoding = to, .weight_scales = scales}
                 << PRelu{} << Depthwise{.kernel = 2, .encoding = to, .weight_scales = scales};
    y = concat({y, 1 - y * 0.5, y << Sigmoid{}}) << Pad{.padding = 1, .value = 1};
    y = y << Deconv{.filters = 12, .stride = 2, .groups = 12, .encoding = to};
    y = y << Deconv{.filters = 4, .kernel = 2, .stride = 2, .groups = 2, .encoding = to};
    return y << GlobalAveragePool{} << Dense{.units = 5, .encoding = to, .weight_scales = scales};
  };
  const Floats x = wave(3 * 6 * 6);
  for (const Encoding wide : {Encoding{DType::i8, 0.05F, -5}, Encoding{DType::u8, 0.05F, 120}}) {
    for (const WeightScales scales : {WeightScales::per_channel, WeightScales::per_tensor}) {
      const auto floats = [&](const Tensor& t) { return layers(t, {}, scales); };
      const auto integers = [&](const Tensor& t) {
        return layers(t << Quantize{.encoding = wide}, wide, scales) << Dequantize{};
      };
      check_near(result_of(integers, {1, 3, 6, 6}, x, seeded(2)),
                 result_of(floats, {1, 3, 6, 6}, x, seeded(2)), 2 * wide.scale);
    }
  }
}

TEST_CASE("the net's rounding rule applies to its quantised layers") {
  const Weights weights =
      arrays({{"fc.weight", {{1, 1}, std::vector<int8_t>{1}}}, {"fc.weight_scale", {{}, {0.25F}}}});
  const auto rounded = [&](Rounding rounding) {
    const Dense layer = {.name = "fc", .units = 1, .encoding = Encoding{}};
    const Model model = model_of(Net("net", weights, rounding), Encoding{}, {4, 1}, layer);
    return run<int8_t, int8_t>(model, {5, 2, -2, -6});
  };
  CHECK(rounded(Rounding::fixed_point) == std::vector<int8_t>{2, 1, -1, -2});
  CHECK(rounded(Rounding::floating) == std::vector<int8_t>{1, 0, 0, -2});
}

TEST_CASE("bytes of the wrong signedness are refused") {
  const Model model = model_of(Net("net"), Encoding{DType::i8}, {2}, Relu{});
  check_error(ErrorCode::invalid, {"'x'", "u8", "i8"},
              [&] { run<int8_t, uint8_t>(model, {1, 200}); });
}

TEST_CASE("a layer's method is saved with it, and yields to the plan's options") {
  const auto with = [](const std::string& method) {
    const auto block = [&](const Tensor& x) {
      return x << Deconv{.name = "up", .filters = 8, .kernel = 2, .stride = 2, .method = method}
               << BatchNorm{};
    };
    model_of(Net("net", seeded(1)), DType::f32, {1, 8, 4, 4}, block).save(scratch_path("m.inlay"));
    return Model::load(scratch_path("m.inlay"));
  };
  CHECK(step(with("").plan(), "up").method == "gemm");
  CHECK(step(with("direct").plan(), "up").method == "direct");
  CHECK(step(with("direct").plan({.methods = {{"deconv", "gemm"}}}), "up").method == "gemm");
  CHECK(step(with("direct").plan({.backend = Backend::reference}), "up").method == "reference");
  check_error(ErrorCode::invalid, {"'up'", "'fast'"}, [&] { with("fast").plan(); });
}

TEST_CASE("a layer that does not fit is refused by name, and leaves the net usable") {
  Net net("net", seeded(1));
  const Tensor x = net.input("x", DType::f32, {1, 3, 4, 4});
  const auto refused = [&](const auto& layer, const std::string& phrase) {
    check_error(ErrorCode::invalid, {"'block.it'", phrase}, [&] { x << scope("block", layer); });
  };
  refused(Conv{"it"}, "0 filters");
  refused(Conv{"it", 8, 5}, "has no output");
  refused(Conv{"it", 8, 0}, "kernel is 0x0");
  refused(Conv{"it", 8, 1, 0}, "strides[0] is 0");
  refused(Conv{.name = "it", .filters = 8, .groups = 2}, "3 channels and 8 filters");
  refused(Conv{.name = "it", .filters = 8, .encoding = Encoding{}}, "not quantised");
  refused(Deconv{.name = "it", .filters = 1, .padding = same, .inner_border = {1, 1}}, "border");
  refused(Dense{"it"}, "0 units");
  refused(MaxPool{"it"}, "lacks a kernel");
  refused(Resize{"it"}, "exactly one of");
  refused(Reshape{"it", {5, -1}}, "48 elements");
  refused(Pad{.name = "it", .before = {1}}, "4 axes");
  refused(Quantize{"it"}, "lacks an encoding");
  refused([](const Tensor& t) { return Add{"it"}(t, t << MaxPool{.kernel = 2}); }, "1x3x2x2");
  refused([](const Tensor& t) { return Add{"it"}(t, t.as(Layout::nhwc)); }, "ToLayout");
  refused([](const Tensor& t) { return t << Flatten{} << Conv{"it", 1}; }, "spatial axis");
  refused([](const Tensor& t) { return t << Cast{.to = DType::u8} << Conv{"it", 1}; }, "no scale");
  refused([&](const Tensor&) { return net.input("open", DType::f32, {1, "c", 4}) << PRelu{"it"}; },
          "1x{c}x4");
  refused([](const Tensor& t) { return Add{"it"}(t, Net("other").input("z", DType::f32, {})); },
          "another net");

  const Tensor sums = x << Quantize{.encoding = Encoding{}} << Conv{"raw", 1};
  check_error(ErrorCode::unsupported, {"'relu#1'", "'raw' has no encoding"},
              [&] { sums << Relu{}; });
  check_error(ErrorCode::invalid, {"0.5", "i32"}, [&] { sums * 0.5; });
  check_error(ErrorCode::invalid, {"'net' has no output"}, [&] { net.build(); });
  net.output("y", x << Conv{"conv", 2});
  CHECK(net.build().summary().operators == std::map<std::string, int64_t>{{"conv", 1}});
}
