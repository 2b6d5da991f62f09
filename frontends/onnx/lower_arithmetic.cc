// Matrix products.

#include <utility>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Binary;

// As in NumPy, a vector is a row on the left and a column on the right, and loses that axis again.
void produce_product(Node& node, graph::MatMul product, ValueId a, ValueId b,
                     std::vector<Step> then) {
  Sizes added_axes;
  if (node.rank(a) == 1) {
    a = node.add(graph::Unsqueeze{{0}}, {a});
    added_axes.push_back(-2);
  }
  if (node.rank(b) == 1) {
    b = node.add(graph::Unsqueeze{{1}}, {b});
    added_axes.push_back(-1);
  }
  if (!added_axes.empty()) then.insert(then.begin(), {graph::Squeeze{added_axes}});
  node.produce(product, {a, b}, then);
}

void matmul(Node& node) { produce_product(node, {}, node.input(0), node.input(1), {}); }

// alpha * A * B + beta * C. A later pass folds constant factors and biases into the product.
void gemm(Node& node) {
  const float alpha = node.real("alpha", 1);
  const float beta = node.real("beta", 1);
  const bool transpose_a = node.flag("transA");
  const graph::MatMul product{.transpose_b = node.flag("transB")};
  ValueId a = node.input(0);
  const ValueId b = node.input(1);
  ValueId c = node.optional_input(2);
  require(node.rank(b) == 2, "B must be a matrix, but is {}", to_string(node.type(b).shape));
  if (const int64_t rank = node.rank(a); transpose_a && rank >= 2) {
    Sizes axes = axis_range(0, rank);
    std::swap(axes[rank - 2], axes[rank - 1]);
    a = node.add(graph::Transpose{axes}, {a});
  }

  const DType dtype = node.type(a).dtype;
  const Binary multiply{Binary::Kind::multiply};
  std::vector<Step> then;
  if (alpha != 1) then.push_back({multiply, {node.add_scalar(alpha, dtype)}});
  if (c != graph::kAbsent && beta != 0) {
    if (beta != 1) c = node.add(multiply, {c, node.add_scalar(beta, dtype)});
    then.push_back({Binary{Binary::Kind::add}, {c}});
  }
  produce_product(node, product, a, b, then);
}

}  // namespace

Lowerings arithmetic_lowerings() {
  return {
      {"Gemm", gemm},
      {"MatMul", matmul},
  };
}

}  // namespace inlay::onnx
