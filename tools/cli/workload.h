// A session together with the tensors that it reads and writes.

#pragma once

#include <chrono>
#include <vector>

#include "inlay/device_tensor.h"
#include "inlay/plan.h"
#include "inlay/plan_options.h"
#include "inlay/session.h"
#include "inlay/tensor_view.h"
#include "tools/cli/files/tensor.h"
#include "tools/cli/reports.h"

namespace inlay::cli {

using Clock = std::chrono::steady_clock;

class Workload {
 public:
  // `inputs` are in the plan's order, and `options` are those that it was made with.
  Workload(const Plan& plan, std::vector<Tensor> inputs, const OpenClOptions& options);

  Session& session() { return session_; }
  const std::vector<Tensor>& outputs();

  // One inference. Returns how long it took, preparation aside.
  Milliseconds run();

 private:
  Session session_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<DeviceTensor> device_inputs_;
  std::vector<DeviceTensor> device_outputs_;
  std::vector<InputView> input_views_;
  std::vector<OutputView> output_views_;
};

}  // namespace inlay::cli
