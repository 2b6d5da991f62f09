// A tensor in an OpenCL device's memory, for programs that do not call OpenCL themselves.

#pragma once

#include <memory>

#include "inlay/plan.h"
#include "inlay/tensor_view.h"
#include "inlay/types.h"

namespace inlay {

// Suits any plan for the same device that has its inputs or outputs there, so one model's result
// can be the next one's input without a transfer. Serves one thread at a time.
class DeviceTensor {
 public:
  // On the plan's device. Every dimension must be known. The elements start out unset.
  DeviceTensor(const Plan& plan, const TensorType& type);
  DeviceTensor(DeviceTensor&& other) noexcept;
  DeviceTensor& operator=(DeviceTensor&& other) noexcept;
  ~DeviceTensor();

  // These copy from and to host memory, and wait.
  void write(const InputView& from);
  void read(const OutputView& to) const;

  InputView as_input() const;
  OutputView as_output();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace inlay
