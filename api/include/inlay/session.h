// Runs a plan.

#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <span>

#include "inlay/plan.h"
#include "inlay/tensor_view.h"

namespace inlay {

namespace runtime {
class Executor;
}

// Owns an arena and its worker threads, and shares packed weights with the model's other sessions.
// Serves one thread at a time: give each thread its own.
class Session {
 public:
  explicit Session(const Plan& plan);
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  // Packs the weights, allocates the arenas, builds a device's kernels and starts the threads.
  // Does nothing a second time.
  void prepare();

  // One inference, with the tensors in the plan's order. Calls prepare() if need be; after that it
  // allocates nothing. Inputs are never changed. An output may not overlap any other tensor.
  void run(std::span<const InputView> inputs, std::span<const OutputView> outputs);
  void run(std::initializer_list<InputView> inputs, std::initializer_list<OutputView> outputs);

  // How long each step of the plan's report took in the last run. Steps run back to back.
  // Those on a device are timed only under OpenClOptions::profile.
  std::span<const std::chrono::nanoseconds> step_times() const;

 private:
  std::unique_ptr<runtime::Executor> executor_;
};

}  // namespace inlay
