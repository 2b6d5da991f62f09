#include "graph/graph.h"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "graph/geometry.h"
#include "tests/graph/sketch.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

using namespace graph;
using enum Window::Padding;

constexpr int64_t kHuge = std::numeric_limits<int64_t>::max();

// An f32 input of this shape, an input of this type, a constant, or nothing.
using Given = std::variant<std::monostate, Shape, TensorType, Constant>;

std::string infer(const Op& op, const std::vector<Given>& operands) {
  Sketch g;
  std::vector<ValueId> ids;
  for (const Given& operand : operands) {
    ValueId& id = ids.emplace_back(kAbsent);
    if (const auto* shape = std::get_if<Shape>(&operand)) id = g.input(*shape);
    if (const auto* type = std::get_if<TensorType>(&operand)) id = g.add_input("typed", *type);
    if (const auto* constant = std::get_if<Constant>(&operand)) id = g.fixed(*constant);
  }
  return to_string(g.value(g.node(op, ids)).type.shape);
}

void check_refused(const Op& op, const std::vector<Given>& operands, const std::string& phrase,
                   ErrorCode code = ErrorCode::invalid) {
  check_error(code, {phrase, "node 'n0'"}, [&] { infer(op, operands); });
}

// NOLINTBEGIN(bugprone-throwing-static-initialization): that would only fail the test.
const Shape kImage = {1, 4, 8, 8};
const Shape kFilters = {6, 4, 3, 3};
// NOLINTEND(bugprone-throwing-static-initialization)

TEST_CASE("a constant has exactly its bytes, and an id that only its copies share") {
  const Constant constant = Constant::of<int32_t>({2}, {7, -1});
  CHECK(constant.integers() == Sizes{7, -1});
  CHECK(Constant(constant).id() == constant.id());
  CHECK(Constant(DType::i32, {2}, constant.bytes()).id() != constant.id());
  check_error(ErrorCode::invalid, {"f32 3 takes 12 bytes, but there are 8"},
              [&] { Constant(DType::f32, {3}, constant.bytes()); });
  check_error(ErrorCode::invalid, {"element type is 99"},
              [&] { Constant(DType{99}, {2}, constant.bytes()); });
  check_error(ErrorCode::invalid, {"must be f32"}, [&] { constant.floats(); });
}

TEST_CASE("a graph counts uses, and is unchanged by what it refuses") {
  Sketch g;
  const ValueId x = g.input({2});
  const ValueId y = g.multiply(x, x);
  g.output(y);
  check_error(ErrorCode::invalid, {"no value 2"}, [&] { g.relu(2); });
  check_error(ErrorCode::invalid, {"no value -2"}, [&] { g.relu(-2); });
  check_error(ErrorCode::invalid, {"output 'y1'", "no value -1"}, [&] { g.output(kAbsent); });
  check_error(ErrorCode::invalid, {"two inputs are named 'x0'"}, [&] { g.add_input("x0", {}); });
  check_error(ErrorCode::invalid, {"two outputs are named 'y0'"}, [&] { g.add_output("y0", x); });
  check_error(ErrorCode::invalid, {"cannot be -3"}, [&] { g.input({-3}); });
  check_error(ErrorCode::invalid, {"cannot have the shape"}, [&] { g.input({kHuge, "n"}); });
  check_error(ErrorCode::unsupported, {"9 axes"}, [&] { g.input(Shape(9, 1)); });
  CHECK(g.count_uses() == std::vector{2, 1});
  CHECK(g.producer(y)->name == "n0");
  CHECK(g.producer(x) == nullptr);
}

TEST_CASE("quantised values are validated") {
  const auto add = [](DType dtype, const Quantization& quantization) {
    Graph().add_input("q", {dtype, {2, 3}, quantization});
  };
  add(DType::i8, {{1, 2, 3}, {0, 0, -128}, 1});
  check_error(ErrorCode::invalid, {"f32 cannot be"}, [&] { add(DType::f32, {{1}, {0}}); });
  check_error(ErrorCode::invalid, {"1 and 0"}, [&] { add(DType::u8, {{1}, {}}); });
  check_error(ErrorCode::invalid, {"scale is 0"}, [&] { add(DType::u8, {{0}, {0}}); });
  check_error(ErrorCode::invalid, {"is 256"}, [&] { add(DType::u8, {{1}, {256}}); });
  check_error(ErrorCode::invalid, {"2 scales"}, [&] { add(DType::u8, {{1, 1}, {0, 0}, 1}); });
}

