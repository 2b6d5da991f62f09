// The graph nodes that one operator of a file becomes. Each importer's Node adds to this the means
// to read its own format.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace inlay::frontends {

// The axes from `begin` up to, but without, `end`.
Sizes axis_range(int64_t begin, int64_t end);

// What a squeeze removes if it names no axes.
Sizes axes_of_size_one(const Shape& shape);

class Expansion {
 public:
  using ValueId = graph::ValueId;

  // `name` is the operator's. What is added is named after it, as in "dense/add".
  Expansion(graph::Graph& graph, std::string name) : graph_(graph), name_(std::move(name)) {}

  TensorType type(ValueId value) const { return graph_.value(value).type; }
  int64_t rank(ValueId value) const { return std::ssize(type(value).shape); }

  // Values on the way to the result.

  ValueId add(graph::Op op, std::vector<ValueId> inputs, std::optional<Encoding> encoding = {});
  ValueId add(graph::Constant constant);
  ValueId add_list(const Sizes& integers);
  ValueId add_scalar(float number, DType dtype);
  ValueId add_shape_of(ValueId value);

  // Refusals. Lowering goes on after one, to find the others, but produces nothing.

  void refuse(std::string what) { refusals_.push_back(std::move(what)); }
  const std::vector<std::string>& refusals() const { return refusals_; }

 protected:
  std::string helper_name(std::string_view role) const;
  ValueId add_node(const std::string& name, graph::Op op, std::vector<ValueId> inputs,
                   std::string output_name, std::optional<Encoding> encoding = {});

 private:
  graph::Graph& graph_;
  std::string name_;
  std::vector<std::string> refusals_;
};

}  // namespace inlay::frontends
