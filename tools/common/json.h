// A plan as JSON. `plan --json` prints it, and the viewer's page carries it.

#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "inlay/plan_report.h"

namespace inlay::tools {

using Json = nlohmann::ordered_json;

Json describe(const PlanReport& plan);
Json describe(const MemoryReport& memory);

template <class Item>
Json describe_all(std::span<const Item> items, Json (*describe)(const Item&)) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(describe(item));
  return array;
}

// Pure ASCII: bytes in names that are not UTF-8 become U+FFFD. An indent of -1 gives one line.
std::string dump(const Json& json, int indent = 2);

}  // namespace inlay::tools
