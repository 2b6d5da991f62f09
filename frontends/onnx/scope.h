// The graph under construction, and what each of the model's names means in it.

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontends/onnx/proto.h"
#include "frontends/onnx/tensors.h"
#include "graph/graph.h"
#include "graph/passes/passes.h"

namespace inlay::onnx {

using Labels = std::map<std::string, Quantization>;  // By the name of an input.

class Scope {
 public:
  // `model` must outlive the scope.
  Scope(const proto::Model& model, const std::optional<std::filesystem::path>& directory,
        graph::Evaluator evaluate);

  graph::Graph& graph() { return graph_; }
  TensorLoader& tensors() { return tensors_; }

  bool is_initializer(const std::string& name) const { return initializers_.contains(name); }

  // Whether a node reads the value, or the model returns it.
  bool is_used(const std::string& name) const { return used_.contains(name); }

  // An initializer joins the graph when it is first asked for.
  graph::ValueId find(const std::string& name);

  void define(const std::string& name, graph::ValueId value);

  // Notes that the name stands for a value that could not be made, unless it already has one.
  void give_up_on(const std::string& name) { values_.try_emplace(name); }

  // Whether the value is a constant, or is computed from constants alone.
  bool is_constant(graph::ValueId value);

  // Its elements, if so.
  std::optional<graph::Constant> evaluate(graph::ValueId value);

  // If the value is an input of the model, notes how it is read. The last suggestion stands.
  void suggest_label(graph::ValueId value, const Encoding& encoding);
  const Labels& suggested_labels() const { return suggested_labels_; }

 private:
  graph::Graph graph_;
  TensorLoader tensors_;
  graph::Evaluator evaluate_;
  std::unordered_map<std::string, const proto::Tensor*> initializers_;
  std::unordered_map<std::string, std::optional<graph::ValueId>> values_;
  std::unordered_set<std::string> used_;
  std::vector<bool> is_constant_;  // For each value, as far as any has been asked about.
  Labels suggested_labels_;
};

}  // namespace inlay::onnx
