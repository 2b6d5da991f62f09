#include "frontends/dsl/draft.h"

#include "frontends/dsl/axes.h"

namespace inlay::dsl {
namespace {

// Whether the value is the i32 sums of a quantised layer that has no encoding.
bool is_sums(const graph::Graph& graph, graph::ValueId id) {
  const graph::Node* layer = graph.producer(id);
  return layer != nullptr && graph.value(id).type.dtype == DType::i32 &&
         graph::is_any_of<graph::Conv, graph::Deconv, graph::MatMul>(layer->op);
}

}  // namespace

Draft::Draft(graph::Op op, const Tensor& x, const std::string& name)
    : builder_(Builder::of(x)), leader_(x) {
  node_.name = name.empty() ? builder_.next_name(graph::name_of(op)) : builder_.scoped(name);
  node_.op = std::move(op);
  operand(x);
}

std::string Draft::name_of(std::string_view role) const {
  return fmt::format("{}.{}", node_.name, role);
}

Draft& Draft::operand(const Tensor& tensor) {
  node_.inputs.push_back(naming_errors([&] { return builder_.id_of(tensor); }));
  return *this;
}

Draft& Draft::absent() {
  node_.inputs.push_back(graph::kAbsent);
  return *this;
}

Draft& Draft::constant(std::string_view role, const graph::Constant& constant,
                       const std::optional<Quantization>& quantization) {
  return operand(
      naming_errors([&] { return builder_.add_weight(name_of(role), constant, quantization); }));
}

Draft& Draft::peer(const Tensor& tensor) {
  operand(tensor);
  if (!Builder::layout_of(tensor)) return *this;
  const size_t rank = tensor.shape().size();
  const size_t leading_rank = leader_.shape().size();
  if (rank > leading_rank || !Builder::layout_of(leader_)) leader_ = tensor;
  check(rank != leading_rank || tensor.channel_axis() == leader_.channel_axis(),
        "one operand is {} and another {}; pass one through ToLayout",
        dsl::name_of(leader_.layout()), dsl::name_of(tensor.layout()));
  return *this;
}

Tensor Draft::finish() {
  graph::Graph& graph = builder_.graph();
  try {
    return builder_.tensor(graph.add_node(node_), Builder::layout_of(leader_));
  } catch (const Error& error) {
    const graph::ValueId x = node_.inputs.front();
    if (!is_sums(graph, x) || graph::is_any_of<graph::Requantize>(node_.op)) throw;
    fail(error.code(), "{}; '{}' has no encoding, so it gives i32 sums: give it one", error.what(),
         graph.value(x).name);
  }
}

}  // namespace inlay::dsl
