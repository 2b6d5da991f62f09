#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "graph/passes/fold_constants.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

// The size that a named dimension has been given, and by which input.
struct Binding {
  int64_t size;
  std::string input;
};
using Bindings = std::map<std::string, Binding>;

const Value& input_named(const Graph& graph, const std::string& name) {
  std::vector<std::string_view> names;
  for (const ValueId id : graph.inputs()) {
    if (graph.value(id).name == name) return graph.value(id);
    names.push_back(graph.value(id).name);
  }
  fail(ErrorCode::invalid, "the model has no input '{}'; its inputs are: {}", name,
       fmt::join(names, ", "));
}

// Checks `sizes` against the model and the inputs before, and notes the named dimensions.
void bind_names(const Value& input, const Sizes& sizes, Bindings& bindings) {
  const Shape& declared = input.type.shape;
  const auto allows = [](const Dim& dim, int64_t size) {
    return dim.known() ? size == dim.size : size >= 0;
  };
  require(std::ranges::equal(declared, sizes, allows), "input '{}' must be {}, but {} was given",
          input.name, to_string(declared), to_string(sizes));
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const Dim& dim = declared[axis];
    if (dim.known() || dim.name.empty()) continue;
    const Binding& first = bindings.try_emplace(dim.name, sizes[axis], input.name).first->second;
    require(first.size == sizes[axis],
            "the dimension '{}' is {} in input '{}' and {} in input '{}', but must be the same",
            dim.name, first.size, first.input, sizes[axis], input.name);
  }
}

// "1x3xHxW": the shape with letters for what the user has to fill in.
std::string as_template(const Shape& shape) {
  const auto open = std::ranges::count(shape, false, &Dim::known);
  std::vector<std::string> parts;
  int seen = 0;
  for (const Dim& dim : shape) {
    if (dim.known()) {
      parts.push_back(std::to_string(dim.size));
    } else {
      parts.emplace_back(open != 2 ? "N" : seen++ == 0 ? "H" : "W");
    }
  }
  return fmt::to_string(fmt::join(parts, "x"));
}

// The shape of an input that was given none: named dimensions as bound, and a batch of 1.
Shape implied_shape(const Value& input, const Bindings& bindings) {
  Shape shape = input.type.shape;
  for (Dim& dim : shape) {
    if (!dim.known() && bindings.contains(dim.name)) dim = bindings.at(dim.name).size;
  }
  if (!shape.empty() && !shape[0].known()) shape[0] = 1;
  require(is_known(shape), "input '{0}' is {1}: give its shape, as in --shape {0}={2}", input.name,
          to_string(input.type.shape), as_template(shape));
  return shape;
}

std::vector<Shape> input_shapes(const Graph& graph, const std::map<std::string, Sizes>& given) {
  Bindings bindings;
  for (const auto& [name, sizes] : given) bind_names(input_named(graph, name), sizes, bindings);
  std::vector<Shape> shapes;
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    const auto entry = given.find(input.name);
    shapes.push_back(entry != given.end() ? to_shape(entry->second)
                                          : implied_shape(input, bindings));
  }
  return shapes;
}

// An input of the graph whose elements the value needs, if there is one.
const Value* input_behind(const Graph& graph, ValueId id) {
  while (const Node* node = graph.producer(id)) {
    const auto is_computed = [&](ValueId operand) {
      return operand != kAbsent && graph.constant(operand) == nullptr;
    };
    const auto operand = std::ranges::find_if(node->inputs, is_computed);
    if (operand == node->inputs.end()) return nullptr;
    id = *operand;
  }
  return id == kAbsent || graph.constant(id) != nullptr ? nullptr : &graph.value(id);
}

// An operator's data comes first, and the operands that decide its shape come last.
[[noreturn]] void refuse_open_shape(const Graph& graph, const Node& node) {
  std::string source = "a tensor";
  for (const ValueId id :
       std::span(node.inputs).first(is_any_of<Choose>(node.op) ? 1 : node.inputs.size())) {
    if (const Value* input = input_behind(graph, id)) source = fmt::format("'{}'", input->name);
  }
  unsupported(
      "{}: its shape depends on the values of {}, so it cannot be planned; export the model with "
      "that operand as a constant",
      describe(node), source);
}

// Exporters leave these wherever some other size would need them.
bool changes_nothing(const Graph& graph, const Node& node) {
  if (!is_any_of<Expand, Pad>(node.op)) return false;
  const auto is_zero = [](int64_t pad) { return pad == 0; };
  if (is_any_of<Pad>(node.op))
    return std::ranges::all_of(graph.constant(node.inputs[1])->integers(), is_zero);
  return graph.value(node.output).type == graph.value(node.inputs[0]).type;
}

Graph with_shapes(Graph graph, const std::vector<Shape>& shapes, const Evaluator& evaluate) {
  const auto rule = [&](Rewriter& rewriter, const Node& node) -> std::optional<ValueId> {
    Graph& built = rewriter.graph();
    if (!is_known(built.value(node.output).type.shape)) refuse_open_shape(built, node);
    if (changes_nothing(built, node)) return node.inputs[0];
    return fold_constant(built, node, evaluate);
  };
  return Rewriter::apply(std::move(graph), rule, shapes);
}

// Which way a Choose goes, if its condition can be worked out. It may itself lie in a branch that
// these sizes do not fit; if that branch is taken after all, the error comes again.
std::optional<bool> decision_of(const Graph& graph, const Node& choice,
                                const std::vector<Shape>& shapes, const Evaluator& evaluate) {
  try {
    const Graph part =
        with_shapes(with_outputs(graph, {{"condition", choice.inputs[0]}}), shapes, evaluate);
    const Constant* condition = part.constant(part.outputs().front().value);
    return condition != nullptr ? std::optional(condition->at<uint8_t>(0) != 0) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Replaces the first Choose that can be decided by its choice. False if there is none.
bool decide_one(Graph& graph, const std::vector<Shape>& shapes, const Evaluator& evaluate) {
  for (const Node& choice : graph.nodes()) {
    if (!is_any_of<Choose>(choice.op)) continue;
    const std::optional<bool> holds = decision_of(graph, choice, shapes, evaluate);
    if (!holds) continue;
    const auto rule = [id = choice.output, operand = *holds ? 1 : 2](Rewriter& rewriter,
                                                                     const Node& node) {
      return rewriter.original_output() == id ? std::optional(node.inputs[operand]) : std::nullopt;
    };
    graph = Rewriter::apply(std::move(graph), rule);
    return true;
  }
  return false;
}

// For messages: "'x' as 1x3x5x5", for each input whose sizes were open.
std::string describe_choice(const Graph& graph, const std::vector<Shape>& shapes) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Value& input = graph.value(graph.inputs()[i]);
    if (is_known(input.type.shape)) continue;
    parts.push_back(fmt::format("'{}' as {}", input.name, to_string(shapes[i])));
  }
  return fmt::to_string(fmt::join(parts, " and "));
}

}  // namespace

Graph specialize(const Graph& graph, const std::map<std::string, Sizes>& shapes,
                 const Evaluator& evaluate) {
  const std::vector<Shape> chosen = input_shapes(graph, shapes);
  try {
    Graph decided = graph;
    while (decide_one(decided, chosen, evaluate)) {
    }
    return with_shapes(std::move(decided), chosen, evaluate);
  } catch (const Error& error) {
    const std::string choice = describe_choice(graph, chosen);
    if (error.code() != ErrorCode::invalid || choice.empty()) throw;
    fail(error.code(), "with {}, the sizes first disagree at {}", choice, error.what());
  }
}

}  // namespace inlay::graph
