#include "ops/cpu/backend.h"

#include <fmt/ranges.h>

#include <optional>

#include "base/fail.h"
#include "ops/cpu/methods.h"
#include "ops/elements.h"
#include "ops/rules.h"

namespace inlay::ops::cpu {
namespace {

constexpr std::string_view kName = "cpu";

// What few methods here can do.
std::optional<Decline> decline(const Request& request) {
  const graph::Node& node = request.node();
  const TensorType& input = request.graph.value(node.inputs[0]).type;
  const bool takes_sums =
      input.dtype == DType::i32 &&
      graph::is_any_of<graph::Requantize, graph::Dequantize, graph::Cast>(node.op);
  if (!is_stage_type(input) && !takes_sums) {
    return Decline{fmt::format("it does not take {}", to_string(input))};
  }
  return decline_any(request);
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
                          Answer (*propose)(const Kernels&, const Request&),
                          std::optional<Decline> (*rule)(const Request&) = decline) {
    return Method{name, kName, serves, [&kernels, propose, rule](const Request& request) {
                    const std::optional<Decline> declined = rule(request);
                    return declined ? *declined : propose(kernels, request);
                  }};
  };
  return {
      .name = kName,
      .instruction_set = kernels.name,
      .methods =
          {
              method("pointwise", graph::is_any_of<graph::Conv>, propose_pointwise),
              method("depthwise", graph::is_any_of<graph::Conv>, propose_depthwise),
              method("im2col", graph::is_any_of<graph::Conv>, propose_im2col),
              method("direct", graph::is_any_of<graph::Conv>, propose_direct),
              method("winograd", graph::is_any_of<graph::Conv>, propose_winograd),
              method("gemm", graph::is_any_of<graph::Deconv>, propose_gemm_deconv),
              method("direct", graph::is_any_of<graph::Deconv>, propose_direct_deconv),
              method("gemm", graph::is_any_of<graph::MatMul>, propose_dense),
              method("batched", graph::is_any_of<graph::MatMul>, propose_batched, decline_empty),
              method("tiled", graph::is_any_of<graph::Attention>, propose_attention),
              method("rows", graph::is_any_of<graph::Normalize>, propose_normalize),
              method("gemm", graph::is_any_of<graph::Recurrent>, propose_recurrent),
              method("window", graph::is_any_of<graph::Pool>, propose_pool),
              method("global", graph::is_any_of<graph::Reduce>, propose_global_pool),
              method("fold", graph::is_any_of<graph::Reduce>, propose_reduce, decline_empty),
              method("pick", graph::is_any_of<graph::Gather>, propose_pick, decline_empty),
              method("sample", graph::is_any_of<graph::Resize, graph::Pad, graph::Slice>,
                     propose_resize),
              method("shuffle", graph::is_any_of<graph::Reshape>, propose_shuffle, decline_empty),
              method("rows", graph::is_any_of<graph::Softmax>, propose_softmax),
              method("embed", graph::is_any_of<graph::Pad, graph::InsertZeros>, propose_embed),
              method("elementwise", graph::is_elementwise, propose_elementwise),
          },
      .copy = propose_copy,
  };
}

}  // namespace inlay::ops::cpu
