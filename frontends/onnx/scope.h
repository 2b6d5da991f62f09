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
  // `model` must outlive the scope, and so must each branch that is entered.
  Scope(const proto::Graph& model, const std::optional<std::filesystem::path>& directory,
        graph::Evaluator evaluate);

  graph::Graph& graph() { return graph_; }
  TensorLoader& tensors() { return tensors_; }

  // The names that a branch of an If defines last until it is left, and hide those outside it.
  void enter(const proto::Graph& branch);
  void leave() { levels_.pop_back(); }

  bool is_initializer(const std::string& name) const {
    return levels_.back().initializers.contains(name);
  }

  // Whether a node reads the value, or the model returns it.
  bool is_used(const std::string& name) const { return used_.contains(name); }

  // An initializer joins the graph when it is first asked for.
  graph::ValueId find(const std::string& name);

  void define(const std::string& name, graph::ValueId value);

  // Notes that the name stands for a value that could not be made, unless it already has one.
  void give_up_on(const std::string& name) { levels_.back().values.try_emplace(name); }

  // Whether the value is a constant, or is computed from constants alone.
  bool is_constant(graph::ValueId value) { return origin_of(value).is_constant; }

  // Its elements, if so.
  std::optional<graph::Constant> evaluate(graph::ValueId value);

  // The name of an input of the model whose elements the value needs, if there is one. Otherwise it
  // follows from constants and sizes, and planning works it out.
  std::optional<std::string> input_behind(graph::ValueId value);

  // A constant in place of a few integers that can be worked out already; otherwise the value. The
  // graph infers far more from a constant, and no plan has to compute it again.
  graph::ValueId settled(graph::ValueId value);

  // If the value is an input of the model, notes how it is read. The last suggestion stands.
  void suggest_label(graph::ValueId value, const Encoding& encoding);
  const Labels& suggested_labels() const { return suggested_labels_; }

 private:
  struct Level {
    std::unordered_map<std::string, const proto::Tensor*> initializers;
    std::unordered_map<std::string, std::optional<graph::ValueId>> values;
  };

  struct Origin {
    bool is_constant = true;
    graph::ValueId input = graph::kAbsent;
  };

  void note_uses(const proto::Graph& source);
  Origin origin_of(graph::ValueId value);

  graph::Graph graph_;
  TensorLoader tensors_;
  graph::Evaluator evaluate_;
  std::vector<Level> levels_;  // The model's, then each branch's that has been entered.
  std::unordered_set<std::string> used_;
  std::vector<Origin> origins_;  // For each value, as far as any has been asked about.
  Labels suggested_labels_;
};

}  // namespace inlay::onnx
