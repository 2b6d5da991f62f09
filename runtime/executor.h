// Gives a program memory and threads, and runs it. It decides nothing.

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "inlay/tensor_view.h"
#include "runtime/memory/block.h"
#include "runtime/program.h"
#include "runtime/thread_pool.h"

namespace inlay::runtime {

class DeviceExecutor;

// What inlay::Session promises, this does.
class Executor {
 public:
  explicit Executor(std::shared_ptr<const Program> program);
  ~Executor();

  void prepare();
  void run(std::span<const InputView> inputs, std::span<const OutputView> outputs);

  std::span<const std::chrono::nanoseconds> step_times() const { return step_times_; }

  // Once prepared. It holds nothing from one run to the next.
  std::span<std::byte> arena() const { return arena_.span(); }

  // Once prepared, and null unless the program has a device.
  DeviceExecutor* device() const { return device_.get(); }

 private:
  // This session's side of a step.
  struct Binding {
    std::vector<ops::View> inputs;
    ops::View output;
    std::vector<std::shared_ptr<const std::byte>> owners;
    std::vector<const std::byte*> weights;
  };

  Binding bind(const Program::Step& step) const;
  std::byte* resolve(const Address& address, const Binding& binding) const;
  void run_on_host(size_t index);
  void run_step(size_t index);

  std::shared_ptr<const Program> program_;
  std::vector<Sizes> input_sizes_;
  std::vector<Sizes> output_sizes_;
  std::vector<std::chrono::nanoseconds> step_times_;
  Block arena_;
  std::vector<Binding> bindings_;
  std::span<const InputView> inputs_;  // Those of the run in progress.
  std::span<const OutputView> outputs_;
  std::unique_ptr<DeviceExecutor> device_;
  std::unique_ptr<ThreadPool> pool_;  // Null until prepare() has succeeded.
};

}  // namespace inlay::runtime
