#include "tools/cli/workload.h"

#include <utility>

namespace inlay::cli {

Workload::Workload(const Plan& plan, std::vector<Tensor> inputs)
    : session_(plan), inputs_(std::move(inputs)) {
  for (const TensorInfo& output : plan.outputs()) outputs_.emplace_back(output.type);
  for (const Tensor& input : inputs_) input_views_.push_back(input.as_input());
  for (Tensor& output : outputs_) output_views_.push_back(output.as_output());
}

Milliseconds Workload::run() {
  session_.prepare();
  const Clock::time_point start = Clock::now();
  session_.run(input_views_, output_views_);
  return Clock::now() - start;
}

}  // namespace inlay::cli
