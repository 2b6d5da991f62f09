// The device's side of an executor: a queue, arenas, weights, and kernels with their arguments set.
// A run only enqueues them.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "inlay/tensor_view.h"
#include "ops/opencl/driver/queue.h"
#include "runtime/memory/block.h"
#include "runtime/program.h"

namespace inlay::runtime {

// The buffer that a sub-buffer is part of, and its offset there. Any other is its own, from 0.
std::pair<cl_mem, uintptr_t> start_of(cl_mem buffer);

// Steps are named by their index in the program, which must outlive this.
class DeviceExecutor {
 public:
  // Allocates the arenas, uploads the weights and builds the kernels.
  explicit DeviceExecutor(const Program& program);

  Block pinned_block(int64_t bytes) const;

  // A run is begin(), the steps, and end(), which waits and fills in the times if it has any.
  void begin(std::span<const InputView> inputs, std::span<const OutputView> outputs);
  void launch(size_t index);
  void upload(size_t index, const std::byte* from);
  void download(size_t index, std::byte* to);
  void wait();
  void end(std::span<std::chrono::nanoseconds> step_times);

  // They hold nothing from one run to the next.
  void fill_arenas(std::byte value) const;

 private:
  // A kernel's argument that is one of the caller's buffers, and so is set anew in each run.
  struct OpenArgument {
    cl_kernel kernel;
    cl_uint position;
    Address address;
  };

  struct Binding {
    std::shared_ptr<void> weights;  // A cl_mem.
    std::vector<ops::opencl::Dispatch> dispatches;
    std::vector<OpenArgument> open_arguments;
    std::vector<ops::opencl::Owned<cl_event>> events;  // Of the last run, when profiling.
  };

  Binding bind(const Program::Step& step);
  std::shared_ptr<void> weights_on_device(const ops::Packing& packing) const;
  void add_dispatch(const Program::Step& step, const ops::opencl::Launch& launch, Binding& binding);
  cl_mem resolve(const Address& address, const Binding& binding) const;

  // Calls `command` with the place for its event, or with null.
  void enqueue(Binding& binding, const auto& command);

  const Program& program_;
  ops::opencl::Queue queue_;
  std::vector<ops::opencl::Owned<cl_mem>> arenas_;
  std::vector<Binding> bindings_;
  std::span<const InputView> inputs_;  // Those of the run in progress.
  std::span<const OutputView> outputs_;
  bool busy_ = false;
};

}  // namespace inlay::runtime
