#include "runtime/device_executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "ops/opencl/source.h"

namespace inlay::runtime {
namespace {

using ops::opencl::cl;
using ops::opencl::Launch;

constexpr uintptr_t kVectorBytes = 16;  // The widest load or store in any kernel.

template <class T>
void set_argument(cl_kernel kernel, cl_uint position, const T& value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
  ops::opencl::check(cl().clSetKernelArg(kernel, position, sizeof(T), &value),
                     "set a kernel's argument");
}

Program::Argument argument_of(const Program::Step& step, const Launch::Tensor& tensor) {
  if (tensor.role == Launch::Tensor::Role::output) return step.output;
  Program::Argument argument = {tensor.packed,
                                {Address::Space::weights, static_cast<int64_t>(tensor.index)}};
  if (tensor.role == Launch::Tensor::Role::input) argument = step.inputs[tensor.index];
  if (Address& address = argument.address; address.space == Address::Space::weights) {
    address.offset += step.weight_offsets[std::exchange(address.index, 0)];
  }
  return argument;
}

// The position in `buffers` of the one that holds `address`. A new one is added.
size_t buffer_of(const Address& address, std::vector<Address>& buffers) {
  const auto found = std::ranges::find_if(buffers, [&](const Address& buffer) {
    return buffer.space == address.space && buffer.index == address.index;
  });
  if (found != buffers.end()) return found - buffers.begin();
  buffers.push_back(address);
  return buffers.size() - 1;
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
  for (const StepReport& report : program.report.steps) {
    const Program::Step& step = program.steps[bindings_.size()];
    bindings_.push_back(in_context(report.name, [&] { return bind(step); }));
  }
}

Block DeviceExecutor::pinned_block(int64_t bytes) const {
  // An arena beyond what the device can pin still works, and only transfers more slowly.
  const bool pins = bytes > 0 && bytes <= program_.connection->device->properties().largest_buffer;
  return pins ? Block(queue_.allocate_pinned(bytes), bytes) : Block(bytes);
}

DeviceExecutor::Binding DeviceExecutor::bind(const Program::Step& step) {
  Binding binding;
  if (step.action != Action::launches) return binding;
  if (!step.weights.empty()) binding.weights = weights_on_device(step.weights.front());
  for (const auto& launch : step.launches) add_dispatch(step, *launch, binding);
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

void DeviceExecutor::add_dispatch(const Program::Step& step, const Launch& launch,
                                  Binding& binding) {
  std::vector<Address> buffers;
  std::vector<ops::opencl::Placed> placed;
  for (const Launch::Tensor& tensor : launch.tensors) {
    const Program::Argument argument = argument_of(step, tensor);
    placed.push_back(
        {argument.view, buffer_of(argument.address, buffers), argument.address.offset});
  }
  const ops::opencl::Source source = source_of(launch, placed);
  const ops::opencl::Connection& connection = *program_.connection;
  auto kernel = ops::opencl::create("create a kernel", cl().clCreateKernel,
                                    connection.device->program(source.text, connection.cache).get(),
                                    launch.kernel.c_str());
  const ops::opencl::Properties& device = connection.device->properties();
  const auto most_threads = ops::opencl::query<size_t>(cl().clGetKernelWorkGroupInfo, kernel.get(),
                                                       device.id, CL_KERNEL_WORK_GROUP_SIZE);
  if (std::cmp_greater(launch.threads, most_threads)) {
    fail(ErrorCode::system,
         "its kernel needs work-groups of {} threads, but {} has room for {}; ask for another "
         "method, or use the cpu back end",
         launch.threads, device.name, most_threads);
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
      {std::move(kernel), static_cast<size_t>(launch.groups), static_cast<size_t>(launch.threads)});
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
  busy_ = true;
  cl_event event = nullptr;
  command(program_.connection->profile ? &event : nullptr);
  if (event != nullptr) binding.events.emplace_back(event);
}

void DeviceExecutor::launch(size_t index) {
  Binding& binding = bindings_[index];
  for (const OpenArgument& argument : binding.open_arguments) {
    set_argument(argument.kernel, argument.position, resolve(argument.address, binding));
  }
  for (const ops::opencl::Dispatch& dispatch : binding.dispatches) {
    enqueue(binding, [&](cl_event* event) { queue_.launch(dispatch, event); });
  }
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

void DeviceExecutor::wait() {
  if (std::exchange(busy_, false)) queue_.wait();
}

void DeviceExecutor::end(std::span<std::chrono::nanoseconds> step_times) {
  wait();
  for (size_t i = 0; i < bindings_.size(); ++i) {
    if (bindings_[i].events.empty()) continue;
    step_times[i] = {};
    for (const auto& event : bindings_[i].events) {
      step_times[i] += ops::opencl::duration_of(event.get());
    }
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
