// What each layer computes, and that together they reach every operator and attribute of the graph.

#include <set>
#include <utility>
#include <variant>

#include "frontends/native/native.h"
#include "tests/frontends/dsl/running.h"

namespace inlay::testing {
namespace {

using Integers = std::vector<int32_t>;

// The attributes of `op`, each as "operator.attribute", that `include` picks by their value and
// their default.
template <class Operator>
void list_attributes(const Operator& op, std::set<std::string>& names, const auto& include) {
  names.emplace(Operator::kName);
  const Operator defaults;
  Operator::fields(op, [&](std::string_view name, const auto& value) {
    Operator::fields(defaults, [&](std::string_view other, const auto& initial) {
      if constexpr (std::is_same_v<decltype(value), decltype(initial)>) {
        if (name == other && include(value != initial)) {
          names.insert(std::string(Operator::kName) + '.' + std::string(name));
        }
      }
    });
  });
}

// Checks layers against known results, and remembers which operators and attributes they used.
class Layers {
 public:
  // `block` takes `x`, as `shape`, to `expected`.
  template <class Block>
  void check(const Block& block, const Shape& shape, const Floats& x, const Floats& expected,
             const Weights& weights = {}) {
    INFO("case ", ++count_);
    model_of(Net("net", weights), DType::f32, shape, block).save(scratch_path("layer.inlay"));
    check_near(run(Model::load(scratch_path("layer.inlay")), x), expected, 1e-4F);
    const graph::Graph graph = native::read(Bytes::map(scratch_path("layer.inlay")));
    for (const graph::Node& node : graph.nodes()) {
      std::visit([&](const auto& op) { list_attributes(op, reached_, std::identity()); }, node.op);
    }
  }

  // On a vector, and on a picture of one row.
  void on_vector(const auto& block, const Floats& x, const Floats& expected) {
    check(block, {std::ssize(x)}, x, expected);
  }
  void on_row(const auto& block, const Floats& x, const Floats& expected, const Weights& w = {}) {
    check(block, {1, 1, std::ssize(x)}, x, expected, w);
    const auto last = [&](const Tensor& t) { return t.as(Layout::nhwc) << block; };
    check(last, {1, std::ssize(x), 1}, x, expected, w);
  }

  template <class... Operators>
  void check_all_reached(const std::variant<Operators...>& /*any*/) const {
    std::set<std::string> all;
    (list_attributes(Operators{}, all, [](bool) { return true; }), ...);
    // These two have only one valid value.
    all.erase("insert_zeros.dilations");
    all.erase("insert_zeros.padding");
    for (const std::string& name : all) CHECK_MESSAGE(reached_.contains(name), name);
  }

