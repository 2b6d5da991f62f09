#include "runtime/executor.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "runtime/device_executor.h"

namespace inlay::runtime {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<Sizes> sizes_of(const std::vector<TensorInfo>& tensors) {
  std::vector<Sizes> sizes;
  sizes.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) sizes.push_back(to_sizes(tensor.type.shape));
  return sizes;
}

// Like all of a run, these checks allocate nothing unless they fail.
template <class TensorView>
void check_tensors(std::string_view role, std::span<const TensorView> given,
                   const std::vector<TensorInfo>& planned, const std::vector<Sizes>& sizes,
                   ops::Memory memory) {
  require(given.size() == planned.size(), "the model has {} {}(s), but {} were given",
          planned.size(), role, given.size());
  for (size_t i = 0; i < given.size(); ++i) {
    const TensorView& view = given[i];
    const auto& [name, type] = planned[i];
    require(view.dtype == type.dtype, "{} '{}' must be {}, not {}", role, name,
            to_string(type.dtype), to_string(view.dtype));
    if (view.sizes != nullptr ? *view.sizes != sizes[i] : view.count != element_count(sizes[i])) {
      fail(ErrorCode::invalid, "{} '{}' was planned as {} ({} elements), but has {}", role, name,
           to_string(sizes[i]), element_count(sizes[i]),
           view.sizes != nullptr ? to_string(*view.sizes) : std::to_string(view.count));
    }
    const bool on_device = memory == ops::Memory::device;
    require((view.buffer != nullptr) == on_device, "{} '{}' was planned to be {}", role, name,
            on_device ? "an OpenCL buffer" : "in host memory; see OpenClOptions");
    require(on_device || view.data != nullptr || view.count == 0, "{} '{}' is a null pointer", role,
            name);
    require(reinterpret_cast<uintptr_t>(view.data) % size_of(view.dtype) == 0,
            "{} '{}' is not aligned to its {}-byte elements", role, name, size_of(view.dtype));
  }
}

bool overlap(const auto& a, const auto& b) {
  const auto start = [](const auto& view) -> std::pair<cl_mem, uintptr_t> {
    if (view.buffer != nullptr) return start_of(view.buffer);
    return {nullptr, reinterpret_cast<uintptr_t>(view.data)};
  };
  const auto [a_buffer, a_begin] = start(a);
  const auto [b_buffer, b_begin] = start(b);
  const uintptr_t a_end = a_begin + a.count * size_of(a.dtype);
  const uintptr_t b_end = b_begin + b.count * size_of(b.dtype);
  return a_buffer == b_buffer && std::max(a_begin, b_begin) < std::min(a_end, b_end);
}

void check_apart(const Program& program, std::span<const InputView> inputs,
                 std::span<const OutputView> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = program.outputs[i].name;
    for (size_t j = 0; j < inputs.size(); ++j) {
      require(!overlap(outputs[i], inputs[j]), "output '{}' overlaps input '{}'", name,
              program.inputs[j].name);
    }
    for (size_t j = 0; j < i; ++j) {
      require(!overlap(outputs[i], outputs[j]), "output '{}' overlaps output '{}'", name,
              program.outputs[j].name);
    }
  }
}

}  // namespace

Executor::Executor(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      input_sizes_(sizes_of(program_->inputs)),
      output_sizes_(sizes_of(program_->outputs)),
      step_times_(program_->steps.size()) {}

Executor::~Executor() = default;

void Executor::prepare() {
  if (pool_) return;
  const int64_t arena_bytes = program_->host_arena_bytes;
  auto device = program_->connection ? std::make_unique<DeviceExecutor>(*program_) : nullptr;
  Block arena = device ? device->pinned_block(arena_bytes) : Block(arena_bytes);
  auto pool = std::make_unique<ThreadPool>(program_->report.threads);
  std::vector<Binding> bindings(program_->steps.size());
  pool->run(std::ssize(bindings), [&](int64_t index, int /*thread*/) {
    const Program::Step& step = program_->steps[index];
    if (step.action != Action::launches) bindings[index] = bind(step);
  });

  arena_ = std::move(arena);
  bindings_ = std::move(bindings);
  device_ = std::move(device);
  pool_ = std::move(pool);
}

Executor::Binding Executor::bind(const Program::Step& step) const {
  Binding binding = {.output = step.output.view};
  for (const Program::Argument& input : step.inputs) binding.inputs.push_back(input.view);
  for (const ops::Packing& packing : step.weights) {
    binding.owners.push_back(program_->weight_cache->get(packing));
    binding.weights.push_back(binding.owners.back().get());
  }
  for (const ops::Packing& packing : step.weights) packing.source.release_pages();
  return binding;
}

std::byte* Executor::resolve(const Address& address, const Binding& binding) const {
  const void* base = nullptr;
  switch (address.space) {
    using enum Address::Space;
    case none:
      break;
    case arena:
      base = arena_.data();
      break;
    case input:
      base = inputs_[address.index].data;
      break;
    case output:
      base = outputs_[address.index].data;
      break;
    case weights:
      base = binding.weights[address.index];
      break;
  }
  // Views have no const form, but the planner never makes an input or weights a step's output.
  return static_cast<std::byte*>(const_cast<void*>(base)) + address.offset;
}

void Executor::run_on_host(size_t index) {
  const Program::Step& step = program_->steps[index];
  Binding& binding = bindings_[index];
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    binding.inputs[i].data = resolve(step.inputs[i].address, binding);
  }
  binding.output.data = resolve(step.output.address, binding);

  const Clock::time_point start = Clock::now();
  pool_->run(step.tiling.count(), [&](int64_t box, int thread) {
    std::byte* scratch = arena_.data() + step.scratch.offset + thread * step.scratch_bytes;
    step.kernel({binding.inputs, binding.output, binding.weights, scratch, step.tiling.box(box)});
  });
  step_times_[index] = Clock::now() - start;
}

void Executor::run_step(size_t index) {
  const Program::Step& step = program_->steps[index];
  switch (step.action) {
    case Action::none:
      break;
    case Action::host_kernel:
      if (device_) device_->wait();
      run_on_host(index);
      break;
    case Action::launches:
      device_->launch(index);
      break;
    case Action::upload:
      device_->upload(index, resolve(step.inputs[0].address, bindings_[index]));
      break;
    case Action::download:
      device_->download(index, resolve(step.output.address, bindings_[index]));
      break;
  }
}

void Executor::run(std::span<const InputView> inputs, std::span<const OutputView> outputs) {
  check_tensors("input", inputs, program_->inputs, input_sizes_, program_->input_memory);
  check_tensors("output", outputs, program_->outputs, output_sizes_, program_->output_memory);
  check_apart(*program_, inputs, outputs);
  prepare();

  inputs_ = inputs;
  outputs_ = outputs;
  if (device_) device_->begin(inputs, outputs);
  try {
    for (size_t i = 0; i < bindings_.size(); ++i) {
      in_context(program_->report.steps[i].name, [&] { run_step(i); });
    }
  } catch (...) {
    // The device must have let go of the caller's tensors by the time the caller hears of it.
    if (device_) device_->wait();
    throw;
  }
  if (device_) device_->end(step_times_);
}

}  // namespace inlay::runtime
