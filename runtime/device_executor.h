// The device's side of an executor: a queue, arenas, weights, and kernels with their arguments set.
// A run only enqueues them.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "inlay/tensor_view.h"
#include "ops/opencl/driver/queue.h"
#include "runtime/blueprints.h"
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

  // For a step of a sweep. `host` is a transfer's whole tensor there.
  void run_window(size_t index, const Window& window, std::byte* host);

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

  struct Resident {
    const Sizes* steps;
    ops::opencl::Owned<cl_mem> state;
    cl_uint runs_position;  // Among the kernel's arguments.
    cl_uint runs = 0;
  };

  // What is set anew for each window of a sweep.
  struct Banded {
    std::vector<Blueprint::Start> starts;
    cl_uint band_position;
  };

  // A resident kernel is bound to its first step, and its others then have nothing to launch.
  struct Binding {
    std::shared_ptr<void> weights;  // A cl_mem.
    std::vector<ops::opencl::Dispatch> dispatches;
    std::vector<OpenArgument> open_arguments;
    std::vector<ops::opencl::Owned<cl_event>> events;  // Of the last run, when profiling.
    std::optional<Resident> resident;
    std::vector<Banded> banded;  // For each dispatch.
  };

  Binding bind(int64_t index);
  Binding bind_resident(const Sizes& steps);
  std::shared_ptr<void> weights_on_device(const ops::Packing& packing) const;
  void add_dispatch(const Blueprint& blueprint, Binding& binding);
  void share_out_time(const Resident& resident,
                      std::span<std::chrono::nanoseconds> step_times) const;
  void set_open_arguments(const Binding& binding) const;
  cl_mem resolve(const Address& address, const Binding& binding) const;

  // Calls `command` with the place for its event, or with null.
  void enqueue(Binding& binding, const auto& command);

  const Program& program_;
  ops::opencl::Queue queue_;
  std::vector<ops::opencl::Owned<cl_mem>> arenas_;
  std::vector<Binding> bindings_;
  std::span<const InputView> inputs_;  // Those of the run in progress.
  std::span<const OutputView> outputs_;
  int64_t pending_ = 0;                // Commands since the last wait.
  std::unique_lock<std::mutex> turn_;  // Device::resident_turn(), while it is ours.
};

}  // namespace inlay::runtime
