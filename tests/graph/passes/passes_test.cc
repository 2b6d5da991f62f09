// The passes that every back end needs. Those behind `simplify` have their own test.

#include "graph/passes/passes.h"

#include <doctest/doctest.h>

#include <map>
#include <string>

#include "ops/reference/reference.h"
#include "tests/graph/sketch.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

using namespace graph;
using ops::reference::evaluate;

const Window kChannelsLast{.padding = Window::Padding::same_upper, .layout = Layout::nhwc};

// "n0+n1 n2": the nodes' names, joined within a chain.
std::string chains_of(const Graph& graph) {
  std::string text;
  for (const Chain& chain : fuse_chains(graph)) {
    for (const Node* node : chain) text += node->name + (node == chain.back() ? " " : "+");
  }
  text.pop_back();
  return text;
}

TEST_CASE("constants fold, in a graph whose shapes are open") {
  Sketch g;
  const ValueId x = g.input({"n", 2});
  const ValueId kept = g.random({2});
  const ValueId sum = g.add(g.fixed(floats({2}, {1, 2})), g.number(10));
  g.relu(x);
  g.output(g.add(g.multiply(x, sum), kept));
  g.output(g.node(ShapeOf{}, {x}));

  const Graph folded = fold_constants(g, evaluate);
  CHECK(operators_of(folded) == "multiply add shape_of");
  CHECK(folded.values().size() == 6);
  CHECK(folded.constant(folded.nodes()[0].inputs[1])->floats() == Floats{11, 12});
  CHECK(folded.constant(folded.nodes()[1].inputs[1])->id() == g.constant(kept)->id());
}

TEST_CASE("a reshaped constant shares its bytes") {
  Sketch g;
  const ValueId weights = g.random({2, 3, 4});
  g.output(g.node(Flatten{}, {weights}));
  const Graph folded = fold_constants(g, evaluate);
  const Constant& result = *folded.constant(folded.outputs()[0].value);
  CHECK(result.sizes() == Sizes{2, 12});
  CHECK(result.bytes().data() == g.constant(weights)->bytes().data());
}

TEST_CASE("a few bytes cannot make folding allocate gigabytes") {
  Sketch g;
  g.output(g.node(Pad{}, {g.random({1}), g.fixed(list({0, int64_t{1} << 31}))}));
  CHECK(operators_of(fold_constants(g, evaluate)) == "pad");
}

