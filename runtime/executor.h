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
#include "runtime/progress.h"
#include "runtime/tensor_checks.h"
#include "runtime/thread_pool.h"

namespace inlay::runtime {

class DeviceExecutor;

// What an executor is given, rather than making its own.
struct Loans {
  std::shared_ptr<ThreadPool> pool;  // With the program's number of threads.
  bool arena = false;                // Whether each run is given Program::host_arena_bytes.
};

// What inlay::Session promises, this does.
class Executor {
 public:
  explicit Executor(std::shared_ptr<const Program> program, Loans loans = {});
  ~Executor();

  void prepare();

  // `lent_arena` is aligned to ops::kAlignment.
  void run(std::span<const InputView> inputs, std::span<const OutputView> outputs,
           const RunControl& control = {}, std::byte* lent_arena = nullptr);

  std::span<const std::chrono::nanoseconds> step_times() const { return step_times_; }

  // Once prepared, unless it is lent. It holds nothing from one run to the next.
  std::span<std::byte> arena() const { return own_arena_.span(); }

  // Once prepared, and null unless the program has a device.
  DeviceExecutor* device() const { return device_.get(); }

 private:
  // What a kernel is called with. Threads that are apart each have their own, on its own lines.
  struct alignas(ops::kAlignment) Views {
    std::vector<ops::View> inputs;
    ops::View output;
    std::chrono::nanoseconds time{};  // Spent on them in a sweep.
  };

  // This session's side of a step.
  struct Binding {
    std::vector<Views> views;
    std::vector<std::shared_ptr<const std::byte>> owners;
    std::vector<const std::byte*> weights;
  };

  Binding bind(const Program::Step& step, int users) const;
  std::byte* resolve(const Address& address, const Binding& binding) const;
  const Views& views_for(size_t index, int64_t strip, int thread);
  void call_kernel(size_t index, const Views& views, const ops::Box& box, int thread) const;

  void run_steps(Progress& progress);
  void add_progress(Progress& progress, double share, int thread);
  void run_whole(size_t index, Progress& progress);
  void run_sweep(const Sweep& sweep, Progress& progress);
  void run_window(size_t index, const Window& window, int thread);
  void share_out_time(ops::Range steps, std::chrono::nanoseconds total);

  std::shared_ptr<const Program> program_;
  Loans loans_;
  TensorChecks checks_;
  std::vector<std::chrono::nanoseconds> step_times_;
  Block own_arena_;
  std::vector<Binding> bindings_;
  std::unique_ptr<DeviceExecutor> device_;
  double unawaited_share_ = 0;
  std::shared_ptr<ThreadPool> pool_;  // Null until prepare() has succeeded.

  // Those of the run in progress.
  std::byte* arena_ = nullptr;
  std::span<const InputView> inputs_;
  std::span<const OutputView> outputs_;
};

}  // namespace inlay::runtime
