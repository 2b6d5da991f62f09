#include "graph/graph.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "base/fail.h"
#include "graph/definitions/checks.h"
#include "graph/definitions/dims.h"
#include "graph/definitions/operands.h"
#include "graph/encoding.h"

namespace inlay::graph {
namespace {

void check_shape(const Shape& shape) {
  if (shape.size() > kMaxRank) {
    unsupported("the shape {} has {} axes, but at most {} are supported", to_string(shape),
                shape.size(), kMaxRank);
  }
  for (const Dim& dim : shape) {
    require(dim.known() || dim.size == Dim{}.size, "a dimension cannot be {}", dim.size);
  }
  known_count(shape);  // Throws if the tensor is too large already.
}

void check_quantization(const TensorType& type, const Quantization& quantization) {
  const auto& [scales, zero_points, axis] = quantization;
  const auto [lowest, highest] = stored_range(type.dtype);
  require(!scales.empty() && scales.size() == zero_points.size(),
          "quantisation needs scales and zero points in pairs, but there are {} and {}",
          scales.size(), zero_points.size());
  if (scales.size() > 1) {
    require(type.shape[resolve_axis(axis, type.shape.size())].size == std::ssize(scales),
            "there are {} scales for axis {} of {}", scales.size(), axis, to_string(type.shape));
  }
  for (const float scale : scales) {
    require(std::isfinite(scale) && scale > 0, "a scale is {}, but must be positive and finite",
            scale);
  }
  for (const int32_t zero : zero_points) check_range("a zero point", zero, lowest, highest);
}

void check_type(const TensorType& type) {
  check_dtype(type.dtype);
  check_shape(type.shape);
  if (type.quantization) check_quantization(type, *type.quantization);
}

// Spells a valid quantisation in one way, so that equal types compare equal.
void normalize(TensorType& type) {
  if (!type.quantization) return;
  int64_t& axis = type.quantization->axis;
  axis = type.quantization->scales.size() > 1 ? resolve_axis(axis, type.shape.size()) : 0;
}

void check_encoding(const Op& op, const Encoding& encoding) {
  check_type(encoded_type(encoding, {}));
  const bool takes_one = is_any_of<Conv, Deconv, MatMul, Pool, Reduce, Resize, Unary, Clamp, Binary,
                                   Softmax, Quantize, Requantize>(op);
  require(takes_one, "it takes no encoding; to get {}, add a quantize node", describe(encoding));
}

void check_id(ValueId id, const std::vector<Value>& values) {
  require(id >= 0 && id < std::ssize(values), "there is no value {}: the graph has {} so far", id,
          values.size());
}

ValueId append(std::vector<Value>& values, Value value) {
  normalize(value.type);
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size() - 1);
}

}  // namespace

std::string describe(const Node& node) {
  return fmt::format("node '{}' ({})", node.name, name_of(node.op));
}

ValueId Graph::add_input(std::string name, TensorType type) {
  require(std::ranges::none_of(inputs_, [&](ValueId id) { return value(id).name == name; }),
          "two inputs are named '{}'", name);
  in_context(fmt::format("input '{}'", name), [&] { check_type(type); });
  return inputs_.emplace_back(append(values_, {.name = std::move(name), .type = std::move(type)}));
}

ValueId Graph::add_constant(std::string name, Constant constant,
                            std::optional<Quantization> quantization) {
  TensorType type{constant.dtype(), to_shape(constant.sizes()), std::move(quantization)};
  in_context([&] { return fmt::format("constant '{}'", name); }, [&] { check_type(type); });
  return append(
      values_, {.name = std::move(name), .type = std::move(type), .constant = std::move(constant)});
}

ValueId Graph::add_node(std::string name, Op op, std::vector<ValueId> inputs,
                        std::string output_name) {
  return add_node({.name = std::move(name), .op = std::move(op), .inputs = std::move(inputs)},
                  std::move(output_name));
}

ValueId Graph::add_node(Node node, std::string output_name) {
  Value output{.name = output_name.empty() ? node.name : std::move(output_name),
               .producer = static_cast<int32_t>(nodes_.size())};
  in_context([&] { return describe(node); },
             [&] {
               for (const ValueId id : node.inputs) {
                 if (id != kAbsent) check_id(id, values_);
               }
               if (node.encoding) check_encoding(node.op, *node.encoding);
               const Operands operands(*this, node);
               output.type =
                   std::visit([&](const auto& known) { return known.infer(operands); }, node.op);
               check_type(output.type);
             });
  node.output = append(values_, std::move(output));
  return nodes_.emplace_back(std::move(node)).output;
}

void Graph::add_output(std::string name, ValueId value) {
  require(std::ranges::count(outputs_, name, &Output::name) == 0, "two outputs are named '{}'",
          name);
  in_context(fmt::format("output '{}'", name), [&] { check_id(value, values_); });
  outputs_.push_back({std::move(name), value});
}

const Constant* Graph::constant(ValueId id) const {
  if (id == kAbsent) return nullptr;
  const std::optional<Constant>& constant = value(id).constant;
  return constant ? &*constant : nullptr;
}

const Node* Graph::producer(ValueId id) const {
  return id == kAbsent || value(id).producer < 0 ? nullptr : &nodes_[value(id).producer];
}

std::vector<int> Graph::count_uses() const {
  std::vector<int> uses(values_.size());
  for (const Node& node : nodes_) {
    for (const ValueId id : node.inputs) {
      if (id != kAbsent) ++uses[id];
    }
  }
  for (const Output& output : outputs_) ++uses[output.value];
  return uses;
}

}  // namespace inlay::graph
