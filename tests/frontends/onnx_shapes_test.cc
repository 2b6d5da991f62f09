// Sizes that vary: the arithmetic on them, the branches that they decide, and those that cannot be.

#include <doctest/doctest.h>

#include <string>

#include "tests/frontends/evaluation.h"
#include "tests/frontends/onnx_builder.h"
#include "tests/graph/sketch.h"
#include "tests/support/errors.h"

namespace inlay::testing::onnx_format {
namespace {

graph::Graph planned(const graph::Graph& graph, const Sizes& x) {
  return graph::specialize(graph, {{"x", x}}, ops::reference::evaluate);
}

std::string result_shape(const graph::Graph& graph) {
  return to_string(graph.value(graph.outputs().front().value).type.shape);
}

// It has the input "x", its sizes as the lists "n0", "n1"..., and the lists "0" to "4" and "-1".
OnnxModel with_sizes(const Shape& shape) {
  OnnxModel model(17);
  model.input("x", shape).node("Shape", {"x"}, {"sizes"});
  for (int64_t i = -1; i <= 4; ++i) model.initializer(std::to_string(i), list({i}));
  for (size_t i = 0; i < shape.size(); ++i) {
    model.node("Gather", {"sizes", std::to_string(i)}, {"n" + std::to_string(i)});
  }
  return model;
}

Message branches(const OnnxModel& yes, const OnnxModel& no) {
  return yes.as_branch("then_branch") + no.as_branch("else_branch");
}

OnnxModel branch_of(const std::string& op, const Names& inputs, const Message& attributes = {}) {
  return OnnxModel(17).node(op, inputs, {"inner"}, attributes).output("inner");
}

TEST_CASE("dimensions keep their names through shape arithmetic, which planning folds away") {
  OnnxModel model = with_sizes({"batch", "steps", 12});
  model.node("Concat", {"n0", "n1", "-1", "4"}, {"heads"}, integer("axis", 0));
  const graph::Graph graph = model.node("Reshape", {"x", "heads"}, {"y"}).output("y").read();
  CHECK(result_shape(graph) == "{batch}x{steps}x3x4");
  CHECK(result_shape(planned(graph, {2, 7, 12})) == "2x7x3x4");
  CHECK(operators_of(planned(graph, {2, 7, 12})) == "reshape");
}

TEST_CASE("so they do through PyTorch's spelling of expand") {
  OnnxModel model = with_sizes({"batch", 5});
  model.initializer("token", floats({1, 1, 2}, {1, 2}));
  model.node("Concat", {"n0", "-1", "-1"}, {"wanted"}, integer("axis", 0));
  model.node("Equal", {"wanted", "-1"}, {"kept"}).node("Where", {"kept", "1", "wanted"}, {"shape"});
  const graph::Graph graph = model.node("Expand", {"token", "shape"}, {"y"}).output("y").read();
  CHECK(result_shape(graph) == "{batch}x1x2");
  CHECK(evaluate(graph, 0, {{"x", {2, 5}}}).floats() == Floats{1, 2, 1, 2});
}

TEST_CASE("operands may follow from the sizes") {
  OnnxModel model = with_sizes({"n"});
  model.node("Range", {"n0", "0", "-1"}, {"down"}).node("Tile", {"down", "n0"}, {"tiled"});
  model.node("ConstantOfShape", {"sizes"}, {"zeros"}).node("Size", {"x"}, {"count"});
  model.node("Sub", {"n0", "1"}, {"rest"});
  model.node("Concat", {"rest", "1"}, {"lengths"}, integer("axis", 0));
  model.node("Split", {"down", "lengths"}, {"head", "tail"});
  const graph::Graph graph =
      model.output("tiled").output("zeros").output("count").output("head").read();
  CHECK(evaluate(graph, 0, {{"x", {3}}}).integers() == Sizes{3, 2, 1, 3, 2, 1, 3, 2, 1});
  CHECK(evaluate(graph, 1, {{"x", {2}}}).floats() == Floats{0, 0});
  CHECK(evaluate(graph, 2, {{"x", {9}}}).integers() == Sizes{9});
  CHECK(evaluate(graph, 3, {{"x", {4}}}).integers() == Sizes{4, 3, 2});
}

TEST_CASE("an If on a fixed size reads only the branch that it takes") {
  OnnxModel model = with_sizes({"batch", 1});
  model.node("Equal", {"n1", "1"}, {"single"});
  model.node("If", {"single"}, {"y"},
             branches(branch_of("Squeeze", {"x", "1"}), branch_of("Det", {"x"})));
  CHECK(result_shape(model.output("y").read()) == "{batch}");
}

TEST_CASE("an If on a size that varies is decided by each plan") {
  OnnxModel model = with_sizes({"n"});
  model.node("Equal", {"n0", "4"}, {"is_four"});

  SUBCASE("even if the other branch does not fit, and has an If of its own") {
    OnnxModel four(17);
    four.node("Reshape", {"x", "4"}, {"fitted"}).node("Shape", {"fitted"}, {"length"});
    four.node("Less", {"length", "n0"}, {"never"});
    four.node("If", {"never"}, {"z"},
              branches(branch_of("Exp", {"x"}), branch_of("Tanh", {"fitted"})));
    model.node("If", {"is_four"}, {"y"},
               branches(four.output("z"), branch_of("Concat", {"x", "x"}, integer("axis", 0))));
    const graph::Graph graph = model.output("y").read();
    CHECK(operators_of(planned(graph, {4})) == "reshape tanh");
    CHECK(operators_of(planned(graph, {3})) == "concat");
    CHECK(result_shape(planned(graph, {3})) == "6");
  }
  SUBCASE("what is unsupported in a branch is listed") {
    model.node("If", {"is_four"}, {"y"},
               branches(branch_of("Det", {"x"}), branch_of("DFT", {"x"})));
    check_error(ErrorCode::unsupported, {"Det (opset 17)", "DFT (opset 17)"},
                [&] { model.output("y").read(); });
  }
  SUBCASE("the branches must agree on the rank") {
    model.node("If", {"is_four"}, {"y"},
               branches(branch_of("Relu", {"x"}), branch_of("Unsqueeze", {"x", "0"})));
    check_error(ErrorCode::unsupported, {"If (opset 17)", "differ in rank"},
                [&] { model.output("y").read(); });
  }
}

TEST_CASE("shapes and branches that depend on values are refused, with the input's name") {
  OnnxModel model = with_sizes({"n"});
  model.input("k", {1}, kInt64)
      .node("Add", {"k", "n0"}, {"more"})
      .node("Less", {"k", "1"}, {"few"});
  model.node("TopK", {"x", "more"}, {"best", "places"}, named("top"));
  model.node("If", {"few"}, {"y"}, branches(branch_of("Relu", {"x"}), branch_of("Exp", {"x"})));
  check_error(
      ErrorCode::unsupported,
      {"TopK (opset 17): input 'K' decides a shape, but depends on the values of 'k', at 'top'",
       "If (opset 17): input 'cond' decides a shape, but depends on the values of 'k'"},
      [&] { model.output("y").read(); });
}

TEST_CASE("an impossible size says where the sizes first disagree") {
  SUBCASE("a skip connection") {
    OnnxModel model(17);
    model.input("x", {1, 1, "width"}).initializer("twice", floats({3}, {1, 1, 2}));
    model.node("MaxPool", {"x"}, {"half"},
               integers("kernel_shape", {2}) + integers("strides", {2}));
    model.node("Resize", {"half", "", "twice"}, {"whole"});
    const graph::Graph graph =
        model.node("Add", {"x", "whole"}, {"y"}, named("skip")).output("y").read();
    check_error(ErrorCode::invalid,
                {"with 'x' as 1x1x7, the sizes first disagree at node 'skip' (add): a (f32 1x1x7) "
                 "and b (f32 1x1x6)"},
                [&] { planned(graph, {1, 1, 7}); });
  }
  SUBCASE("a Split") {
    OnnxModel model(11);
    model.input("x", {"n"})
        .node("Split", {"x"}, {"a", "b"}, integers("split", {1, 2}) + named("cut"));
    const graph::Graph graph = model.output("b").read();
    check_error(ErrorCode::invalid, {"first disagree at node 'cut", "[3]: it has 4 elements"},
                [&] { planned(graph, {4}); });
  }
}

}  // namespace
}  // namespace inlay::testing::onnx_format