// Each row is {output, begin, end}.
Sizes placement(const Axis& axis) { return {axis.output, axis.begin, axis.end}; }

TEST_CASE("the geometry of convolutions and pools") {
  const auto conv = [](const Window& window, int64_t input, int64_t kernel) {
    return placement(axis_of(Conv{window}, 0, input, kernel));
  };
  CHECK(conv({.strides = {2}, .pads_begin = {3}, .pads_end = {3}}, 224, 7) == Sizes{112, 3, 3});
  CHECK(conv({.dilations = {2}, .pads_end = {1}}, 7, 3) == Sizes{4, 0, 1});
  CHECK(conv({.strides = {2}, .padding = same_upper}, 6, 3) == Sizes{3, 0, 1});
  CHECK(conv({.strides = {2}, .padding = same_lower}, 6, 3) == Sizes{3, 1, 0});
  CHECK(conv({.dilations = {3}, .padding = same_upper}, 5, 2) == Sizes{5, 1, 2});
  CHECK(conv({.strides = {4}, .padding = same_lower}, 8, 1) == Sizes{2, 0, 0});

  const auto ceil_pool = [](int64_t input, int64_t pad) {
    const Window window{.strides = {2}, .pads_begin = {pad}, .pads_end = {pad}};
    return axis_of(Pool{.window = window, .ceil_mode = true}, 0, input, 2).output;
  };
  CHECK(ceil_pool(5, 0) == 3);
  CHECK(ceil_pool(5, 1) == 3);  // A fourth window would start in the padding.
  CHECK(ceil_pool(1, 0) == 1);
}

TEST_CASE("the geometry of deconvolutions") {
  // 2 inputs and 3 taps: at stride 2 the full size is 5, and at stride 4 it is 7.
  const auto place = [](const Deconv& deconv) { return placement(axis_of(deconv, 0, 2, 3)); };
  const Window two{.strides = {2}};
  CHECK(place({two}) == Sizes{5, 0, 0});
  CHECK(place({.window = two, .output_padding = {1}}) == Sizes{6, 0, -1});
  CHECK(place({{.strides = {2}, .pads_begin = {-1}, .pads_end = {2}}}) == Sizes{4, -1, 2});
  CHECK(place({{.strides = {2}, .padding = same_upper}}) == Sizes{4, 0, 1});
  CHECK(place({{.strides = {2}, .padding = same_lower}}) == Sizes{4, 1, 0});
  CHECK(place({{.strides = {4}, .padding = same_lower}}) == Sizes{8, 0, -1});
  CHECK(place({.window = two, .output_sizes = {2}}) == Sizes{2, 2, 1});
  CHECK(place({.window = two, .output_sizes = {7}}) == Sizes{7, 0, -2});
  CHECK(place({.window = two, .output_padding = {1}, .output_sizes = {5}}) == Sizes{5, 1, -1});
}

TEST_CASE("slices follow Python") {
  CHECK(slice_range(10, 2, -1, 3) == Range{2, 3, 3});
  CHECK(slice_range(10, -100, kHuge, 1) == Range{0, 10, 1});
  CHECK(slice_range(10, kHuge, -kHuge - 1, -4) == Range{9, 3, -4});
  CHECK(slice_range(10, 5, 0, -kHuge - 1).count == 1);
  CHECK(slice_range(10, 5, 5, 1).count == 0);
  CHECK(slice_range(0, -1, -kHuge, -1).count == 0);
}

