// The tensors that a session reads and writes, on the host or on its device.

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
  // The session and the inputs, which are in its plan's order, must outlive this. `options` are
  // those that the plan was made with.
  Workload(Session& session, const std::vector<Tensor>& inputs, const OpenClOptions& options);

  Session& session() { return session_; }
  std::vector<Tensor>& outputs();

  // One inference. Returns how long it took, preparation aside.
  Milliseconds run(const RunOptions& options = {});

 private:
  Session& session_;
  std::vector<Tensor> outputs_;
  std::vector<DeviceTensor> device_inputs_;
  std::vector<DeviceTensor> device_outputs_;
  std::vector<InputView> input_views_;
  std::vector<OutputView> output_views_;
};

}  // namespace inlay::cli
