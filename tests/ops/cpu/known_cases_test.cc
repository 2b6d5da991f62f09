// Cases with results worked out by hand, most of which other engines have got wrong. Each runs in
// both layouts, under both rounding rules, on every method and instruction set.

#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "ops/cpu/backend.h"
#include "tests/support/networks.h"

namespace inlay::testing {
namespace {

using graph::ValueId;
using Methods = std::vector<std::string>;

// Each case has one channel or one pixel, so that its elements are the same in either layout.
struct Case : Network {
  Layout layout = Layout::nchw;

  ValueId image(Encoding encoding, Sizes nchw, Floats stored) {
    if (layout == Layout::nhwc) std::rotate(nchw.begin() + 1, nchw.begin() + 2, nchw.end());
    inputs.push_back(std::move(stored));
    return graph.add_input("x", {encoding.dtype, to_shape(nchw), quantization(encoding)});
  }

  ValueId weights(Encoding encoding, const Sizes& sizes, const Floats& stored) {
    return graph.add_constant("w", constant_of(encoding.dtype, sizes, stored),
                              quantization(encoding));
  }

  graph::Window window(graph::Window shape = {}) const {
    shape.layout = layout;
    return shape;
  }

  static std::optional<Quantization> quantization(Encoding encoding) {
    if (size_of(encoding.dtype) > 1) return std::nullopt;
    return Quantization{{encoding.scale}, {encoding.zero_point}};
  }
};

void check_case(const std::string& op, const Methods& methods, const Floats& expected,
                const std::function<ValueId(Case&)>& build,
                std::initializer_list<Rounding> rules = {Rounding::floating,
                                                         Rounding::fixed_point}) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    for (const Rounding rounding : rules) {
      Case net;
      net.layout = layout;
      net.graph = graph::Graph("case", rounding);
      net.output(build(net));
      for (const std::string& method : methods) {
        for (const std::string& set : ops::cpu::instruction_sets()) {
          INFO(method, " on ", set);
          CHECK(run(net, {.methods = {{op, method}}, .instruction_set = set})[0] == expected);
        }
      }
    }
  }
}

constexpr Encoding kU8 = {DType::u8, 1, 0};
constexpr Encoding kI8 = {DType::i8, 1, 0};

Methods one_by_one() { return {"pointwise", "im2col", "depthwise", "direct"}; }

// A 1x1 convolution by a weight of 1, into this scale.
std::function<ValueId(Case&)> scaled(const Floats& sums, float scale) {
  return [=](Case& net) {
    return net.add(
        graph::Conv{net.window()},
        {net.image(kI8, {1, 1, 1, std::ssize(sums)}, sums), net.weights(kI8, {1, 1, 1, 1}, {1})},
        Encoding{DType::i8, scale, 0});
  };
}

TEST_CASE("the two rounding rules differ at ties") {
  const Floats sums = {5, 2, -2, -6};
  check_case("conv", one_by_one(), {2, 1, -1, -2}, scaled(sums, 4), {Rounding::fixed_point});
  check_case("conv", one_by_one(), {1, 0, 0, -2}, scaled(sums, 4), {Rounding::floating});
}

TEST_CASE("multipliers may be above 1, or vanishingly small") {
  check_case("conv", one_by_one(), {24, 127, -128}, scaled({6, 100, -100}, 0.25F));
  check_case("conv", one_by_one(), {127, 0, -128}, scaled({1, 0, -1}, 1e-20F));
  check_case("conv", one_by_one(), {0, 0}, scaled({127, -128}, 1e20F));
}

TEST_CASE("a pair of products does not saturate at 16 bits") {
  check_case("conv", {"pointwise", "im2col", "direct"}, {127}, [](Case& net) {
    return net.add(
        graph::Conv{net.window()},
        {net.image(kU8, {1, 2, 1, 1}, {255, 255}), net.weights(kI8, {1, 2, 1, 1}, {127, 127})},
        Encoding{DType::u8, 512, 0});
  });
}

TEST_CASE("padding holds the zero point, and a 1x1 kernel does not ignore it") {
  constexpr Encoding kCentred = {DType::u8, 1, 128};
  const auto padded = [&](int64_t kernel) {
    return [=](Case& net) {
      const ValueId w = net.weights(kCentred, {1, 1, kernel, kernel}, Floats(kernel * kernel, 129));
      return net.add(graph::Conv{net.window({.pads_begin = {1, 1}, .pads_end = {1, 1}})},
                     {net.image(kCentred, {1, 1, 1, 1}, {130}), w}, kCentred);
    };
  };
  const Methods methods = {"im2col", "depthwise", "direct"};
  check_case("conv", methods, {130}, padded(3));
  check_case("conv", methods, {128, 128, 128, 128, 130, 128, 128, 128, 128}, padded(1));
}

TEST_CASE("a fused ReLU6 takes its bounds from the output's quantisation") {
  check_case("conv", one_by_one(), {10, 22}, [](Case& net) {
    const ValueId x = net.image(kI8, {1, 1, 1, 2}, {-3, 9});
    const ValueId y = net.add(graph::Conv{net.window()}, {x, net.weights(kI8, {1, 1, 1, 1}, {1})},
                              Encoding{DType::u8, 0.5F, 10});
    return net.add(graph::Clamp{0, 6}, {y});
  });
}

TEST_CASE("a deconvolution rounds once, into the output's own scale") {
  const auto deconv = [](int64_t stride) {
    return [=](Case& net) {
      const ValueId x = net.image(kI8, {1, 1, 2}, {1, 1});
      return net.add(graph::Deconv{net.window({.strides = {stride}})},
                     {x, net.weights(kI8, {1, 1, 3}, {6, 32, 6})}, Encoding{DType::i8, 16, 1});
    };
  };
  check_case("deconv", {"gemm", "direct"}, {1, 3, 2, 3, 1}, deconv(2));  // 6 + 6 rounds up.
  check_case("deconv", {"gemm", "direct"}, {1, 3, 1, 1, 3, 1}, deconv(3));
}

TEST_CASE("a deconvolution's size and cropping, in floating point") {
  using Padding = graph::Window::Padding;
  for (const DType dtype : {DType::f32, DType::f16}) {
    const auto check = [&](graph::Deconv op, const Floats& expected) {
      check_case("deconv", {"gemm", "direct"}, expected, [&](Case& net) {
        op.window.layout = net.layout;
        const ValueId x = net.image({dtype}, {1, 1, 2}, {1, 2});
        return net.add(op, {x, net.weights({dtype}, {1, 1, 3}, {1, 10, 100})});
      });
    };
    check({{.strides = {2}}}, {1, 10, 102, 20, 200});
    check({.window = {.strides = {2}, .pads_begin = {1}, .pads_end = {1}}, .output_padding = {1}},
          {10, 102, 20, 200});
    check({{.strides = {2}, .padding = Padding::same_upper}}, {1, 10, 102, 20});
    check({{.strides = {2}, .padding = Padding::same_lower}}, {10, 102, 20, 200});
    check({{.strides = {2}, .dilations = {3}}}, {1, 0, 2, 10, 0, 20, 100, 0, 200});
  }
}

TEST_CASE("an f16 average accumulates in f32") {
  check_case("reduce_mean", {"global"}, {2}, [](Case& net) {
    const ValueId x = net.image({DType::f16}, {1, 1, 256, 256}, Floats(size_t{256} * 256, 2));
    return net.add(graph::Reduce{.axes = net.layout == Layout::nchw ? Sizes{2, 3} : Sizes{1, 2}},
                   {x});
  });
}

}  // namespace
}  // namespace inlay::testing
