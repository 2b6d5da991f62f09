#include "ops/rules.h"

#include <fmt/format.h>

#include "graph/encoding.h"

namespace inlay::ops {

std::optional<Decline> decline_empty(const Request& request) {
  for (const graph::ValueId id : {request.node().inputs[0], request.node().output}) {
    if (element_count(request.graph.sizes(id)) == 0) return Decline{"a tensor is empty"};
  }
  return std::nullopt;
}

std::optional<Decline> decline_computed(const Request& request,
                                        std::initializer_list<size_t> operands) {
  for (const size_t operand : operands) {
    const graph::ValueId id = request.node().input(operand);
    if (id != graph::kAbsent && request.graph.constant(id) == nullptr) {
      return Decline{fmt::format("'{}' is not a constant", request.graph.value(id).name)};
    }
  }
  return std::nullopt;
}

std::optional<Decline> decline_any(const Request& request) {
  const graph::Graph& graph = request.graph;
  const graph::Node& node = request.node();
  if (auto declined = decline_empty(request)) return declined;
  if (const auto* resize = std::get_if<graph::Resize>(&node.op);
      resize && !resize->has_two_taps()) {
    return Decline{"it only takes one or two taps along an axis"};
  }
  if (const auto* reduce = std::get_if<graph::Reduce>(&node.op)) {
    if (reduce->kind > graph::Reduce::Kind::max) return Decline{"it takes no minimum or product"};
    const TensorType& input = graph.value(node.inputs[0]).type;
    if (!graph::is_float(input.dtype) && !input.quantization) {
      return Decline{fmt::format("it does not take {}", to_string(input))};
    }
  }
  if (!graph::is_any_of<graph::Conv, graph::Deconv, graph::MatMul>(node.op)) return std::nullopt;
  return decline_computed(request, {graph::kWeights, graph::kBias, graph::kScale});
}

std::optional<Decline> decline_pointwise(const graph::Geometry& geometry) {
  const auto& [y, x] = geometry;
  if (y.kernel != 1 || x.kernel != 1) {
    return Decline{fmt::format("the kernel is {}x{}, not 1x1", y.kernel, x.kernel)};
  }
  if (y.stride != 1 || x.stride != 1) {
    return Decline{fmt::format("the stride is {}x{}, not 1", y.stride, x.stride)};
  }
  if (y.output != y.input || x.output != x.input) return Decline{"the input is padded"};
  return std::nullopt;
}

std::optional<Decline> decline_depthwise(const Filter& filter) {
  if (filter.is_depthwise()) return std::nullopt;
  return Decline{fmt::format("a group has {} inputs and {} outputs, not one of each", filter.depth,
                             std::ssize(filter.columns) / filter.groups)};
}

bool taps_tile_the_output(const graph::Geometry& geometry) {
  const auto tiles = [](const graph::Axis& axis) {
    return axis.kernel == axis.stride && axis.extent() == axis.kernel;
  };
  return tiles(geometry.y) && tiles(geometry.x);
}

}  // namespace inlay::ops
