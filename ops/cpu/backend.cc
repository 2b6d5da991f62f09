#include "ops/cpu/backend.h"

#include <fmt/ranges.h>

#include <optional>

#include "base/fail.h"
#include "ops/cpu/methods.h"

namespace inlay::ops::cpu {
namespace {

constexpr std::string_view kName = "cpu";

template <class Operator>
bool is(const graph::Op& op) {
  return std::holds_alternative<Operator>(op);
}

// What no method here can do.
std::optional<Decline> decline(const Request& request) {
  const graph::Node& node = request.node();
  const TensorType& input = request.graph.value(node.inputs[0]).type;
  if (input.dtype != DType::f32)
    return Decline{fmt::format("it needs f32, not {}", to_string(input.dtype))};
  if (byte_count(input) == 0 || byte_count(request.graph.value(node.output).type) == 0) {
    return Decline{"a tensor is empty"};
  }
  if (is<graph::Conv>(node.op) || is<graph::Deconv>(node.op) || is<graph::MatMul>(node.op)) {
    for (const graph::LinearOperand operand : {graph::kWeights, graph::kBias, graph::kScale}) {
      const graph::ValueId id = node.input(operand);
      if (id != graph::kAbsent && request.graph.constant(id) == nullptr) {
        return Decline{fmt::format("'{}' is not a constant", request.graph.value(id).name)};
      }
    }
  }
  return std::nullopt;
}

const Kernels& find_kernels(std::string_view name) {
  for (const Kernels* kernels : available_kernels()) {
    if (name.empty() || name == kernels->name) return *kernels;
  }
  fail(ErrorCode::invalid, "this machine has no instruction set '{}'; it has {}", name,
       fmt::join(instruction_sets(), ", "));
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels* kernels : available_kernels()) names.emplace_back(kernels->name);
  return names;
}

Backend backend(std::string_view instruction_set) {
  const Kernels& kernels = find_kernels(instruction_set);
  const auto method = [&](std::string_view name, bool (*serves)(const graph::Op&),
                          Answer (*propose)(const Kernels&, const Request&)) {
    return Method{name, kName, serves, [&kernels, propose](const Request& request) {
                    const std::optional<Decline> declined = decline(request);
                    return declined ? *declined : propose(kernels, request);
                  }};
  };
  return {
      .name = kName,
      .instruction_set = kernels.name,
      .methods =
          {
              method("pointwise", is<graph::Conv>, propose_pointwise),
              method("depthwise", is<graph::Conv>, propose_depthwise),
              method("im2col", is<graph::Conv>, propose_im2col),
              method("direct", is<graph::Conv>, propose_direct),
              method("gemm", is<graph::Deconv>, propose_gemm_deconv),
              method("direct", is<graph::Deconv>, propose_direct_deconv),
              method("gemm", is<graph::MatMul>, propose_dense),
              method("window", is<graph::Pool>, propose_pool),
              method("global", is<graph::Reduce>, propose_global_pool),
              method("sample", is<graph::Resize>, propose_resize),
              method("elementwise", graph::is_any_of<graph::Unary, graph::Clamp, graph::Binary>,
                     propose_elementwise),
          },
      .copy = propose_copy,
  };
}

}  // namespace inlay::ops::cpu
