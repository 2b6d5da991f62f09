#include "runtime/executor.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"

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
                   const std::vector<TensorInfo>& planned, const std::vector<Sizes>& sizes) {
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
    require(view.data != nullptr || view.count == 0, "{} '{}' is a null pointer", role, name);
    require(reinterpret_cast<uintptr_t>(view.data) % size_of(view.dtype) == 0,
            "{} '{}' is not aligned to its {}-byte elements", role, name, size_of(view.dtype));
  }
}

bool overlap(const auto& a, const auto& b) {
  const auto begin = [](const auto& view) { return reinterpret_cast<uintptr_t>(view.data); };
  const auto end = [&](const auto& view) { return begin(view) + view.count * size_of(view.dtype); };
  return std::max(begin(a), begin(b)) < std::min(end(a), end(b));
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

void Executor::prepare() {
  if (pool_) return;
  Block arena(program_->report.memory.arena_bytes);
  auto pool = std::make_unique<ThreadPool>(program_->report.threads);
  std::vector<Binding> bindings(program_->steps.size());
  pool->run(std::ssize(bindings),
            [&](int64_t step, int /*thread*/) { bindings[step] = bind(program_->steps[step]); });

  arena_ = std::move(arena);
  bindings_ = std::move(bindings);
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

void Executor::run(std::span<const InputView> inputs, std::span<const OutputView> outputs) {
  check_tensors("input", inputs, program_->inputs, input_sizes_);
  check_tensors("output", outputs, program_->outputs, output_sizes_);
  check_apart(*program_, inputs, outputs);
  prepare();

  const auto resolve = [&](const Address& address, const Binding& binding) {
    const void* base = nullptr;
    switch (address.space) {
      using enum Address::Space;
      case none:
        break;
      case arena:
        base = arena_.data();
        break;
      case input:
        base = inputs[address.index].data;
        break;
      case output:
        base = outputs[address.index].data;
        break;
      case weights:
        base = binding.weights[address.index];
        break;
    }
    // Views have no const form, but the planner never makes an input or weights a step's output.
    return static_cast<std::byte*>(const_cast<void*>(base)) + address.offset;
  };

  Clock::time_point start = Clock::now();
  for (size_t i = 0; i < bindings_.size(); ++i) {
    const Program::Step& step = program_->steps[i];
    if (!step.kernel) continue;
    Binding& binding = bindings_[i];
    for (size_t j = 0; j < step.inputs.size(); ++j) {
      binding.inputs[j].data = resolve(step.inputs[j].address, binding);
    }
    binding.output.data = resolve(step.output.address, binding);

    in_context(program_->report.steps[i].name, [&] {
      pool_->run(step.tiling.count(), [&](int64_t box, int thread) {
        std::byte* scratch = arena_.data() + step.scratch_offset + thread * step.scratch_bytes;
        step.kernel(
            {binding.inputs, binding.output, binding.weights, scratch, step.tiling.box(box)});
      });
    });
    const Clock::time_point end = Clock::now();
    step_times_[i] = end - std::exchange(start, end);
  }
}

}  // namespace inlay::runtime
