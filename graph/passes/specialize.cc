#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string>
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

}  // namespace

Graph specialize(const Graph& graph, const std::map<std::string, Sizes>& shapes,
                 const Evaluator& evaluate) {
  const auto rule = [&](Rewriter& rewriter, const Node& node) {
    if (!is_known(rewriter.graph().value(node.output).type.shape)) {
      unsupported(
          "{}: its shape depends on the values of a tensor, so it cannot be planned; export the "
          "model with that operand as a constant",
          describe(node));
    }
    return fold_constant(rewriter.graph(), node, evaluate);
  };
  return Rewriter::apply(graph, rule, input_shapes(graph, shapes));
}

}  // namespace inlay::graph
