// Arithmetic on the graph under construction, so that a lowering reads like its formula:
//
//     const Term x = node.term(0);
//     node.produce(x / (x.apply(abs) + 1));
//
// A term joins the graph when it is first used. So the one that is produced can still take the
// names of the ONNX node and its output.

#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <variant>
#include <vector>

#include "frontends/onnx/node.h"

namespace inlay::onnx {

inline constexpr int64_t kToTheEnd = std::numeric_limits<int64_t>::max();  // Of a slice.

class Term {
 public:
  // Part of a list of sizes: a number, or a vector of i64.
  using Piece = std::variant<int64_t, Term>;

  Term(Node& node, ValueId id);
  Term(Node& node, graph::Op op, std::vector<ValueId> operands);

  ValueId id() const;

  // If the term has not joined the graph yet, `add` does that.
  void add_with(const std::function<ValueId(graph::Op, std::vector<ValueId>)>& add) const;

  DType dtype() const { return node_->type(id()).dtype; }
  Shape shape() const { return node_->type(id()).shape; }
  int64_t rank() const { return node_->rank(id()); }
  int64_t axis(int64_t given) const { return graph::resolve_axis(given, rank()); }
  Dim dim(int64_t given) const { return shape()[axis(given)]; }

  // `op` of this term, and of the others.
  Term apply(graph::Op op, const std::vector<Term>& others = {}) const;
  Term apply(graph::Unary::Kind kind) const { return apply(graph::Unary{kind}); }
  Term apply(graph::Binary::Kind kind, const Term& b) const {
    return apply(graph::Binary{kind}, {b});
  }
  Term apply(graph::Compare::Kind kind, const Term& b) const {
    return apply(graph::Compare{kind}, {b});
  }
  Term select(const Term& a, const Term& b) const { return apply(graph::Select{}, {a, b}); }
  Term reduce(graph::Reduce::Kind kind, const Sizes& axes, bool keep_axes = true) const;

  // Types. A formula of several steps is worked out in f32 for f16, and narrowed at its end.
  Term like(double number) const;  // A scalar of this term's type.
  Term cast(DType to) const;
  Term widened() const { return dtype() == DType::f16 ? cast(DType::f32) : *this; }
  Term narrowed(DType to) const { return to == DType::f16 ? apply(graph::Cast{to}) : *this; }

  // Sizes, as vectors of i64. They need not be known yet.
  Term sizes() const;
  Term sizes(const Sizes& axes) const;
  Term size(int64_t axis) const { return sizes({axis}); }
  Term list(const std::vector<Piece>& pieces) const;  // The pieces, joined.
  Term positions(int64_t axis) const;  // Each index along `axis`, shaped to broadcast against this.

  // Movement. In `reshaped`, a -1 is what is left, and a 0 is a size like any other.
  Term reshaped(const std::vector<Piece>& pieces) const;
  Term expanded(const std::vector<Piece>& pieces) const;
  Term transposed(const Sizes& axes) const;
  Term squeezed(const Sizes& axes) const;
  Term unsqueezed(const Sizes& axes) const;
  Term sliced(int64_t axis, const Piece& start, const Piece& end, int64_t step = 1) const;
  Term picked(int64_t axis, int64_t index) const;  // Without that axis.

 private:
  struct Pending {
    graph::Op op;
    std::vector<ValueId> operands;
  };

  Node* node_;
  std::shared_ptr<std::variant<ValueId, Pending>> state_;  // Shared, so that it joins only once.
};

Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator*(const Term& a, const Term& b);
Term operator/(const Term& a, const Term& b);
inline Term operator+(const Term& a, double b) { return a + a.like(b); }
inline Term operator-(const Term& a, double b) { return a - a.like(b); }
inline Term operator*(const Term& a, double b) { return a * a.like(b); }
inline Term operator/(const Term& a, double b) { return a / a.like(b); }

// Along an existing axis.
Term joined(int64_t axis, const std::vector<Term>& parts);

// The index tensors of a Lookup that follows `indices` along `axis`, and stays in place otherwise.
std::vector<Term> indices_along(int64_t axis, const Term& indices);

}  // namespace inlay::onnx
