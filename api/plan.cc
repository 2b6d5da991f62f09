#include "inlay/plan.h"

#include <utility>

#include "api/plan_origin.h"
#include "runtime/program.h"

namespace inlay {

Plan::Plan(std::shared_ptr<const runtime::Program> program, Origin origin)
    : program_(std::move(program)), origin_(std::make_shared<Origin>(std::move(origin))) {}

const std::vector<TensorInfo>& Plan::inputs() const { return program_->inputs; }
const std::vector<TensorInfo>& Plan::outputs() const { return program_->outputs; }
const PlanReport& Plan::report() const { return program_->report; }
int64_t Plan::arena_bytes() const { return program_->host_arena_bytes; }

}  // namespace inlay
