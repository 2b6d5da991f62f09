#include "ops/reference/reference.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <numeric>
#include <optional>
#include <random>
#include <vector>

#include "tests/graph/sketch.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

using namespace graph;
using enum Window::Padding;
using ops::View;
using Given = std::vector<std::optional<Constant>>;

View dense_view(const Constant& tensor, const std::byte* data) {
  const Sizes& sizes = tensor.sizes();
  return {const_cast<std::byte*>(data), tensor.dtype(), sizes,
          ops::dense_strides(sizes, ops::row_major(sizes.size()))};
}

// A view like `tensor`, as awkward as can be: column-major, with gaps, and misaligned.
View awkward_view(const Constant& tensor, std::vector<std::byte>& memory) {
  View view{.dtype = tensor.dtype(), .sizes = tensor.sizes()};
  int64_t stride = 2;
  for (const int64_t size : view.sizes) {
    view.strides.push_back(stride);
    stride *= size + 1;
  }
  memory.assign(stride * size_of(view.dtype) + 1, std::byte{0xFF});
  view.data = memory.data() + 1;
  return view;
}

// The operator's result, which is also checked to be the same through awkward views.
Constant compute(const Op& op, const Given& operands) {
  Sketch g;
  std::vector<ValueId> ids;
  std::vector<View> views;
  std::deque<std::vector<std::byte>> memory;
  for (const std::optional<Constant>& operand : operands) {
    ids.push_back(operand ? g.fixed(*operand) : kAbsent);
    views.push_back(operand ? awkward_view(*operand, memory.emplace_back()) : View{});
    if (operand) ops::reference::copy(dense_view(*operand, operand->bytes().data()), views.back());
  }
  g.node(op, ids);
  Constant result = ops::reference::evaluate(g, g.nodes()[0]);

  const View output = awkward_view(result, memory.emplace_back());
  ops::reference::function_for(g, g.nodes()[0])(views, output);
  std::vector<std::byte> again(result.bytes().size());
  ops::reference::copy(output, dense_view(result, again.data()));
  CHECK(std::ranges::equal(again, result.bytes().span()));
  return result;
}

void check(const Op& op, const Given& operands, const Floats& expected) {
  check_close(compute(op, operands).floats(), expected);
}

Constant vector(const Floats& elements) { return floats({std::ssize(elements)}, elements); }
Constant row(const Floats& elements) { return floats({1, 1, std::ssize(elements)}, elements); }

Constant counting(const Sizes& sizes, float first = 0) {
  Floats elements(element_count(sizes));
  std::iota(elements.begin(), elements.end(), first);
  return floats(sizes, elements);
}

TEST_CASE("convolution") {
  const Constant ones = floats({1, 1, 3, 3}, Floats(9, 1));
  // The examples in the ONNX specification.
  check(Conv{}, {counting({1, 1, 5, 5}), ones}, {54, 63, 72, 99, 108, 117, 144, 153, 162});
  check(Conv{{.strides = {2, 2}, .pads_begin = {1, 0}, .pads_end = {1, 0}}},
        {counting({1, 1, 7, 5}), ones}, {21, 33, 99, 117, 189, 207, 171, 183});
  check(Conv{{.strides = {2, 2}, .padding = same_lower}}, {counting({1, 1, 5, 5}), ones},
        {12, 27, 24, 63, 108, 81, 72, 117, 84});

  check(Conv{{.dilations = {2}, .pads_end = {1}}}, {row({1, 2, 3}), row({1, 10})}, {31, 2});
  check(Conv{.groups = 2},
        {counting({2, 4, 1}, 1), floats({2, 2, 1}, {1, 10, 100, 1000}), vector({0.5, 0}),
         vector({1, -1})},
        {21.5, -4300, 65.5, -8700});
  check(Conv{{.layout = Layout::nhwc}}, {counting({1, 2, 2}, 1), floats({1, 2, 1}, {1, 10})},
        {21, 43});
}

