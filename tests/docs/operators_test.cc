// docs/operators.md is what the planner answers when it is given each operator in each type.
// `./dev bazel run //tests/docs:operators_test` writes the page; as a test, it checks it.

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "frontends/onnx/onnx.h"
#include "inlay/error.h"
#include "runtime/planner/planner.h"

namespace inlay::testing {
namespace {

using namespace graph;

constexpr std::string_view kPage = "docs/operators.md";
constexpr size_t kPageWidth = 100;

struct Type {
  std::string_view name;
  DType dtype;
  bool quantized = false;
};

constexpr auto kTypes = std::to_array<Type>({{"f32", DType::f32},
                                             {"f16", DType::f16},
                                             {"q8", DType::i8, true},
                                             {"f64", DType::f64},
                                             {"i32", DType::i32},
                                             {"i64", DType::i64},
                                             {"bool", DType::boolean}});

// The operands of a sample: an input or a constant of the type being tried, or one of a fixed type.
struct Data {
  Sizes sizes;
};
struct Weights {
  Sizes sizes;
};
using Given = std::variant<Data, Weights, TensorType, Constant>;

struct Sample {
  Op op;
  std::vector<Given> operands;
  std::string note;
};

Constant list(const Sizes& integers) { return Constant::of({std::ssize(integers)}, integers); }

std::vector<Sample> samples() {
  const Data image{{1, 8, 6, 6}};
  const Weights filters{{8, 8, 3, 3}};
  const Weights channels{{8}};
  const TensorType indices{DType::i64, {1}};
  const Constant twice = Constant::of<float>({4}, {1, 1, 2, 2});
  const Constant border = list({0, 0, 1, 1, 0, 0, 1, 1});
  std::vector<Sample> all = {
      {Conv{}, {image, filters}},
      {Deconv{}, {image, filters}},
      {MatMul{}, {image, Weights{{6, 8}}}, "by constant weights"},
      {MatMul{}, {image, image}, "of two computed tensors"},
      {Attention{}, {image, image, image}},
      {Recurrent{}, {Data{{4, 1, 32}}, Weights{{32, 8}}}},
      {Recurrent{Recurrent::Kind::gru}, {Data{{4, 1, 24}}, Weights{{24, 8}}}},
      {Recurrent{Recurrent::Kind::tanh}, {Data{{4, 1, 8}}, Weights{{8, 8}}}},
      {Recurrent{Recurrent::Kind::relu}, {Data{{4, 1, 8}}, Weights{{8, 8}}}},
      {BatchNorm{}, {image, channels, channels, channels, channels}},
      {Normalize{.axes = {-1}}, {image, Weights{{6}}, Weights{{6}}}},
      {Softmax{}, {image}},
      {Pool{.kernel = {2, 2}}, {image}},
      {Pool{.kind = Pool::Kind::average, .kernel = {2, 2}}, {image}},
      {Resize{}, {image, twice}, "nearest"},
      {Resize{.mode = Resize::Mode::linear}, {image, twice}, "linear"},
      {Resize{.mode = Resize::Mode::cubic}, {image, twice}, "cubic, antialiased or of a region"},
      {GridSample{}, {image, Data{{1, 4, 4, 2}}}},
      {InsertZeros{{.strides = {2, 2}}}, {image}},
      {Pad{}, {image, border}, "with a constant"},
      {Pad{Pad::Mode::reflect}, {image, border}, "by reflect, edge or wrap"},
      {Concat{}, {image, image}},
      {Slice{}, {image, list({1}), list({3}), list({2})}},
      {Transpose{{0, 2, 3, 1}}, {image}},
      {Reshape{}, {image, list({8, -1})}},
      {Flatten{}, {image}},
      {Squeeze{{0}}, {image}},
      {Unsqueeze{{0}}, {image}},
      {Expand{}, {image, list({2, 1, 1, 1})}},
      {Gather{1}, {image, indices}},
      {Lookup{}, {image, indices, indices}},
      {Scatter{}, {image, Data{{6, 6}}, indices, indices}},
      {Select{}, {TensorType{DType::boolean, {6}}, image, image}},
      {TopIndices{}, {image, list({1})}},
      {RunningSum{1}, {image}},
      {Cast{}, {image}, "to f32"},
      {Quantize{}, {image}},
      {Dequantize{}, {image}},
      {Requantize{.kind = Requantize::Kind::integer}, {image, list({0}), list({1})}},
      {Clamp{.low = 0, .high = 6}, {image}},
  };
  // An operator's name falls back to kName after its last kind.
  const auto add_kinds = [&]<class T>(T op, const std::vector<Given>& operands) {
    for (; name_of(op) != T::kName; op.kind = static_cast<T::Kind>(static_cast<int>(op.kind) + 1)) {
      all.push_back({op, operands});
    }
  };
  add_kinds(Unary{.alpha = 0.5F}, {image});
  add_kinds(Binary{}, {image, Weights{{8, 1, 1}}});
  add_kinds(Compare{}, {image, image});
  add_kinds(Reduce{.axes = {2, 3}}, {image});
  return all;
}

// Nothing, if the operator does not take the type.
std::optional<Graph> graph_of(const Sample& sample, const Type& type) {
  const std::optional<Quantization> quantization =
      type.quantized ? std::optional(Quantization{{1}, {0}}) : std::nullopt;
  Graph graph;
  Node node{.name = "sample", .op = sample.op};
  for (const Given& operand : sample.operands) {
    const std::string name = std::to_string(node.inputs.size());
    if (const auto* data = std::get_if<Data>(&operand)) {
      node.inputs.push_back(
          graph.add_input(name, {type.dtype, to_shape(data->sizes), quantization}));
    } else if (const auto* weights = std::get_if<Weights>(&operand)) {
      const std::vector<std::byte> zeros(element_count(weights->sizes) * size_of(type.dtype));
      node.inputs.push_back(
          graph.add_constant(name, {type.dtype, weights->sizes, Bytes(zeros)}, quantization));
    } else if (const auto* fixed = std::get_if<TensorType>(&operand)) {
      node.inputs.push_back(graph.add_input(name, *fixed));
    } else {
      node.inputs.push_back(graph.add_constant(name, std::get<Constant>(operand)));
    }
  }
  const bool is_layer = is_any_of<Conv, Deconv, MatMul>(sample.op);
  if (is_any_of<Quantize, Requantize>(sample.op) || (is_layer && type.quantized))
    node.encoding = Encoding{};
  try {
    graph.add_output("result", graph.add_node(node));
  } catch (const Error&) {
    return std::nullopt;
  }
  return graph;
}

bool has_own_kernel(const Graph& graph, Backend backend) {
  const PlanReport report = runtime::plan(graph, {.backend = backend, .threads = 1},
                                          std::make_shared<runtime::WeightCache>())
                                .report;
  const std::string_view wanted = backend == Backend::cpu ? "cpu" : "opencl";
  return std::ranges::all_of(report.steps, [&](const StepReport& step) {
    return step.backend == wanted || step.op == "copy" || step.method == "view";
  });
}

// The cells for the types that it takes, then for those that each back end has a kernel for.
std::string cells_of(const Sample& sample) {
  std::array<std::vector<std::string_view>, 3> cells;
  for (const Type& type : kTypes) {
    const std::optional<Graph> graph = graph_of(sample, type);
    if (!graph) continue;
    cells[0].push_back(type.name);
    if (has_own_kernel(*graph, Backend::cpu)) cells[1].push_back(type.name);
    if (has_own_kernel(*graph, Backend::opencl)) cells[2].push_back(type.name);
  }
  std::string text;
  for (const auto& cell : cells) {
    text += cell.size() == kTypes.size() ? " any |"
            : cell.empty()               ? " |"
                                         : fmt::format(" {} |", fmt::join(cell, " "));
  }
  return text;
}

// The kinds of one operator share a row if their cells are the same.
std::string table() {
  struct Row {
    size_t op;
    std::string cells;
    std::vector<std::string> names;
  };
  std::vector<Row> rows;
  for (const Sample& sample : samples()) {
    const std::string cells = cells_of(sample);
    auto row = std::ranges::find_if(rows, [&](const Row& other) {
      return other.op == sample.op.index() && other.cells == cells;
    });
    if (row == rows.end()) row = rows.insert(row, {sample.op.index(), cells});
    row->names.push_back(
        fmt::format("`{}`{}{}", name_of(sample.op), sample.note.empty() ? "" : " ", sample.note));
  }
  std::string text = "| Operator | Takes | CPU | OpenCL |\n|---|---|---|---|\n";
  for (const Row& row : rows)
    text += fmt::format("| {} |{}\n", fmt::join(row.names, ", "), row.cells);
  return text;
}

std::string wrapped(const std::vector<std::string>& names) {
  std::string text;
  size_t line_start = 0;
  for (const std::string& name : names) {
    if (text.size() - line_start + name.size() >= kPageWidth) {
      text.back() = '\n';
      line_start = text.size();
    }
    text += name + (&name == &names.back() ? ".\n" : ", ");
  }
  return text;
}

std::string page() {
  std::string text = fmt::format(R"(# Operators

This page is generated: `./dev bazel run //tests/docs:operators_test` writes it.

## The graph's operators

Every frontend lowers onto these, and plans and `--method` use their names.
[`graph/operators.h`](../graph/operators.h) defines them.

The reference kernels compute every type under "Takes". The other columns are the types for which a
back end has a method of its own, or needs none; the rest fall back to the reference kernels, on the
host. `q8` is u8 or i8, [quantised](quantization.md). Each row is planned for a small picture, and a
method may decline other shapes: `inlay plan` says which one a model's node gets, and why.

{}
`shape_of`, `iota` and `choose` follow from the sizes of the inputs, so planning works them out.

## ONNX's operators

[ONNX import](onnx.md) gives their limits.
)",
                                 table());
  for (const auto& [domain, names] : onnx::operator_names()) {
    text += fmt::format("\n### `{}`: {} operators\n\n{}", domain.empty() ? "ai.onnx" : domain,
                        names.size(), wrapped(names));
  }
  return text;
}

TEST_CASE("every operator has a sample, or is folded away") {
  std::set<size_t> covered = {Op(ShapeOf{}).index(), Op(Iota{}).index(), Op(Choose{}).index()};
  for (const Sample& sample : samples()) covered.insert(sample.op.index());
  CHECK(covered.size() == std::variant_size_v<Op>);
}

TEST_CASE("the page is current") {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* checkout = std::getenv("BUILD_WORKSPACE_DIRECTORY")) {
    std::ofstream(fmt::format("{}/{}", checkout, kPage)) << page();
    return;
  }
  std::ifstream file{std::string(kPage)};
  INFO("to write it anew: ./dev bazel run //tests/docs:operators_test");
  CHECK(std::string(std::istreambuf_iterator<char>(file), {}) == page());
}

}  // namespace
}  // namespace inlay::testing
