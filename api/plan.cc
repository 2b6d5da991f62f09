#include "inlay/plan.h"

#include <utility>

#include "runtime/program.h"

namespace inlay {

Plan::Plan(std::shared_ptr<const runtime::Program> program) : program_(std::move(program)) {}

const std::vector<TensorInfo>& Plan::inputs() const { return program_->inputs; }
const std::vector<TensorInfo>& Plan::outputs() const { return program_->outputs; }
const PlanReport& Plan::report() const { return program_->report; }

}  // namespace inlay