TEST_CASE("deconvolution") {
  const Constant x = row({1, 2});
  const Constant w = row({1, 10, 100});
  check(Deconv{{.strides = {2}}}, {x, w}, {1, 10, 102, 20, 200});
  check(
      Deconv{.window = {.strides = {2}, .pads_begin = {1}, .pads_end = {1}}, .output_padding = {1}},
      {x, w}, {10, 102, 20, 200});
  check(Deconv{{.strides = {2}, .padding = same_upper}}, {x, w}, {1, 10, 102, 20});
  check(Deconv{{.strides = {2}, .padding = same_lower}}, {x, w}, {10, 102, 20, 200});
  check(Deconv{.window = {.strides = {2}}, .output_sizes = {4}}, {x, w}, {10, 102, 20, 200});
  check(Deconv{{.strides = {2}, .dilations = {3}}}, {x, w}, {1, 0, 2, 10, 0, 20, 100, 0, 200});
  check(Deconv{.window = {.strides = {4}}, .output_padding = {1}}, {x, w, vector({0.5})},
        {1.5, 10.5, 100.5, 0.5, 2.5, 20.5, 200.5, 0.5});
  check(Deconv{{.strides = {2}, .pads_begin = {1}, .pads_end = {2}}},
        {row({1, 2, 3}), row({1, 10, 100, 1000, 10000})}, {10, 102, 1020, 10203, 2030, 20300});
  check(Deconv{{.pads_begin = {-1}}}, {x, w}, {0, 1, 12, 120, 200});
  check(Deconv{.groups = 2}, {counting({1, 4, 1}, 1), counting({4, 2, 1}, 1)}, {7, 10, 43, 50});
  check(Deconv{{.strides = {1, 2}}}, {counting({1, 1, 2, 2}, 1), floats({1, 1, 2, 1}, {1, 10})},
        {1, 0, 2, 13, 0, 24, 30, 0, 40});
}

TEST_CASE("a deconvolution is the adjoint of the convolution with the same weights") {
  std::mt19937 engine(3);  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  const auto draw = [&](int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(engine);
  };
  const auto pair = [&](int64_t low, int64_t high) {
    return Sizes{draw(low, high), draw(low, high)};
  };
  const auto dot = [](const Constant& a, const Constant& b) {
    const Floats left = a.floats();
    return std::inner_product(left.begin(), left.end(), b.floats().begin(), 0.0);
  };
  for (int trial = 0; trial < 50; ++trial) {
    Window window{pair(1, 3), pair(1, 2), pair(0, 2), pair(0, 2)};
    const int64_t groups = draw(1, 3);
    const int64_t depth = draw(1, 6);
    const Constant x = random_floats({2, groups * depth, draw(5, 8), draw(5, 8)}, engine, -1, 1);
    const Constant w = random_floats({groups * 2, depth, draw(1, 3), draw(1, 3)}, engine, -1, 1);
    const Constant forward = compute(Conv{window, groups}, {x, w});
    const Constant y = random_floats(forward.sizes(), engine, -1, 1);
    for (size_t i = 0; i < 2; ++i) {  // Crop to the size of x.
      window.pads_end[i] = (y.sizes()[2 + i] - 1) * window.strides[i] +
                           (w.sizes()[2 + i] - 1) * window.dilations[i] + 1 - window.pads_begin[i] -
                           x.sizes()[2 + i];
    }
    CHECK(dot(compute(Deconv{window, groups}, {y, w}), x) == doctest::Approx(dot(forward, y)));
  }
}

TEST_CASE("matrix products") {
  check(MatMul{}, {counting({2, 3}, 1), counting({3, 2}, 7)}, {58, 64, 139, 154});
  check(MatMul{.transpose_b = true},
        {counting({1, 3}, 1), counting({2, 3}, 1), vector({1, 2}), vector({10, -1})}, {141, -30});
  check(MatMul{}, {counting({2, 1, 1, 2}, 1), counting({2, 2, 1}, 1)}, {5, 11, 11, 25});
}

TEST_CASE("pooling") {
  using enum Pool::Kind;
  const Constant x = row({1, 2, 3, 4, 5});
  const Window padded{.strides = {2}, .pads_begin = {1}, .pads_end = {1}};
  check(Pool{average, {2}, {.strides = {2}}, true, true}, {x}, {1.5, 3.5, 5});
  check(Pool{.kernel = {2}, .window = padded, .ceil_mode = true}, {x}, {1, 3, 5});
  check(Pool{average, {3}, padded}, {x}, {1.5, 3, 4.5});
  check(Pool{average, {3}, padded, false, true}, {x}, {1, 3, 3});
  check(Pool{max, {2}, padded}, {row({-1, -2})}, {-1, -2});
  check(Pool{max, {2}}, {row({1, NAN, 3, 2})}, {NAN, NAN, 3});
  check(Pool{max, {2, 2}, {.dilations = {2, 2}}}, {counting({1, 1, 4, 4}, 1)}, {11, 12, 15, 16});
  check(Pool{average, {1}, padded}, {row({7})}, {0, 0});
}

