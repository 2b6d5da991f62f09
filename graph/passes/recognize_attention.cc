// softmax(scale * q * k + mask) * v, with the scale on any of q, k and their product.
//
// A mask that replaces scores is left alone: adding instead would let a masked NaN through.

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "graph/axes.h"
#include "graph/passes/patterns.h"

namespace inlay::graph {
namespace {

// A product of two computed tensors, with nothing folded into it.
const Node* plain_product(const Graph& graph, ValueId id) {
  const Node* node = graph.producer(id);
  const bool plain = op_if<MatMul>(node) != nullptr && node->input(kBias) == kAbsent &&
                     node->input(kScale) == kAbsent &&
                     !graph.value(node->inputs[0]).type.quantization &&
                     graph.constant(node->inputs[kWeights]) == nullptr;
  return plain ? node : nullptr;
}

// Takes the factors off a value, and multiplies `scale` by them.
ValueId unscaled(const Graph& graph, ValueId id, float& scale) {
  const std::optional<Multiple> multiple = multiple_of(graph, id);
  if (!multiple || graph.value(multiple->x).type != graph.value(id).type) return id;
  scale *= multiple->factor;
  return unscaled(graph, multiple->x, scale);
}

// PyTorch replaces the NaNs of a row that is wholly masked by zeros, as Attention does.
ValueId unguarded(const Graph& graph, ValueId id) {
  const Node* select = graph.producer(id);
  if (op_if<Select>(select) == nullptr || number_of(graph, select->inputs[1]) != 0) return id;
  const ValueId shares = select->inputs[2];
  const Node* test = graph.producer(select->inputs[0]);
  const auto* compare = op_if<Compare>(test);
  const bool is_nan = compare != nullptr && compare->kind == Compare::Kind::not_equal &&
                      test->inputs == std::vector{shares, shares};
  return is_nan && graph.value(shares).type == graph.value(id).type ? shares : id;
}

struct Scores {
  const Node* product;
  float scale = 1;
  ValueId mask = kAbsent;
};

std::optional<Scores> scores_of(const Graph& graph, ValueId id) {
  const auto scaled_product = [&](ValueId scores, ValueId mask = kAbsent) -> std::optional<Scores> {
    float scale = 1;
    const Node* product = plain_product(graph, unscaled(graph, scores, scale));
    if (product == nullptr || graph.value(scores).type != graph.value(id).type) return std::nullopt;
    return Scores{product, scale, mask};
  };
  const Node* node = graph.producer(id);
  if (is_binary(node, Binary::Kind::add)) return in_either_order(*node, scaled_product);
  return scaled_product(id);
}

ValueId add_transpose(Graph& graph, const std::string& name, ValueId matrices) {
  Sizes axes = first_axes(std::ssize(graph.value(matrices).type.shape));
  std::swap(axes.rbegin()[0], axes.rbegin()[1]);
  return graph.add_node(name, Transpose{axes}, {matrices});
}

}  // namespace

Match recognize_attention(Rewriter& rewriter, const Node& node) {
  Graph& graph = rewriter.graph();
  if (plain_product(graph, node.output) == nullptr) return std::nullopt;
  const Node* softmax = graph.producer(unguarded(graph, node.inputs[0]));
  if (op_if<Softmax>(softmax) == nullptr) return std::nullopt;
  const size_t rank = graph.value(softmax->output).type.shape.size();
  if (resolve_axis(op_if<Softmax>(softmax)->axis, rank) != resolve_axis(-1, rank))
    return std::nullopt;
  const std::optional<Scores> scores = scores_of(graph, softmax->inputs[0]);
  if (!scores) return std::nullopt;

  float scale = scores->scale;
  const ValueId q = unscaled(graph, scores->product->inputs[0], scale);
  ValueId k = unscaled(graph, scores->product->inputs[1], scale);
  if (!std::isfinite(scale)) return std::nullopt;
  ValueId v = node.inputs[1];
  const bool keys_are_rows = std::get<MatMul>(scores->product->op).transpose_b;
  if (!keys_are_rows) k = add_transpose(graph, node.name + "/keys", k);
  if (std::get<MatMul>(node.op).transpose_b) v = add_transpose(graph, node.name + "/values", v);
  return rewriter.add_in_place_of(node, Attention{scale}, {q, k, v, scores->mask});
}

}  // namespace inlay::graph
