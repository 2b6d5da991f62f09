#include "frontends/native/names.h"

#include <fmt/format.h>

#include <unordered_map>

namespace inlay::native {

std::vector<std::string> distinct_names(const graph::Graph& graph) {
  std::vector<std::string> names;
  std::unordered_map<std::string_view, int> counts;
  for (const graph::Value& value : graph.values()) {
    const std::string& name = value.name;
    const int count = ++counts[name];
    const bool stands_alone = count == 1 && !name.empty() && without_suffix(name) == name;
    names.push_back(stands_alone ? name : fmt::format("{}#{}", name, count));
  }
  return names;
}

std::string without_suffix(std::string_view name) {
  const size_t mark = name.find_last_not_of("0123456789");
  const bool has_suffix =
      mark != std::string_view::npos && name[mark] == '#' && mark + 1 < name.size();
  return std::string(has_suffix ? name.substr(0, mark) : name);
}

}  // namespace inlay::native