TEST_CASE("reductions") {
  using enum Reduce::Kind;
  const Constant x = counting({2, 3, 2});
  check(Reduce{mean, {0, -1}}, {x}, {3.5, 5.5, 7.5});
  check(Reduce{sum, {1}, false}, {x}, {6, 9, 24, 27});
  check(Reduce{max, {0, 1, 2}, false}, {x}, {11});
  check(Reduce{sum, {0}}, {vector({1e8, 1, -1e8})}, {1});
  check(Softmax{}, {vector({999, 1000, 1001})}, {0.0900306, 0.2447285, 0.6652410});
  check(Softmax{0}, {floats({2, 2}, {0, 5, std::log(3.0F), 5})}, {0.25, 0.5, 0.75, 0.5});
}

TEST_CASE("resizing") {
  using enum Resize::Mode;
  using enum Resize::Coordinates;
  using enum Resize::Rounding;
  const Constant x = vector({0, 1, 2});
  check(Resize{linear}, {x, vector({1.5})}, {0, 0.5, 7.0 / 6, 11.0 / 6});
  check(Resize{linear}, {x, {}, list({4})}, {0, 0.625, 1.375, 2});
  check(Resize{linear, align_corners}, {x, {}, list({5})}, {0, 0.5, 1, 1.5, 2});
  check(Resize{linear, half_pixel}, {x, {}, list({1})}, {1});
  check(Resize{linear, pytorch_half_pixel}, {x, {}, list({1})}, {0});
  check(Resize{linear}, {counting({2, 2}, 1), {}, list({3, 4})},
        {1, 1.25, 1.75, 2, 2, 2.25, 2.75, 3, 3, 3.25, 3.75, 4});
  check(Resize{nearest, asymmetric, half_down}, {x, vector({2})}, {0, 0, 1, 1, 2, 2});
  check(Resize{nearest, asymmetric, half_up}, {x, vector({2})}, {0, 1, 1, 2, 2, 2});
  check(Resize{nearest, asymmetric, ceil}, {x, {}, list({4})}, {0, 1, 2, 2});
  check(Resize{nearest, asymmetric, floor}, {counting({20}), vector({0.1})}, {0, 10});
}

TEST_CASE("activations, which pass a NaN on") {
  using enum Unary::Kind;
  const Constant x = vector({-4, -1, 4, NAN});
  check(Unary{relu}, {x}, {0, 0, 4, NAN});
  check(Unary{leaky_relu, 0.25}, {x}, {-1, -0.25, 4, NAN});
  check(Unary{hard_sigmoid, 0.2, 0.5}, {x}, {0, 0.3, 1, NAN});
  check(Unary{hard_swish}, {x}, {0, -1.0 / 3, 4, NAN});
  check(Unary{sigmoid}, {x}, {0.0179862, 0.2689414, 0.9820138, NAN});
  check(Unary{silu}, {x}, {-0.0719448, -0.2689414, 3.9280552, NAN});
  check(Unary{tanh}, {x}, {-0.9993293, -0.7615942, 0.9993293, NAN});
  check(Unary{sqrt}, {x}, {NAN, NAN, 2, NAN});
  check(Unary{floor}, {vector({-1.5, 1.5})}, {-2, 1});
  check(Clamp{-2, 3}, {x}, {-2, -1, 3, NAN});
  check(BatchNorm{1},
        {counting({1, 2, 2}), vector({4, 3}), vector({0, 1}), vector({1, 2}), vector({3, 8})},
        {-2, 0, 1, 2});
}

TEST_CASE("binary operators") {
  using enum Binary::Kind;
  check(Binary{add}, {counting({2, 1}), vector({10, 20})}, {10, 20, 11, 21});
  check(Binary{subtract}, {floats({}, {1}), vector({10, 20})}, {-9, -19});
  check(Binary{divide}, {vector({1, 1}), vector({4, 0})}, {0.25, INFINITY});
  check(Binary{prelu}, {vector({-2, 2}), vector({0.25})}, {-0.5, 2});
  const Constant both =
      compute(Binary{multiply}, {counting({1, 17, 1, 128}), counting({1, 1, 2, 128})});
  CHECK(both.sizes() == Sizes{1, 17, 2, 128});
  CHECK(both.at<float>((3 * 2 + 1) * 128 + 5) == (3 * 128 + 5) * (128 + 5));

  CHECK(compute(Binary{divide}, {list({7, -7, 7}), list({2, 2, -1})}).integers() ==
        Sizes{3, -3, -7});
  const Constant lowest = Constant::of<int32_t>({}, {std::numeric_limits<int32_t>::min()});
  const Constant minus_one = Constant::of<int32_t>({}, {-1});
  for (const Binary::Kind kind : {add, multiply, divide}) {
    check_error(ErrorCode::invalid, {"does not fit in 32 bits"},
                [&] { compute(Binary{kind}, {lowest, minus_one}); });
  }
  check_error(ErrorCode::invalid, {"node 'n0'", "divide 7 by 0"},
              [&] { compute(Binary{divide}, {list({7}), list({0})}); });
}