TEST_CASE("names pass through the axes that keep their size") {
  const Shape x = {"n", 4, "h", "w"};
  CHECK(infer(Conv{{.padding = same_upper}}, {x, kFilters}) == "{n}x6x{h}x{w}");
  CHECK(infer(Conv{{.pads_begin = {1, 0}, .pads_end = {1, 0}}}, {x, kFilters}) == "{n}x6x{h}x?");
  CHECK(infer(Conv{{.layout = Layout::nhwc}}, {Shape{"n", 8, 5, 4}, kFilters}) == "{n}x6x3x6");
  CHECK(infer(Deconv{.groups = 2, .output_sizes = {9, 7}}, {x, Shape{4, 3, 2, 2}}) == "{n}x6x9x7");
  CHECK(infer(Pool{.kernel = {2, 2}, .window = {.strides = {2, 2}}}, {x}) == "{n}x4x?x?");
  CHECK(infer(Resize{}, {x, floats({4}, {1, 1, 1, 2})}) == "{n}x4x{h}x?");
  CHECK(infer(Reduce{.axes = {-1, 1}, .keep_axes = false}, {x}) == "{n}x{h}");
  CHECK(infer(Binary{}, {x, Shape{1, "other", 5}}) == "{n}x4x?x5");
  CHECK(infer(MatMul{.transpose_b = true}, {x, Shape{1, 7, 5}}) == "{n}x4x{h}x7");
  CHECK(infer(Concat{}, {x, Shape{Dim{}, 2, 9, Dim{}}}) == "{n}x6x9x{w}");
  CHECK(infer(Pad{}, {x, list({0, 1, 0, 1, 0, 2, 0, 0})}) == "{n}x7x{h}x?");
  CHECK(infer(Slice{}, {x, list({1}), list({kHuge}), list({1})}) == "{n}x3x{h}x{w}");
  CHECK(infer(Gather{.axis = 1}, {x, TensorType{DType::i32, {"k", 2}}}) == "{n}x{k}x2x{h}x{w}");
  CHECK(infer(Transpose{{0, 2, -1, 1}}, {x}) == "{n}x{h}x{w}x4");
  CHECK(infer(Flatten{}, {x}) == "{n}x?");
  CHECK(infer(Unsqueeze{{-1, 0}}, {Shape{"n"}}) == "1x{n}x1");
  CHECK(infer(Reshape{}, {Shape{"n", 4, 3}, list({0, -1})}) == "{n}x12");
  CHECK(infer(Reshape{}, {Shape{"n", 4, 3}, list({-1, 12})}) == "{n}x12");
}

TEST_CASE("a shape operand that is not constant leaves the sizes unknown, but not the rank") {
  const auto integers = [](Dim length) { return TensorType{DType::i64, {length}}; };
  CHECK(infer(Reshape{}, {kImage, integers(2)}) == "?x?");
  CHECK(infer(Pad{}, {kImage, integers(8)}) == "?x?x?x?");
  CHECK(infer(Resize{}, {kImage, {}, integers(4)}) == "?x?x?x?");
  CHECK(infer(Slice{}, {kImage, integers(1), list({3}), list({2})}) == "1x4x?x8");
  check_refused(Reshape{}, {kImage, integers("n")}, "known length", ErrorCode::unsupported);
}

TEST_CASE("a layer's refusals name the numbers") {
  check_refused(Conv{}, {kImage}, "node 'n0' (conv): it lacks weights");
  check_refused(Conv{}, {kImage, kFilters, {}, {}, {}}, "5 operands, but takes at most 4");
  check_refused(Conv{}, {kImage, Shape{6, 3, 3, 3}},
                "x (f32 1x4x8x8) has 4 channels, but weights (f32 6x3x3x3) are for 3");
  check_refused(Conv{}, {kImage, kFilters, Shape{5}}, "bias (f32 5) must be a vector of 6");
  check_refused(Conv{}, {kImage, Shape{6, 4, 3}}, "as many axes");
  check_refused(Conv{}, {kImage, Shape{6, 4, 0, 3}}, "kernel size is 0");
  check_refused(Conv{}, {kImage, Shape{6, 4, 3, 9}}, "its input is 8, the kernel spans 9");
  check_refused(Conv{.groups = 0}, {kImage, kFilters}, "groups is 0");
  check_refused(Conv{.groups = 4}, {kImage, Shape{6, 1, 3, 3}}, "divide into 4 groups");
  check_refused(Conv{{.strides = {1}}}, {kImage, kFilters}, "1 entries for 2 spatial axes");
  check_refused(Conv{{.strides = {1, 0}}}, {kImage, kFilters}, "strides[1] is 0");
  check_refused(Conv{{.dilations = {kHuge, 1}}}, {kImage, kFilters}, "dilations[0]");
  check_refused(Conv{{.pads_end = {-1, 0}}}, {kImage, kFilters}, "pads_end[0] is -1");
  check_refused(Conv{{.layout = Layout{2}}}, {kImage, kFilters}, "layout is 2");
  check_refused(Deconv{}, {kImage, kFilters}, "are for 6");
  check_refused(Deconv{{.pads_begin = {10, 0}}}, {kImage, Shape{4, 1, 3, 3}}, "no output");
  check_refused(Pool{}, {kImage}, "lacks a kernel");
  check_refused(Pool{.kind = Pool::Kind{7}}, {kImage}, "(pool): kind is 7");
  check_refused(MatMul{}, {Shape{2, 3}, Shape{4, 5}}, "3 columns, but b (f32 4x5) is for 4");
  check_refused(MatMul{}, {Shape{2, 1, 3}, Shape{3, 3, 1}}, "do not broadcast");
  check_refused(Conv{}, {Shape(5, 2), Shape(5, 2)}, "3 spatial axes", ErrorCode::unsupported);
  check_refused(Conv{}, {TensorType{DType::f16, kImage}, kFilters}, "same element type");
  check_refused(Conv{}, {TensorType{DType::f64, kImage}, kFilters}, "only f32, f16",
                ErrorCode::unsupported);
}

