// What stands behind a Weights handle: tensors by name, as they are stored.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/constant.h"

namespace inlay::dsl {

// A weight that a layer asks for.
struct Wanted {
  std::string name;
  Sizes sizes;

  // A source that makes weights up draws them evenly from `centre - spread` to `centre + spread`.
  float centre = 0;
  float spread = 1;

  int64_t channel_axis = 0;  // Along which it may have a scale for each index.
};

class WeightSource {
 public:
  virtual ~WeightSource() = default;

  // For messages: a path, or "the arrays".
  virtual std::string origin() const = 0;
  virtual std::vector<std::string> names() const = 0;

  // Whatever has that name, of any type and shape.
  virtual std::optional<graph::Constant> find(const Wanted& wanted) const = 0;
};

// The keys of a map.
std::vector<std::string> names_in(const auto& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& [name, entry] : entries) names.push_back(name);
  return names;
}

}  // namespace inlay::dsl
