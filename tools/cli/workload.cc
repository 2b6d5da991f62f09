#include "tools/cli/workload.h"

namespace inlay::cli {

Workload::Workload(Session& session, const std::vector<Tensor>& inputs,
                   const OpenClOptions& options)
    : session_(session) {
  const Plan plan = session.plan();
  for (const TensorInfo& output : plan.outputs()) outputs_.emplace_back(output.type);
  for (const Tensor& input : inputs) {
    if (options.inputs_on_device) {
      device_inputs_.emplace_back(plan, input.type()).write(input.as_input());
    }
    input_views_.push_back(options.inputs_on_device ? device_inputs_.back().as_input()
                                                    : input.as_input());
  }
  for (Tensor& output : outputs_) {
    output_views_.push_back(options.outputs_on_device
                                ? device_outputs_.emplace_back(plan, output.type()).as_output()
                                : output.as_output());
  }
}

std::vector<Tensor>& Workload::outputs() {
  for (size_t i = 0; i < device_outputs_.size(); ++i) {
    device_outputs_[i].read(outputs_[i].as_output());
  }
  return outputs_;
}

Milliseconds Workload::run(const RunOptions& options) {
  session_.prepare();
  const Clock::time_point start = Clock::now();
  session_.run(input_views_, output_views_, options);
  return Clock::now() - start;
}

}  // namespace inlay::cli
