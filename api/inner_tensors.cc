#include "api/inner_tensors.h"

#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "base/fail.h"
#include "base/near_names.h"

namespace inlay {
namespace {

// Each kind of name overrides those before it.
std::map<std::string, graph::ValueId> values_by_name(const graph::Graph& graph) {
  std::map<std::string, graph::ValueId> values;
  for (const graph::Node& node : graph.nodes()) values[node.name] = node.output;
  for (const graph::ValueId id : graph.inputs()) values[graph.value(id).name] = id;
  for (const graph::Node& node : graph.nodes()) values[graph.value(node.output).name] = node.output;
  for (const auto& [name, id] : graph.outputs()) values[name] = id;
  return values;
}

}  // namespace

std::vector<TensorInfo> inner_tensors(const graph::Graph& graph) {
  const auto values = values_by_name(graph);
  std::vector<TensorInfo> tensors;
  for (const graph::Node& node : graph.nodes()) {
    const graph::Value& value = graph.value(node.output);
    if (values.at(value.name) == node.output) tensors.push_back({value.name, value.type});
  }
  return tensors;
}

std::vector<graph::Output> find_tensors(const graph::Graph& graph,
                                        const std::vector<std::string>& names) {
  const auto values = values_by_name(graph);
  std::vector<graph::Output> found;
  for (const std::string& name : names) {
    if (!values.contains(name)) {
      const auto known = std::views::keys(values);
      fail(ErrorCode::invalid, "the model has no output or tensor '{}'; the nearest names are '{}'",
           name, fmt::join(near_names(name, {known.begin(), known.end()}), "', '"));
    }
    found.push_back({name, values.at(name)});
  }
  return found;
}

}  // namespace inlay
