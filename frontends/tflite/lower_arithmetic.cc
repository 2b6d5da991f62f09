// Matrix products, reductions and softmax.

#include <set>

#include "frontends/tflite/lowerings.h"

namespace inlay::tflite {
namespace {

using graph::Reduce;

void fully_connected(Node& node) {
  const auto& options = node.options<schema::FullyConnectedOptions>();
  node.fuse(options.activation());
  check_sum_type(node, options.quantized_bias_type());
  if (options.weights_format() != 0) node.refuse("shuffled weights");

  ValueId x = node.input(0);
  const ValueId weights = weights_for(node, x, node.input(1));
  const int64_t depth = node.known_size(weights, -1);
  const bool is_matrix = node.rank(x) == 2 && node.type(x).shape[1] == Dim(depth);
  if (!is_matrix && !options.keep_num_dims()) {
    x = node.add(graph::Reshape{}, {x, node.add_list({-1, depth})});
  }
  if (node.rank(x) < 2) unsupported("keep_num_dims, on a vector");
  node.produce(
      node.compute(graph::MatMul{.transpose_b = true}, {x, weights, node.optional_input(2)}));
}

void batch_matmul(Node& node) {
  const auto& options = node.options<schema::BatchMatMulOptions>();
  ValueId a = node.input(0);
  if (options.adj_x()) {
    Sizes axes = frontends::axis_range(0, node.rank(a) - 2);
    axes.insert(axes.end(), {-1, -2});
    a = node.add(graph::Transpose{axes}, {a});
  }
  const ValueId b = weights_for(node, a, node.input(1));
  node.produce(node.compute(graph::MatMul{.transpose_b = options.adj_y()}, {a, b}));
}

template <Reduce::Kind kKind>
void reduce(Node& node) {
  const bool keep_axes = node.options<schema::ReducerOptions>().keep_dims();
  const ValueId x = node.input(0);
  std::set<int64_t> axes;  // The file may repeat one.
  for (const int64_t axis : node.integers(1, "axes")) {
    axes.insert(graph::resolve_axis(axis, node.rank(x)));
  }
  const Reduce reduce{.kind = kKind, .axes = {axes.begin(), axes.end()}, .keep_axes = keep_axes};
  node.produce(kKind == Reduce::Kind::max ? node.select(reduce, {x}) : node.compute(reduce, {x}));
}

void softmax(Node& node) {
  const float beta = node.options<schema::SoftmaxOptions>().beta();
  ValueId x = node.input(0);
  if (beta != 1) {
    if (node.type(x).quantization) unsupported("beta = {}, on a quantised input", beta);
    x = node.add(graph::Binary{graph::Binary::Kind::multiply},
                 {x, node.add_scalar(beta, node.type(x).dtype)});
  }
  node.produce(node.compute(graph::Softmax{}, {x}));
}

}  // namespace

ValueId weights_for(Node& node, ValueId x, ValueId weights) {
  const TensorType wanted = node.type(x);
  const TensorType stored = node.type(weights);
  if (wanted.quantization || stored.dtype == wanted.dtype) return weights;
  return stored.quantization ? node.add(graph::Dequantize{wanted.dtype}, {weights})
                             : node.add(graph::Cast{wanted.dtype}, {weights});
}

void check_sum_type(Node& node, schema::ElementType quantized_bias_type) {
  using enum schema::ElementType;
  if (quantized_bias_type == FLOAT32 || quantized_bias_type == INT32) return;
  node.refuse("sums in " + spelling(quantized_bias_type, schema::EnumNameElementType));
}

Lowerings arithmetic_lowerings() {
  return {
      {"BATCH_MATMUL", batch_matmul},
      {"FULLY_CONNECTED", fully_connected},
      {"MEAN", reduce<Reduce::Kind::mean>},
      {"REDUCE_MAX", reduce<Reduce::Kind::max>},
      {"SOFTMAX", softmax},
      {"SUM", reduce<Reduce::Kind::sum>},
  };
}

}  // namespace inlay::tflite
