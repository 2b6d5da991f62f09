#include "ops/opencl/backend.h"

#include <algorithm>
#include <optional>

#include "ops/opencl/methods.h"
#include "ops/rules.h"

namespace inlay::ops::opencl {
namespace {

constexpr std::string_view kName = "opencl";

// Each node may add a few tables to a kernel's arguments, and OpenCL promises them only 1 KiB.
constexpr size_t kLongestChain = 8;

}  // namespace

Backend backend(const Properties& device, const PlanOptions& options) {
  const Target target = Target::of(device, options);
  const auto method = [&](std::string_view name, bool (*serves)(const graph::Op&),
                          Answer (*propose)(const Target&, const Request&),
                          std::optional<Decline> (*rule)(const Request&) = decline_any) {
    return Method{name, kName, serves, [target, propose, rule](Request request) {
                    request.ends_in_output &= request.chain.size() <= kLongestChain;
                    request.chain =
                        request.chain.first(std::min(request.chain.size(), kLongestChain));
                    const std::optional<Decline> declined = rule(request);
                    return declined ? *declined : propose(target, request);
                  }};
  };
  using graph::is_any_of;
  return {
      .name = kName,
      .instruction_set = target.nvidia ? "PTX" : "OpenCL C 1.2",
      .methods =
          {
              method("pointwise", is_any_of<graph::Conv>, propose_pointwise),
              method("depthwise", is_any_of<graph::Conv>, propose_depthwise),
              method("im2col", is_any_of<graph::Conv>, propose_im2col),
              method("direct", is_any_of<graph::Conv>, propose_direct),
              method("gemm", is_any_of<graph::Deconv>, propose_gemm_deconv),
              method("direct", is_any_of<graph::Deconv>, propose_direct_deconv),
              method("gemm", is_any_of<graph::MatMul>, propose_dense),
              method("batched", is_any_of<graph::MatMul>, propose_batched, decline_empty),
              method("tiled", is_any_of<graph::Attention>, propose_attention),
              method("spans", is_any_of<graph::Normalize>, propose_normalize),
              method("lookup", is_any_of<graph::Gather>, propose_gather),
              method("window", is_any_of<graph::Pool>, propose_pool),
              method("global", is_any_of<graph::Reduce>, propose_reduce),
              method("lines", is_any_of<graph::Softmax>, propose_softmax),
              method("sample", is_any_of<graph::Resize>, propose_resize),
              method("elementwise", graph::is_elementwise, propose_elementwise),
              method("copy", is_any_of<graph::Pad, graph::Slice, graph::InsertZeros>,
                     propose_movement),
              {.name = "block",
               .backend = kName,
               .serves = is_any_of<graph::Conv, graph::Deconv, graph::Pool>,
               .propose =
                   [target](const Request& request) { return propose_block(target, request); },
               .takes_blocks = true},
          },
      .copy = [target](const TensorType& type, const Order& /*from*/, const Order& to,
                       int /*threads*/) { return propose_copy(target, type, to); },
      .memory = Memory::device,
      .f32_storage = target.f32_storage(),
  };
}

}  // namespace inlay::ops::opencl
