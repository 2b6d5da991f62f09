// The graph under construction, and what each of the file's tensors is in it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "frontends/tflite/file.h"
#include "graph/graph.h"

namespace inlay::tflite {

class Scope {
 public:
  // `file` must outlive the scope.
  explicit Scope(const File& file);

  const File& file() const { return file_; }
  graph::Graph& graph() { return graph_; }

  // The tensor's own, or "tensor_7" if it has none.
  std::string name_of(int64_t tensor) const;

  // A constant joins the graph when it is first asked for.
  graph::ValueId find(int64_t tensor);

  void define(int64_t tensor, graph::ValueId value);

  // Notes that the tensor's value could not be made, unless it already has one.
  void give_up_on(int64_t tensor) { values_.try_emplace(tensor); }

 private:
  const File& file_;
  graph::Graph graph_;
  std::unordered_map<int64_t, std::optional<graph::ValueId>> values_;
};

}  // namespace inlay::tflite
