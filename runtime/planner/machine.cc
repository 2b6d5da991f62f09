#include "runtime/planner/machine.h"

#include <algorithm>

#include "base/fail.h"
#include "ops/cpu/backend.h"
#include "ops/fallback.h"
#include "ops/opencl/backend.h"
#include "ops/opencl/driver/queue.h"
#include "runtime/thread_pool.h"

namespace inlay::runtime {
namespace {

constexpr int kMaxThreads = 1024;

void add_device(Machine& machine, const PlanOptions& options) {
  machine.connection = std::make_shared<ops::opencl::Connection>(options.opencl);
  const ops::opencl::Properties& device = machine.connection->device->properties();
  machine.backends.insert(machine.backends.begin(), ops::opencl::backend(device, options));
  machine.device_name = device.name;
  machine.device_alignment = std::max(device.alignment, ops::kAlignment);
  machine.device_bytes = device.memory_bytes;
  machine.largest_device_buffer = device.largest_buffer;
  machine.allow_fallback = options.opencl.allow_fallback;
  if (options.opencl.inputs_on_device) machine.input_memory = ops::Memory::device;
  if (options.opencl.outputs_on_device) machine.output_memory = ops::Memory::device;
}

}  // namespace

Machine Machine::of(const PlanOptions& options) {
  require(options.threads >= 0 && options.threads <= kMaxThreads,
          "cannot use {} threads: ask for 1 to {}, or 0 for one on each CPU", options.threads,
          kMaxThreads);
  require(options.max_memory >= 0, "the memory budget, {} bytes, is negative", options.max_memory);
  require(options.bands.rows >= 0 && options.bands.columns >= 0,
          "a band cannot have {} rows and {} columns", options.bands.rows, options.bands.columns);
  require(options.backend == Backend::opencl ||
              !(options.opencl.inputs_on_device || options.opencl.outputs_on_device),
          "tensors can be on the device only with the opencl back end");
  if (options.backend == Backend::reference) return {{ops::reference_backend()}};

  Machine machine = {{ops::cpu::backend(options.instruction_set)},
                     options.threads > 0 ? options.threads : usable_cpus()};
  if (options.backend == Backend::opencl) add_device(machine, options);
  return machine;
}

}  // namespace inlay::runtime