TEST_CASE("a deep graph does not exhaust the stack") {
  Sketch g;
  ValueId x = g.input({1});
  for (int i = 0; i < 50'000; ++i) x = g.relu(x);
  g.output(x);
  CHECK(fuse_chains(fold_constants(g, evaluate)).front().size() == 50'000);
}

TEST_CASE("specialising folds shape arithmetic away") {
  Sketch g;
  const ValueId x = g.input({"n", 3, "w"});
  const ValueId batch = g.node(Gather{}, {g.node(ShapeOf{}, {x}), g.fixed(list({0}))});
  g.output(g.node(Reshape{}, {x, g.node(Concat{0}, {batch, g.fixed(list({-1}))})}));

  const Graph concrete = specialize(g, {{"x0", {2, 3, 5}}}, evaluate);
  CHECK(operators_of(concrete) == "reshape");
  CHECK(concrete.sizes(concrete.outputs()[0].value) == Sizes{2, 15});
  check_equivalent(g, concrete);
}

TEST_CASE("input shapes are given, implied or asked for") {
  Sketch g;
  const ValueId image = g.input({"n", 3, "height", Dim{}});
  const ValueId extra = g.input({"n", "height"});
  g.output(g.node(Conv{}, {image, g.random({1, 3, 3, 3})}));
  const auto refuse = [&](const std::map<std::string, Sizes>& shapes, const std::string& phrase) {
    check_error(ErrorCode::invalid, {phrase}, [&] { specialize(g, shapes, evaluate); });
  };
  CHECK(specialize(g, {{"x0", {2, 3, 4, 5}}}, evaluate).sizes(extra) == Sizes{2, 4});
  refuse({}, "input 'x0' is {n}x3x{height}x?: give its shape, as in --shape x0=1x3xHxW");
  refuse({{"image", {1}}}, "no input 'image'; its inputs are: x0, x1");
  refuse({{"x0", {1, 4, 8, 8}}}, "must be {n}x3x{height}x?, but 1x4x8x8 was given");
  refuse({{"x0", {1, 3, 8}}}, "but 1x3x8 was given");
  refuse({{"x0", {1, 3, 8, -1}}}, "but 1x3x8x-1 was given");
  refuse({{"x0", {1, 3, 8, 8}}, {"x1", {1, 9}}}, "'height' is 8 in input 'x0' and 9 in input 'x1'");
  refuse({{"x0", {1, 3, 2, 8}}}, "node 'n0' (conv): spatial axis 0 has no output");
}

TEST_CASE("an open batch defaults to 1") {
  Sketch g;
  const ValueId x = g.input({"batch", 3});
  CHECK(specialize(g, {}, evaluate).sizes(x) == Sizes{1, 3});
}

TEST_CASE("a shape that depends on values is refused") {
  Sketch g;
  const ValueId x = g.input({6});
  g.output(g.node(Reshape{}, {x, g.input({2}, DType::i64)}));
  check_error(ErrorCode::unsupported, {"node 'n0' (reshape)", "depends on the values"},
              [&] { specialize(g, {}, evaluate); });
}

TEST_CASE("a channels-last network is transposed only at its ends") {
  Sketch g;
  const ValueId a = g.node(Conv{kChannelsLast}, {g.input({2, 5, 4, 3}), g.random({4, 3, 3, 2})});
  const ValueId b = g.relu(g.add(g.random({4}), a));
  const ValueId c = g.node(Pool{.kernel = {2, 2}, .window = kChannelsLast}, {b});
  const ValueId d = g.node(Concat{-1}, {g.multiply(b, c), a});
  g.output(g.node(Deconv{kChannelsLast}, {d, g.random({8, 2, 2, 2}, -0.1, 0.1)}));

  const Graph lowered = lower_layouts(g);
  CHECK(operators_of(lowered) ==
        "transpose conv add relu max_pool multiply concat deconv transpose");
  CHECK(lowered.nodes()[1].name == "n0");
  CHECK(window_of(lowered.nodes()[1].op)->layout == Layout::nchw);
  check_equivalent(g, lowered);
}

TEST_CASE("lowering keeps the declared order of elements") {
  Sketch g;
  const ValueId y = g.node(Conv{kChannelsLast}, {g.input({1, 5, 3}), g.random({4, 3, 2})});
  std::string expected;
  SUBCASE("for a reshape") {
    g.output(g.node(Flatten{}, {y}));
    expected = "transpose conv transpose flatten";
  }
  SUBCASE("for a constant that would have to be copied") {
    g.output(g.add(y, g.random({5, 4})));
    expected = "transpose conv transpose add";
  }
  SUBCASE("for an operand with fewer axes") {
    g.output(g.subtract(g.input({5, 4}), y));
    expected = "transpose conv unsqueeze transpose subtract transpose";
  }
  SUBCASE("for a transpose of the model's own") {
    g.output(g.node(Transpose{{2, 0, 1}}, {y}));
    expected = "transpose conv transpose";
  }
  CHECK(operators_of(lower_layouts(g)) == expected);
  check_equivalent(g, lower_layouts(g));
}

TEST_CASE("transposes cancel across all that lies between two windows") {
  Sketch g;
  const auto conv = [&](ValueId x) {
    return g.node(Conv{kChannelsLast}, {x, g.random({3, g.sizes(x)[3], 2, 2})});
  };
  const auto sizes = [&](const Sizes& entries) { return g.fixed(list(entries)); };
  const ValueId y = conv(g.input({2, 4, 5, 3}));
  const auto check_across = [&](ValueId between, const std::string& operators) {
    g.output(conv(between));
    CHECK(operators_of(lower_layouts(g)) == "transpose conv " + operators + " conv transpose");
    check_equivalent(g, lower_layouts(g));
  };
  SUBCASE("pad") { check_across(g.node(Pad{}, {y, sizes({0, 1, 2, 0, 0, 3, -1, 2})}), "pad"); }
  SUBCASE("resize to sizes") {
    check_across(g.node(Resize{Resize::Mode::linear}, {y, kAbsent, sizes({2, 7, 6, 3})}), "resize");
  }
  SUBCASE("resize by scales") {
    check_across(g.node(Resize{}, {y, g.fixed(floats({4}, {1, 2, 1.5, 1}))}), "resize");
  }
  SUBCASE("reduce") { check_across(g.node(Reduce{.axes = {1, -1}}, {y}), "reduce_mean"); }
  SUBCASE("softmax") { check_across(g.node(Softmax{}, {y}), "softmax"); }
  SUBCASE("slice of the first axes") {
    check_across(g.node(Slice{}, {y, sizes({0, 1, 2}), sizes({1, 3, 5})}), "slice");
  }
  SUBCASE("slice of given axes") {
    check_across(g.node(Slice{}, {y, sizes({0}), sizes({3}), sizes({-1}), sizes({2})}), "slice");
  }
  SUBCASE("zero insertion") {
    check_across(g.node(InsertZeros{{.strides = {2, 3}, .layout = Layout::nhwc}}, {y}),
                 "insert_zeros");
  }
  SUBCASE("changes of type") {
    const ValueId bytes = g.node(Quantize{}, {y}, {DType::i8, 0.25, 3});
    const ValueId sums = g.node(Cast{DType::i32}, {bytes});
    const ValueId scaled = g.node(Requantize{.kind = Requantize::Kind::floating, .axis = -1},
                                  {sums, kAbsent, g.random({3})}, {DType::u8, 0.5, 100});
    check_across(g.node(Dequantize{}, {scaled}), "quantize cast requantize dequantize");
  }
}

TEST_CASE("a reduction that drops axes leaves only the transpose that is still needed") {
  for (const auto& [axes, after] : std::map<Sizes, std::string>{
           {{1, 2}, ""}, {{3}, ""}, {{1}, " transpose"}, {{0, -2}, " transpose"}}) {
    Sketch g;
    const ValueId y = g.node(Conv{kChannelsLast}, {g.input({2, 4, 5, 3}), g.random({6, 3, 1, 1})});
    g.output(g.node(Reduce{.axes = axes, .keep_axes = false}, {y}));
    CHECK(operators_of(lower_layouts(g)) == "transpose conv reduce_mean" + after);
    check_equivalent(g, lower_layouts(g));
  }
}

TEST_CASE("a pad of a channels-last input still folds after lowering") {
  Sketch g;
  const ValueId x = g.node(Pad{}, {g.input({1, 4, 5, 3}), g.fixed(list({0, 1, 2, 0, 0, 3, 0, 0}))});
  g.output(g.node(Conv{{.layout = Layout::nhwc}}, {x, g.random({2, 3, 3, 3})}));
  const Graph folded = fold_padding(lower_layouts(g));
  CHECK(operators_of(folded) == "transpose conv transpose");
  check_equivalent(g, folded);
}

TEST_CASE("chains") {
  Sketch g;
  const ValueId x = g.input({1, 2, 3});
  const auto conv = [&](ValueId from) { return g.node(Conv{}, {from, g.random({2, 2, 1})}); };
  const ValueId first = conv(x);

  SUBCASE("a residual joins the later convolution") {
    g.output(g.relu(g.add(conv(x), first)));
    CHECK(chains_of(g) == "n0 n1+n2+n3");
  }
  SUBCASE("a chain waits for a follower's other operand") {
    const ValueId shared = conv(x);
    g.output(g.subtract(shared, first));
    g.output(shared);
    CHECK(chains_of(g) == "n1 n0+n2");
  }
  SUBCASE("an output ends its chain, so a convolution keeps its negative values") {
    g.output(first);
    g.output(g.add(g.relu(first), x));
    CHECK(chains_of(g) == "n0 n1+n2");
  }
  SUBCASE("a result that is used twice is stored") {
    g.output(g.multiply(first, first));
    CHECK(chains_of(g) == "n0 n1");
  }
  SUBCASE("a follower may not broadcast the result") {
    g.output(g.add(first, g.random({4, 1, 1})));
    CHECK(chains_of(g) == "n0 n1");
  }
  SUBCASE("a follower may change the type") {
    g.output(g.relu(g.node(Quantize{}, {first}, {DType::u8, 0.5, 3})));
    CHECK(chains_of(g) == "n0+n1+n2");
  }
  SUBCASE("a view heads no chain") {
    g.output(g.relu(g.node(Flatten{}, {first})));
    CHECK(chains_of(g) == "n0 n1 n2");
  }
}

}  // namespace
}  // namespace inlay::testing
