#include "runtime/device_executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "runtime/rectangles.h"

namespace inlay::runtime {
namespace {

using ops::opencl::cl;
using ops::opencl::ResidentState;

// A sweep can have millions of commands, and each that is queued takes some of the driver's memory.
constexpr int64_t kMostPending = 1024;

constexpr uintptr_t kVectorBytes = 16;  // The widest load or store in any kernel.

template <class T>
void set_argument(cl_kernel kernel, cl_uint position, const T& value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
  ops::opencl::check(cl().clSetKernelArg(kernel, position, sizeof(T), &value),
                     "set a kernel's argument");
}

size_t bytes_of(const ops::View& view) { return element_count(view.sizes) * size_of(view.dtype); }

template <class TensorView>
void check_buffers(std::string_view role, std::span<const TensorView> given,
                   const std::vector<TensorInfo>& planned, cl_context context) {
  // Later layers may read an output back, so it has to allow both.
  constexpr bool kIsOutput = std::is_same_v<TensorView, OutputView>;
  constexpr cl_mem_flags kForbidden = CL_MEM_WRITE_ONLY | (kIsOutput ? CL_MEM_READ_ONLY : 0);
  for (size_t i = 0; i < given.size(); ++i) {
    cl_mem buffer = given[i].buffer;
    if (buffer == nullptr) continue;
    const auto get = cl().clGetMemObjectInfo;
    require(ops::opencl::query<cl_context>(get, buffer, CL_MEM_CONTEXT) == context,
            "{} '{}' is in another OpenCL context than the plan; give the plan your queue", role,
            planned[i].name);
    const auto bytes = ops::opencl::query<size_t>(get, buffer, CL_MEM_SIZE);
    const size_t needed = given[i].count * size_of(given[i].dtype);
    require(bytes >= needed, "{} '{}' takes {} bytes, but its OpenCL buffer has {}", role,
            planned[i].name, needed, bytes);
    require((ops::opencl::query<cl_mem_flags>(get, buffer, CL_MEM_FLAGS) & kForbidden) == 0,
            "{} '{}' needs an OpenCL buffer that kernels may {}", role, planned[i].name,
            kIsOutput ? "read and write" : "read");
    require(ops::opencl::query<uintptr_t>(get, buffer, CL_MEM_HOST_PTR) % kVectorBytes == 0,
            "{} '{}' is an OpenCL buffer over host memory that is not aligned to {} bytes", role,
            planned[i].name, kVectorBytes);
  }
}

}  // namespace

std::pair<cl_mem, uintptr_t> start_of(cl_mem buffer) {
  const auto get = cl().clGetMemObjectInfo;
  auto* whole = ops::opencl::query<cl_mem>(get, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  return {whole != nullptr ? whole : buffer,
          ops::opencl::query<size_t>(get, buffer, CL_MEM_OFFSET)};
}

DeviceExecutor::DeviceExecutor(const Program& program)
    : program_(program), queue_(*program.connection) {
  const ops::opencl::Properties& device = program.connection->device->properties();
  if (program.report.memory.device_bytes > device.memory_bytes) {
    fail(ErrorCode::system, "the plan needs {} bytes on {}, which has {}; use a smaller input",
         program.report.memory.device_bytes, device.name, device.memory_bytes);
  }
  for (const int64_t bytes : program.device_arena_bytes) arenas_.push_back(queue_.allocate(bytes));

  // Not on several threads: NVIDIA's driver compiles one program at a time all the same, and
  // afterwards takes half as long again over every launch.
  bindings_.resize(program.steps.size());
  auto resident = program.residents.begin();
  for (int64_t i = 0; i < std::ssize(program.steps); ++i) {
    const bool begins = resident != program.residents.end() && resident->front() == i;
    bindings_[i] = in_context(program.report.steps[i].name,
                              [&] { return begins ? bind_resident(*resident) : bind(i); });
    if (begins) i = resident++->back();
  }
}

Block DeviceExecutor::pinned_block(int64_t bytes) const {
  // An arena beyond what the device can pin still works, and only transfers more slowly.
  const bool pins = bytes > 0 && bytes <= program_.connection->device->properties().largest_buffer;
  return pins ? Block(queue_.allocate_pinned(bytes), bytes) : Block(bytes);
}

DeviceExecutor::Binding DeviceExecutor::bind(int64_t index) {
  const Program::Step& step = program_.steps[index];
  Binding binding;
  if (step.action != Action::launches) return binding;
  if (!step.weights.empty()) binding.weights = weights_on_device(step.weights.front());
  const bool banded = program_.in_a_sweep(index);
  for (const auto& launch : step.launches) {
    const Blueprint blueprint = blueprint_of(step, *launch, banded);
    add_dispatch(blueprint, binding);
    const size_t arguments = blueprint.buffers.size() + blueprint.source.numbers.size();
    if (banded) binding.banded.push_back({blueprint.starts, static_cast<cl_uint>(arguments)});
  }
  return binding;
}

DeviceExecutor::Binding DeviceExecutor::bind_resident(const Sizes& steps) {
  const auto [kernel, weights] =
      resident_blueprint_of(program_, steps, program_.connection->profile);
  Binding binding = {.weights = weights_on_device(weights)};
  add_dispatch(kernel, binding);

  const std::vector<ResidentState> zeros(steps.size());
  const std::span bytes = std::as_bytes(std::span(zeros));
  const auto position = static_cast<cl_uint>(kernel.buffers.size());
  binding.resident = {&steps, queue_.allocate(std::ssize(bytes)), position + 1};
  queue_.upload(bytes, binding.resident->state.get(), 0, nullptr);
  queue_.wait();
  set_argument(binding.dispatches.front().kernel.get(), position, binding.resident->state.get());
  return binding;
}

// A buffer keeps its context alive, so no other can take that address while the key is in use.
std::shared_ptr<void> DeviceExecutor::weights_on_device(const ops::Packing& packing) const {
  const void* context = program_.connection->device->context();
  return program_.weight_cache->get(fmt::format("{} {}", context, packing.key), [&] {
    const Block packed(packing.bytes);
    packing.pack(packed.data());
    return std::shared_ptr<void>(queue_.allocate_copy(packed.span()));
  });
}

void DeviceExecutor::add_dispatch(const Blueprint& blueprint, Binding& binding) {
  const auto& [source, buffers, grid, starts] = blueprint;
  const ops::opencl::Connection& connection = *program_.connection;
  auto kernel = ops::opencl::create("create a kernel", cl().clCreateKernel,
                                    connection.device->program(source.text, connection.cache).get(),
                                    ops::opencl::kKernelName);
  const ops::opencl::Properties& device = connection.device->properties();
  const auto most_threads = ops::opencl::query<size_t>(cl().clGetKernelWorkGroupInfo, kernel.get(),
                                                       device.id, CL_KERNEL_WORK_GROUP_SIZE);
  // NVIDIA answers 256 for every kernel.
  if (!device.tensor_cores && std::cmp_greater(grid.threads, most_threads)) {
    fail(ErrorCode::system,
         "its kernel needs work-groups of {} threads, but {} has room for {}; ask for another "
         "method, or use the cpu back end",
         grid.threads, device.name, most_threads);
  }

  cl_uint position = 0;
  for (const Address& address : buffers) {
    if (address.space == Address::Space::input || address.space == Address::Space::output) {
      binding.open_arguments.push_back({kernel.get(), position++, address});
    } else {
      set_argument(kernel.get(), position++, resolve(address, binding));
    }
  }
  for (const auto& number : source.numbers) {
    std::visit([&](auto value) { set_argument(kernel.get(), position++, value); }, number);
  }
  binding.dispatches.push_back(
      {std::move(kernel), static_cast<size_t>(grid.groups), static_cast<size_t>(grid.threads)});
}

cl_mem DeviceExecutor::resolve(const Address& address, const Binding& binding) const {
  switch (address.space) {
    using enum Address::Space;
    case arena:
      return arenas_[address.index].get();
    case input:
      return inputs_[address.index].buffer;
    case output:
      return outputs_[address.index].buffer;
    case weights:
      return static_cast<cl_mem>(binding.weights.get());
    case none:
      break;
  }
  return nullptr;
}

void DeviceExecutor::begin(std::span<const InputView> inputs, std::span<const OutputView> outputs) {
  cl_context context = program_.connection->device->context();
  check_buffers("input", inputs, program_.inputs, context);
  check_buffers("output", outputs, program_.outputs, context);
  inputs_ = inputs;
  outputs_ = outputs;
  for (Binding& binding : bindings_) binding.events.clear();
}

void DeviceExecutor::enqueue(Binding& binding, const auto& command) {
  ++pending_;
  cl_event event = nullptr;
  command(program_.connection->profile ? &event : nullptr);
  if (event != nullptr) binding.events.emplace_back(event);
}

void DeviceExecutor::set_open_arguments(const Binding& binding) const {
  for (const OpenArgument& argument : binding.open_arguments) {
    set_argument(argument.kernel, argument.position, resolve(argument.address, binding));
  }
}

void DeviceExecutor::launch(size_t index) {
  Binding& binding = bindings_[index];
  set_open_arguments(binding);
  if (binding.resident) {
    if (!turn_) turn_ = std::unique_lock(program_.connection->device->resident_turn());
    set_argument(binding.dispatches.front().kernel.get(), binding.resident->runs_position,
                 binding.resident->runs + 1);
  }
  for (const ops::opencl::Dispatch& dispatch : binding.dispatches) {
    enqueue(binding, [&](cl_event* event) { queue_.launch(dispatch, event); });
  }
  if (binding.resident) ++binding.resident->runs;
}

void DeviceExecutor::upload(size_t index, const std::byte* from) {
  const Program::Argument& to = program_.steps[index].output;
  enqueue(bindings_[index], [&](cl_event* event) {
    queue_.upload({from, bytes_of(to.view)}, resolve(to.address, bindings_[index]),
                  to.address.offset, event);
  });
}

void DeviceExecutor::download(size_t index, std::byte* to) {
  const Program::Argument& from = program_.steps[index].inputs[0];
  enqueue(bindings_[index], [&](cl_event* event) {
    queue_.download(resolve(from.address, bindings_[index]), from.address.offset,
                    {to, bytes_of(from.view)}, event);
  });
}

void DeviceExecutor::run_window(size_t index, const Window& window, std::byte* host) {
  if (pending_ >= kMostPending) wait();
  const Program::Step& step = program_.steps[index];
  Binding& binding = bindings_[index];
  if (step.action != Action::launches) {
    const bool up = step.action == Action::upload;
    const Program::Argument& there = up ? step.output : step.inputs[0];
    cl_mem buffer = resolve(there.address, binding);
    for_each_rectangle((up ? step.inputs[0] : step.output).view, there, window,
                       [&](const auto& lines) {
                         enqueue(binding, [&](cl_event* event) {
                           up ? queue_.upload(host, buffer, lines, event)
                              : queue_.download(buffer, host, lines, event);
                         });
                       });
    return;
  }

  set_open_arguments(binding);
  for (size_t i = 0; i < step.launches.size(); ++i) {
    const ops::opencl::Coverage& coverage = *step.launches[i]->coverage;
    const auto band = ops::opencl::Band::of(coverage, window.image, window.rows, window.columns);
    ops::opencl::Dispatch& dispatch = binding.dispatches[i];
    dispatch.groups = band.groups(coverage);
    if (dispatch.groups == 0) continue;  // A deconvolution's phase may have no output here.
    for (const auto& [position, by_strip] : binding.banded[i].starts) {
      set_argument(dispatch.kernel.get(), position, by_strip[window.strip]);
    }
    set_argument(dispatch.kernel.get(), binding.banded[i].band_position, band);
    enqueue(binding, [&](cl_event* event) { queue_.launch(dispatch, event); });
  }
}

void DeviceExecutor::wait() {
  const std::unique_lock<std::mutex> turn = std::move(turn_);
  if (std::exchange(pending_, 0) > 0) queue_.wait();
}

void DeviceExecutor::end(std::span<std::chrono::nanoseconds> step_times) {
  wait();
  for (size_t i = 0; i < bindings_.size(); ++i) {
    if (bindings_[i].events.empty()) continue;
    step_times[i] = {};
    for (const auto& event : bindings_[i].events) {
      step_times[i] += ops::opencl::duration_of(event.get());
    }
    if (bindings_[i].resident) share_out_time(*bindings_[i].resident, step_times);
  }
}

// The first step has the whole kernel's time, and gives up that of the others.
void DeviceExecutor::share_out_time(const Resident& resident,
                                    std::span<std::chrono::nanoseconds> step_times) const {
  const Sizes& steps = *resident.steps;
  std::vector<ResidentState> states(steps.size());
  queue_.download(resident.state.get(), 0, std::as_writable_bytes(std::span(states)), nullptr);
  queue_.wait();
  for (size_t i = 1; i < steps.size(); ++i) {
    const std::chrono::nanoseconds taken(
        std::max<int64_t>(states[i].nanoseconds - states[i - 1].nanoseconds, 0));
    step_times[steps[i]] = std::min(taken, step_times[steps.front()]);
    step_times[steps.front()] -= step_times[steps[i]];
  }
}

void DeviceExecutor::fill_arenas(std::byte value) const {
  for (size_t i = 0; i < arenas_.size(); ++i) {
    const std::vector<std::byte> bytes(program_.device_arena_bytes[i], value);
    if (!bytes.empty()) queue_.upload(bytes, arenas_[i].get(), 0, nullptr);
    queue_.wait();
  }
}

}  // namespace inlay::runtime