TEST_CASE("casts") {
  const auto through = [](DType dtype, const Floats& elements) {
    return compute(Cast{DType::f32}, {compute(Cast{dtype}, {vector(elements)})}).floats();
  };
  check_close(through(DType::i8, {-1.9, 1.9, 300, -300, NAN}), {-1, 1, 127, -128, 0});
  check_close(through(DType::i64, {1e30}), {0x1p63});
  check_close(through(DType::boolean, {0, -0.5}), {0, 1});
  check_close(through(DType::f16, {2049, 2051, 1e6}), {2048, 2052, INFINITY});
  check_close(through(DType::bf16, {257, 259}), {256, 260});
  CHECK(compute(Cast{DType::f16}, {vector({1})}).at<uint16_t>(0) == 0x3C00);
  CHECK(compute(Cast{DType::u8}, {list({258})}).at<uint8_t>(0) == 2);
}

TEST_CASE("padding") {
  using enum Pad::Mode;
  const Constant x = vector({1, 2, 3});
  check(Pad{}, {counting({1, 2}, 1), list({1, 0, 0, 1})}, {0, 0, 0, 1, 2, 0});
  check(Pad{}, {x, list({-1, 2}), floats({}, {9})}, {2, 3, 9, 9});
  check(Pad{edge}, {x, list({2, 1})}, {1, 1, 1, 2, 3, 3});
  check(Pad{reflect}, {x, list({2, 4})}, {3, 2, 1, 2, 3, 2, 1, 2, 3});
  check(Pad{reflect}, {x, list({-1, 2})}, {2, 3, 2, 3});
}

TEST_CASE("moving elements") {
  const Constant x = counting({2, 3});
  check(Concat{-1}, {x, counting({2, 0}), counting({2, 1}, 8)}, {0, 1, 2, 8, 3, 4, 5, 9});
  check(Transpose{{1, 0}}, {x}, {0, 3, 1, 4, 2, 5});
  check(Reshape{}, {x, list({3, -1})}, {0, 1, 2, 3, 4, 5});
  check(Slice{}, {x, list({-1, 1}), list({-9, 9}), list({1, 0}), list({-2, 1})}, {5, 3});
  check(Gather{1}, {x, Constant::of<int32_t>({2, 1}, {-1, 0})}, {2, 0, 5, 3});
  CHECK(compute(Gather{}, {list({4, 5}), Constant::of<int64_t>({}, {1})}).integers() == Sizes{5});
  CHECK(compute(ShapeOf{}, {x}).integers() == Sizes{2, 3});
}

TEST_CASE("indices that arrive at run time are checked") {
  Sketch g;
  const Constant x = counting({3});
  const Constant indices = list({3});
  g.node(Gather{}, {g.input({3}), g.input({1}, DType::i64)});
  const std::vector inputs = {dense_view(x, x.bytes().data()),
                              dense_view(indices, indices.bytes().data())};
  std::vector<std::byte> memory;
  check_error(ErrorCode::invalid, {"an index is 3, but axis 0 has 3"}, [&] {
    ops::reference::function_for(g, g.nodes()[0])(inputs, awkward_view(counting({1}), memory));
  });
}

TEST_CASE("empty tensors are harmless") {
  check(Conv{}, {counting({0, 1, 3}), row({1})}, {});
  check(Conv{}, {counting({1, 0, 2}), counting({1, 0, 1}), vector({5})}, {5, 5});
  check(MatMul{}, {counting({1, 0}), counting({0, 2})}, {0, 0});
  check(Reduce{Reduce::Kind::sum, {1}}, {counting({2, 0})}, {0, 0});
  check(Softmax{}, {counting({2, 0})}, {});
  check(Resize{}, {counting({0, 2}), vector({1, 2})}, {});
  check(Pad{}, {counting({0}), list({1, 1})}, {0, 0});
  check(Slice{}, {counting({3}), list({2}), list({1})}, {});
  check(Reshape{}, {counting({0, 2, 3}), list({0, -1})}, {});
}

}  // namespace
}  // namespace inlay::testing