TEST_CASE("the other operators' refusals") {
  const Shape four = {4};
  check_refused(BatchNorm{}, {kImage, four, four, Shape{3}, four}, "mean (f32 3)");
  check_refused(Binary{}, {kImage, four}, "do not broadcast");
  check_refused(Binary{}, {four, list({1})}, "same element type");
  check_refused(Clamp{.low = NAN}, {four}, "must be numbers");
  check_refused(Reduce{.axes = {1, -3}}, {kImage}, "axis 1 comes twice");
  check_refused(Softmax{4}, {kImage}, "no axis 4 among 4");
  check_refused(Cast{DType{10}}, {four}, "element type is 10");
  check_refused(Resize{}, {four}, "scales or sizes");
  check_refused(Resize{}, {four, floats({1}, {NAN})}, "scale is nan");
  check_refused(Resize{}, {Shape{0}, {}, list({2})}, "cannot be resized");
  check_refused(Concat{}, {}, "at least one");
  check_refused(Concat{}, {kImage, Shape{1, 4, 8, 7}}, "must match 1x4x8x8 except along axis 1");
  check_refused(Pad{}, {four, list({1})}, "vector of 2");
  check_refused(Pad{}, {four, list({kHuge, 1})}, "a pad is");
  check_refused(Pad{}, {four, list({-3, -2})}, "leave nothing");
  check_refused(Pad{Pad::Mode::edge}, {four, list({-4, 1})}, "leave nothing");
  check_refused(Pad{}, {four, list({1, 1}), Shape{0}}, "one element");
  check_refused(Reshape{}, {kImage, list({5, -1})}, "[5, -1]: it has 256 elements");
  check_refused(Reshape{}, {kImage, list({-1, -1})}, "only one");
  check_refused(Reshape{}, {four, list({4, 0})}, "no size to copy");
  check_refused(Reshape{}, {four, list({kHuge, kHuge})}, "cannot have the shape");
  check_refused(Reshape{}, {four, list({})}, "it has 4 elements");
  check_refused(Reshape{.literal_zero = true}, {Shape{0}, list({0, -1})}, "any size");
  check_refused(Squeeze{{1}}, {kImage}, "must have size 1");
  check_refused(Transpose{{0, 1}}, {kImage}, "not an order");
  check_refused(Transpose{{0, 1, 1, 2}}, {kImage}, "twice");
  check_refused(Slice{}, {four, list({0}), list({1}), {}, list({0})}, "step cannot be 0");
  check_refused(Slice{}, {four, list({0}), list({1, 2})}, "ends (i64 2) must be a vector of 1");
  check_refused(Gather{}, {four, list({4})}, "an index is 4, but must be from -4 to 3");
  check_refused(Gather{}, {four, four}, "i32 or i64");
  check_refused(Unsqueeze{{0, 1, 2, 3, 4}}, {kImage}, "at most 8", ErrorCode::unsupported);
}

}  // namespace
}  // namespace inlay::testing
