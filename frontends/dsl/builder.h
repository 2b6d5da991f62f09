// What a Net and its Tensors share: the growing graph, the weights and the open scopes.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontends/dsl/weights/reader.h"
#include "graph/graph.h"
#include "inlay/net.h"

namespace inlay::dsl {

class Builder : public std::enable_shared_from_this<Builder> {
 public:
  Builder(graph::Graph graph, WeightReader weights)
      : graph_(std::move(graph)), weights_(std::move(weights)) {}

  static Builder& of(const Tensor& tensor) { return *tensor.builder_; }

  // A constant, and whatever comes of constants alone, has none, and so goes with either.
  static std::optional<Layout> layout_of(const Tensor& tensor) { return tensor.layout_; }

  graph::Graph& graph() { return graph_; }
  const WeightReader& weights() const { return weights_; }

  Tensor tensor(graph::ValueId id, std::optional<Layout> layout = {}) {
    return {shared_from_this(), id, layout};
  }
  graph::ValueId id_of(const Tensor& tensor) const;  // Throws if it is another net's.

  void enter(const std::string& scope) { scopes_.push_back(scoped(scope)); }
  void leave() { scopes_.pop_back(); }
  std::string scoped(const std::string& name) const;

  // "relu#1", then "relu#2" and so on, within the scope.
  std::string next_name(std::string_view kind);

  // Adds a constant, unless an equal one has this name. Layers then share its packed form too.
  Tensor add_weight(const std::string& name, const graph::Constant& constant,
                    const std::optional<Quantization>& quantization = {});

 private:
  graph::Graph graph_;
  WeightReader weights_;
  std::vector<std::string> scopes_;  // Each in full, the innermost last.
  std::map<std::string, int> unnamed_counts_;
  std::multimap<std::string, graph::ValueId> added_weights_;
};

}  // namespace inlay::dsl
