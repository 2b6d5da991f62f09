#include "ops/reference/reference.h"

#include <utility>
#include <variant>
#include <vector>

#include "base/fail.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

View row_major_view(const std::byte* data, DType dtype, const Sizes& sizes) {
  // A View does not say whether it may be written; kernels write only their output.
  return {const_cast<std::byte*>(data), dtype, sizes,
          dense_strides(sizes, row_major(sizes.size()))};
}

View view_of(const graph::Constant* constant) {
  if (constant == nullptr) return {};
  return row_major_view(constant->bytes().data(), constant->dtype(), constant->sizes());
}

}  // namespace

Function function_for(const graph::Graph& graph, const graph::Node& node) {
  return std::visit([&](const auto& op) { return kernel_for(op, Site{graph, node}); }, node.op);
}

graph::Constant evaluate(const graph::Graph& graph, const graph::Node& node) {
  std::vector<View> inputs;
  inputs.reserve(node.inputs.size());
  for (const graph::ValueId id : node.inputs) inputs.push_back(view_of(graph.constant(id)));
  const TensorType& type = graph.value(node.output).type;
  const Sizes sizes = to_sizes(type.shape);
  std::vector<std::byte> result(byte_count(type));
  in_context(graph::describe(node), [&] {
    function_for(graph, node)(inputs, row_major_view(result.data(), type.dtype, sizes));
  });
  return {type.dtype, sizes, Bytes(std::move(result))};
}

void copy(const View& from, const View& to) { copy(Strided(from), Strided(to)); }

}  // namespace inlay::ops::reference
