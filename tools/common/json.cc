#include "tools/common/json.h"

namespace inlay::tools {
namespace {

Json describe(const RejectedMethod& rejected) {
  return {{"method", rejected.method}, {"reason", rejected.reason}};
}

Json describe(const StepReport& step) {
  return {{"name", step.name},
          {"op", step.op},
          {"nodes", step.nodes},
          {"backend", step.backend},
          {"method", step.method},
          {"reason", step.reason},
          {"rejected", describe_all<RejectedMethod>(step.rejected, describe)},
          {"output", step.output},
          {"flops", step.flops},
          {"float_reason", step.float_reason.empty() ? Json() : Json(step.float_reason)},
          {"reads", step.reads},
          {"writes", step.writes}};
}

Json describe(const SweepReport& sweep) {
  return {{"first", sweep.first},           {"last", sweep.last},
          {"band_rows", sweep.band_rows},   {"strips", sweep.strips},
          {"recomputed", sweep.recomputed}, {"reason", sweep.reason}};
}

Json describe(const TensorReport& tensor) {
  return {{"name", tensor.name},
          {"type", tensor.type},
          {"home", tensor.home},
          {"buffer", tensor.buffer < 0 ? Json() : Json(tensor.buffer)}};
}

Json describe(const BufferReport& buffer) {
  return {{"name", buffer.name},     {"kind", buffer.kind},   {"group", buffer.group},
          {"offset", buffer.offset}, {"bytes", buffer.bytes}, {"first", buffer.first},
          {"last", buffer.last}};
}

}  // namespace

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

Json describe(const MemoryReport& memory) {
  return {{"weights_bytes", memory.weights_bytes},
          {"arena_bytes", memory.arena_bytes},
          {"lower_bound_bytes", memory.lower_bound_bytes},
          {"unshared_bytes", memory.unshared_bytes},
          {"total_bytes", memory.total_bytes},
          {"device_bytes", memory.device_bytes}};
}

Json describe(const PlanReport& plan) {
  return {{"threads", plan.threads},
          {"instruction_set", plan.instruction_set},
          {"device", plan.device},
          {"steps", describe_all<StepReport>(plan.steps, describe)},
          {"sweeps", describe_all<SweepReport>(plan.sweeps, describe)},
          {"tensors", describe_all<TensorReport>(plan.tensors, describe)},
          {"buffers", describe_all<BufferReport>(plan.buffers, describe)},
          {"memory", describe(plan.memory)}};
}

}  // namespace inlay::tools
