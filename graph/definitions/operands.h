// What a definition sees of a node's inputs. It starts by naming them,
//
//     const auto [x, weights, bias] = in.named("x", "weights", "bias?");
//
// which checks their number and lets every later message say which operand is at fault.
//
// The definitions are all that stands between a file and the kernels: whatever they accept, a
// kernel may rely on without checking.

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/foresight.h"
#include "graph/graph.h"

namespace inlay::graph {

// An absent operand is false, passes every check, and has no type or shape to ask for.
class Operand {
 public:
  // For messages: "bias (f32 16)". It is spelled out only if a message is made, which is seldom.
  struct Description {
    const Operand& operand;
  };

  Operand(std::string name, const Graph& graph, ValueId id)
      : name_(std::move(name)), graph_(&graph), id_(id) {}

  explicit operator bool() const { return id_ != kAbsent; }

  const TensorType& type() const { return graph_->value(id_).type; }
  DType dtype() const { return type().dtype; }
  const Shape& shape() const { return type().shape; }
  size_t rank() const { return shape().size(); }
  bool quantized() const { return type().quantization.has_value(); }

  // Whether it is plain f64, i32 or i64, in which sizes and indices are worked out.
  bool is_wide() const;

  // Null unless it is a constant.
  const Constant* constant() const { return graph_->constant(id_); }

  Description describe() const { return {*this}; }
  const std::string& name() const { return name_; }

  void check_f32() const;
  void check_float() const;
  void check_arithmetic() const;  // Floating point, or bytes that are quantised per tensor.
  void check_integer() const;
  void check_boolean() const;
  void check_plain_number() const;  // Floating point of 16 to 64 bits, i32 or i64.
  void check_single() const;        // It has one element.
  void check_same_dtype(const Operand& other) const;
  void check_same_type(const Operand& other) const;  // The quantisation too.
  void check_parameter_of(const Operand& x) const;   // In f32, or in the same floats as `x`.
  void check_min_rank(size_t lowest) const;
  void check_vector(const Dim& length) const;
  void check_shape(const Shape& wanted) const;
  void check_broadcasts_to(const Shape& wanted) const;

  // Checks that it is a vector with an entry for each axis of some tensor, or a single count, and
  // returns what is known of them.
  std::vector<Foreseen> listed_sizes() const;
  Foreseen listed_count() const;

  // Checks that it is a vector of integers, and returns them if they are constant.
  std::optional<Sizes> integer_list(const Dim& length) const;

 private:
  std::string name_;
  const Graph* graph_;
  ValueId id_;
};

std::string format_as(const Operand::Description& description);

// The shape that they all broadcast to. Throws if there is none.
Shape broadcast_shape(std::span<const Operand> operands);

class Operands {
 public:
  Operands(const Graph& graph, const Node& node) : graph_(graph), node_(node) {}

  // An operand for each name. One whose name ends in `?` may be absent.
  template <class... Names>
  std::array<Operand, sizeof...(Names)> named(const Names&... names) const {
    check_at_most(sizeof...(Names));
    size_t position = 0;
    return {at(position++, names)...};
  }

  // The operands of an operator that takes one or more.
  std::vector<Operand> all() const;

  // The one that the node asks for.
  const std::optional<Encoding>& encoding() const { return node_.encoding; }

 private:
  void check_at_most(size_t count) const;
  Operand at(size_t position, std::string_view name) const;

  const Graph& graph_;
  const Node& node_;
};

}  // namespace inlay::graph
