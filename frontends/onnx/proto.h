// An ONNX file as plain structs. Only proto.cc knows how protocol buffers are parsed, and nothing
// here is checked beyond that: meaning is the importer's business.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "inlay/types.h"

namespace inlay::onnx::proto {

// Those of ONNX's element types that have a list of their own in a tensor.
inline constexpr int kFloat = 1;
inline constexpr int kInt64 = 7;
inline constexpr int kDouble = 11;

struct Tensor {
  std::string name;
  int element_type = 0;
  Sizes sizes;
  Bytes data;
  bool widened = false;  // Each element of `data` takes 32 bits, whatever its type.
  std::optional<std::map<std::string, std::string>> side_file;  // Where the data is instead.
};

struct Graph;
using Branch = std::shared_ptr<const Graph>;

struct Attribute {
  std::string name;
  // Empty for the kinds that no operator here reads.
  std::variant<std::monostate, int64_t, float, std::string, Sizes, std::vector<float>,
               std::vector<std::string>, Tensor, Branch>
      value;
};

struct Node {
  std::string name;  // If the file gives none, its operator and position, as in "Conv_12".
  std::string domain;
  std::string op_type;
  std::vector<std::string> inputs;  // An empty name leaves an optional one out.
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;
};

struct Input {
  std::string name;
  std::optional<int> element_type;  // None unless it is a tensor.
  std::optional<Shape> shape;
};

struct Graph {
  std::string name;
  std::vector<Input> inputs;
  std::vector<std::string> outputs;
  std::vector<Tensor> initializers;
  std::vector<std::string> sparse_initializers;
  std::vector<Node> nodes;
};

struct Model {
  Graph graph;
  std::map<std::string, int64_t> opsets;  // By domain. ONNX's own is "", here and in nodes.
};

// Raw tensor data stays a slice of `bytes`.
Model parse(const Bytes& bytes);

}  // namespace inlay::onnx::proto