 private:
  int count_ = 0;
  std::set<std::string> reached_;
};

void check_linear(Layers& layers) {
  const Weights w = arrays({{"p.weight", {{1, 1, 3}, {1, 10, 100}}},
                            {"two.weight", {{2, 1, 1}, {10, 100}}},
                            {"two.bias", {{2}, {1, 2}}},
                            {"tall.weight", {{1, 1, 2, 1}, {1, 10}}},
                            {"fc.weight", {{1, 2}, {1, 10}}}});
  layers.on_row(Conv{"p", 1, 3, 2, 1}, {1, 2, 3}, {210, 32}, w);
  layers.on_row(Conv{"p", 1, 3, 2, same}, {1, 2}, {21}, w);
  layers.on_row(Conv{"p", 1, 3, 2, same_lower}, {1, 2}, {210}, w);
  layers.on_row(Conv{"p", 1, 3, 1, Padding::sides(2, 0), 2}, {1, 2, 3}, {310}, w);
  layers.check(Conv{"tall", 1, {2, 1}, {1, 2}}, {1, 1, 2, 3}, {1, 2, 3, 4, 5, 6}, {41, 63}, w);
  layers.check(Depthwise{"two"}, {1, 2, 1}, {1, 2}, {11, 202}, w);
  layers.check(Depthwise{.name = "two", .bias = false}, {1, 2, 1}, {1, 2}, {10, 200}, w);
  layers.check(Deconv{.name = "two", .filters = 2, .groups = 2}, {1, 2, 1}, {1, 2}, {11, 202}, w);
  layers.check(Dense{"fc", 1}, {2, 2}, {1, 2, 3, 4}, {21, 43}, w);
  layers.check([](const Tensor& x) { return MatMul{}(x, x); }, {2, 2}, {1, 2, 3, 4},
               {7, 10, 15, 22});

  const auto deconv = [&](Deconv layer, const Floats& expected) {
    layer.name = "p";
    layer.filters = 1;
    layer.kernel = 3;
    layer.stride = 2;
    layers.on_row(layer, {1, 2}, expected, w);
  };
  deconv({}, {1, 10, 102, 20, 200});
  deconv({.padding = 1, .output_padding = 1}, {10, 102, 20, 200});
  deconv({.padding = same}, {1, 10, 102, 20});
  deconv({.output_size = 4}, {10, 102, 20, 200});
  deconv({.inner_border = {.right = 1}}, {1, 10, 102, 20, 200, 0});
  deconv({.dilation = 3}, {1, 0, 2, 10, 0, 20, 100, 0, 200});
}

void check_spatial(Layers& layers) {
  const Floats ramp = {1, 2, 3, 4, 5};
  layers.on_row(MaxPool{.kernel = 2}, ramp, {2, 4});
  layers.on_row(MaxPool{.kernel = 2, .padding = 1, .ceil_mode = true}, ramp, {1, 3, 5});
  layers.on_row(MaxPool{.kernel = 2, .stride = 1, .dilation = 3}, ramp, {4, 5});
  layers.on_row(AveragePool{.kernel = 2, .padding = same}, ramp, {1.5, 3.5, 2.5});
  layers.on_row(AveragePool{.kernel = 2, .padding = same, .count_padding = false}, ramp,
                {1.5, 3.5, 5});

  using enum Resize::Mode;
  using enum Resize::Coordinates;
  layers.on_row(Resize{.size = 4}, {0, 1, 2}, {0, 0, 1, 2});
  layers.on_row(Resize{.size = 4, .coordinates = half_pixel}, {0, 1, 2}, {0, 1, 1, 2});
  layers.on_row(Resize{.size = 4, .rounding = Resize::Rounding::ceil}, {0, 1, 2}, {0, 1, 2, 2});
  layers.on_row(Resize{.size = 4, .mode = linear}, {0, 1, 2}, {0, 0.625, 1.375, 2});
  layers.on_row(Resize{.scale = 1.5, .mode = linear}, {0, 1, 2}, {0, 0.5, 1.1667, 1.8333});
  layers.on_row(Resize{.size = 3, .mode = linear, .coordinates = align_corners}, {0, 2}, {0, 1, 2});
  layers.on_vector(Resize{.axis_scales = {2}}, {1, 2}, {1, 1, 2, 2});
  layers.check(Resize{.size = 4}, {"batch", 1, 2}, {1, 2}, {1, 1, 2, 2});

  layers.on_row(InsertZeros{.stride = 2, .padding = 1}, {1, 2}, {0, 1, 0, 2, 0});
  layers.check(InsertZeros{.stride = 2, .inner_border = {.top = 1, .right = 1}}, {1, 1, 1, 2},
               {1, 2}, {0, 0, 0, 0, 1, 0, 2, 0});
}

void check_arithmetic(Layers& layers) {
  const Floats x = {-1.5, 9};
  layers.on_vector(Relu{}, x, {0, 9});
  layers.on_vector(Relu6{}, x, {0, 6});
  layers.on_vector(LeakyRelu{.slope = 0.5}, x, {-0.75, 9});
  layers.on_vector(HardSigmoid{}, x, {0.25, 1});
  layers.on_vector(HardSwish{}, x, {-0.375, 9});
  layers.on_vector(Sigmoid{}, x, {0.18243, 0.99988});
  layers.on_vector(Silu{}, x, {-0.27364, 8.99889});
  layers.on_vector(Tanh{}, x, {-0.90515, 1});
  layers.on_vector(Floor{}, x, {-2, 9});
  layers.on_vector(Sqrt{}, {9}, {3});
  layers.on_vector(Clamp{.low = -1, .high = 2}, x, {-1, 2});
  layers.check(Softmax{}, {1, 2, 2}, {0, 0, 0, std::log(3.0F)}, {0.5, 0.25, 0.5, 0.75});
  layers.on_row(ReduceMean{}, x, {3.75});
  layers.on_row(GlobalMaxPool{}, x, {9});
  layers.check(ReduceSum{.axes = {0}}, {2, 2}, {1, 2, 3, 4}, {4, 6});

  const Weights w = arrays({{"one.weight", {{1}, {0.5}}},
                            {"n.weight", {{2}, {2, 3}}},
                            {"n.bias", {{2}, {10, 20}}},
                            {"n.running_mean", {{2}, {1, 2}}},
                            {"n.running_var", {{2}, {3, 15}}}});
  layers.check(PRelu{"one"}, {1, 2, 1}, {-2, -4}, {-1, -2}, w);
  layers.check(PRelu{"n"}, {1, 2, 2}, {-1, 1, -1, -2}, {-2, 1, -3, -6}, w);
  layers.check(BatchNorm{"n", 1}, {1, 2}, {5, 6}, {14, 23}, w);
  layers.check(BatchNorm{.name = "n", .epsilon = 1, .affine = false}, {1, 2}, {5, 6}, {2, 1}, w);
}

void check_movement(Layers& layers) {
  const Floats x = {1, 2, 3, 4, 5, 6};
  const auto on_matrix = [&](const auto& block, const Shape& shape, const Floats& expected) {
    layers.check(block, {2, 3}, x, expected);
    CHECK(model_of(Net("net"), DType::f32, {2, 3}, block).outputs()[0].type.shape == shape);
  };
  on_matrix(Reshape{.shape = {0, -1, 1}}, {2, 3, 1}, x);
  on_matrix(Reshape{.shape = {6}, .literal_zero = true}, {6}, x);
  on_matrix(Flatten{.axis = 0}, {1, 6}, x);
  on_matrix([](const Tensor& t) { return t << Unsqueeze{.axes = {0, 2}} << Squeeze{.axes = {0}}; },
            {2, 1, 3}, x);
  on_matrix(Transpose{.axes = {1, 0}}, {3, 2}, {1, 4, 2, 5, 3, 6});
  on_matrix(Slice{.axes = {1}, .starts = {1}}, {2, 2}, {2, 3, 5, 6});
  on_matrix(Slice{.axes = {0, 1}, .ends = {1, -1}}, {1, 2}, {1, 2});
  on_matrix(Slice{.axes = {1}, .steps = {-2}}, {2, 2}, {3, 1, 6, 4});
  on_matrix(Gather{.axis = 1, .indices = {2, 0}}, {2, 2}, {3, 1, 6, 4});
  on_matrix(Pad{.before = {-1, 1}, .value = 9}, {1, 4}, {9, 4, 5, 6});
  on_matrix([](const Tensor& t) { return concat({t, t << Slice{"", {0}, {1}}}, 0); }, {3, 3},
            {1, 2, 3, 4, 5, 6, 4, 5, 6});
  layers.on_row(Pad{.padding = 1, .mode = Pad::Mode::reflect}, {1, 2, 3}, {2, 1, 2, 3, 2});
  layers.on_row(Pad{.padding = 1, .mode = Pad::Mode::edge}, {1, 2, 3}, {1, 1, 2, 3, 3});

  const auto look_up = [](const Tensor& t) { return Gather{}(t, t << Cast{.to = DType::i64}); };
  layers.on_vector(look_up, {2, 0, 1}, {1, 2, 0});
  const auto there_and_back = [](const Tensor& t) {
    return Reshape{}(t << Flatten{}, t << ShapeOf{}) + t;
  };
  layers.check(there_and_back, {"batch", 1, 2}, {1, 2}, {2, 4});
}

void check_conversions(Layers& layers) {
  const auto relu6 = [](const Tensor& x) {
    return x << Quantize{.encoding = Encoding{}} << Relu6{.encoding = Encoding{DType::u8, 0.5, 10}}
             << Cast{};
  };
  layers.on_vector(relu6, {-3, 9}, {10, 22});
  const auto through_f16 = [](const Tensor& x) {
    return x << Quantize{.encoding = Encoding{DType::u8, 0.5, 10}} << Dequantize{.to = DType::f16}
             << Cast{};
  };
  layers.on_vector(through_f16, {-9, 1.3}, {-5, 1.5});

  const auto stage = [&](Requantize layer, const Floats& sums, const Floats& expected) {
    layer.encoding = layer.encoding.value_or(Encoding{});
    layers.on_vector(
        [&](const Tensor& x) { return x << Cast{.to = DType::i32} << layer << Cast{}; }, sums,
        expected);
  };
  const Floats sums = {5, 2, -2, -6};
  stage({.by = FixedPoint{{1 << 30}, {-1}}}, sums, {2, 1, -1, -2});
  stage({.by = FixedPoint{{3 << 29}, {1}}}, {3}, {5});
  stage({.by = FloatScale{{0.25}}}, sums, {1, 0, 0, -2});
  stage({.by = FloatScale{{1, 2, 3, 4}}, .low = -10, .high = 4}, sums, {4, 4, -6, -10});
  stage({.by = FloatScale{{100}}, .encoding = Encoding{DType::i16, 1, 7}}, {5}, {507});
  stage({.by = IntegerScale{.offset = 2, .multipliers = {3}, .shifts = {2}},
         .bias = {5},
         .encoding = Encoding{DType::u8}},
        {100}, {80});
}

void check_filters(Layers& layers) {
  using enum Resize::Mode;
  const Floats spike = {0, 16, 0, 0};
  layers.on_row(Resize{.size = 2, .mode = cubic, .cubic_a = -0.5}, spike, {9, -1});
  layers.on_row(Resize{.size = 2, .mode = linear, .antialias = true}, spike, {6, 2});
  layers.on_row(Resize{.size = 2, .mode = linear, .antialias = true, .exclude_outside = true},
                spike, {48 / 7.F, 16 / 7.F});
  layers.check(Resize{.size = 3, .mode = linear, .region = {0, 0, 0.5, 1, 1, 1.5}, .fill = 7},
               {1, 1, 2}, {2, 4}, {3, 4, 7});

  const auto sampled = [](const Tensor& x) {
    const GridSample layer = {
        .mode = nearest, .border = GridSample::Border::edge, .align_corners = true};
    return layer(x, x << Reshape{.shape = {1, 3, 1}});
  };
  layers.check(sampled, {1, 1, 3}, {5, -1, 0.25}, {0.25, 5, -1});
}

void check_sequences(Layers& layers) {
  layers.on_vector(Normalize{.epsilon = 12}, {1, 5}, {-0.5, 0.5});
  layers.on_vector([](const Tensor& x) { return Normalize{.centre = false, .bias = x}(x); }, {1, 7},
                   {1.2, 8.4});
  layers.check([](const Tensor& x) { return Attention{.scale = std::log(3.0F)}(x, x, x); }, {2, 1},
               {0, 1}, {0.5, 0.75});
  layers.check(RunningSum{.exclusive = true, .reverse = true}, {1, 3}, {1, 2, 4}, {6, 4, 0});
  const auto ranks = [](const Tensor& x) {
    return x << TopIndices{.count = 2, .axis = 0, .smallest = true, .later_first = true} << Cast{};
  };
  layers.on_vector(ranks, {3, 5, 3}, {2, 0});
  const auto counted = [](const Tensor& x) {
    return x + (x << ShapeOf{} << Gather{.indices = {0}} << Iota{} << Cast{});
  };
  layers.check(counted, {"batch", 2}, {1, 2}, {1, 2});

  const auto through = [](const Recurrent& layer, int64_t gates) {
    return [=](const Tensor& x) {
      return layer(x, x.net().constant(Array({gates, 1}, Floats(gates, 1))));
    };
  };
  layers.check(through({.cell = Recurrent::Cell::relu, .reverse = true, .clip = 6.5}, 1), {3, 1, 1},
               {1, 2, 4}, {6.5, 6, 4});
  layers.check(through({.cell = Recurrent::Cell::gru, .reset_after = true}, 3), {1, 1, 3},
               {0, 0, 1}, {0.38080});
}

void check_selection(Layers& layers) {
  const Floats x = {2, 0, 0};
  const auto as_indices = [](const Tensor& t) { return t << Cast{.to = DType::i64}; };
  const Compare less = {.relation = Compare::Relation::less};
  layers.on_vector([&](const Tensor& t) { return Select{}(less(t, 1 - t), t + 5, t); }, x,
                   {2, 5, 5});
  layers.on_vector([&](const Tensor& t) { return Lookup{}(t, {as_indices(t)}); }, x, {0, 2, 2});
  const Scatter add = {.update = Scatter::Update::add};
  layers.on_vector([&](const Tensor& t) { return add(t, {as_indices(t)}, t + 1); }, x, {4, 0, 3});
  layers.on_vector(Expand{.shape = {2, 1}}, {1, 2}, {1, 2, 1, 2});
  const auto by_size = [&](const Tensor& t) {
    const Tensor size = t << ShapeOf{};
    return Choose{}(less(size, size * size), t, concat({t, t}));
  };
  layers.check(by_size, {"batch"}, {3}, {3, 3});
}

TEST_CASE("the layers give known results, and reach every operator and attribute") {
  Layers layers;
  check_linear(layers);
  check_spatial(layers);
  check_arithmetic(layers);
  check_movement(layers);
  check_conversions(layers);
  check_filters(layers);
  check_sequences(layers);
  check_selection(layers);
  layers.check_all_reached(graph::Op{});
}

TEST_CASE("inserting zeros, then convolving with the flipped kernel, is a deconvolution") {
  const Floats kernel = wave(9);
  const Weights weights =
      arrays({{"up.weight", {{1, 1, 3, 3}, kernel}},
              {"flipped.weight", {{1, 1, 3, 3}, Floats(kernel.rbegin(), kernel.rend())}}});
  const InnerBorder border = {.top = 1, .right = 2};
  const Deconv up = {"up", 1, 3, {2, 3}, 1, {}, {}, border};
  const auto by_hand = [&](const Tensor& x) {
    return x << InsertZeros{.stride = {2, 3}, .padding = 1, .inner_border = border}
             << Conv{"flipped", 1, 3};
  };
  check_near(result_of(up, {1, 1, 3, 4}, wave(12), weights),
             result_of(by_hand, {1, 1, 3, 4}, wave(12), weights));
}

TEST_CASE("a quantised layer with no encoding gives its sums to a Requantize") {
  const Weights weights = arrays(
      {{"c.weight", {{1, 2, 1}, std::vector<int8_t>{127, 127}}}, {"c.weight_scale", {{}, {1}}}});
  const auto model = [&](const auto& block) {
    return model_of(Net("net", weights), Encoding{DType::u8}, {1, 2, 1}, block);
  };
  const auto scaled = [](const Tensor& x) {
    return x << Conv{"c", 1}
             << Requantize{.by = FloatScale{{1.0F / 512}}, .encoding = Encoding{DType::u8}};
  };
  CHECK(run<int32_t, uint8_t>(model(Conv{"c", 1}), {255, 255}) == Integers{64770});
  CHECK(run<uint8_t, uint8_t>(model(scaled), {255, 255}) == std::vector<uint8_t>{127});
}

}  // namespace
}  // namespace inlay::testing
