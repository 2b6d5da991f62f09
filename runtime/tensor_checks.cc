#include "runtime/tensor_checks.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "runtime/device_executor.h"

namespace inlay::runtime {
namespace {

std::vector<Sizes> sizes_of(const std::vector<TensorInfo>& tensors) {
  std::vector<Sizes> sizes;
  sizes.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) sizes.push_back(to_sizes(tensor.type.shape));
  return sizes;
}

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

TensorChecks::TensorChecks(const Program& program)
    : program_(program),
      input_sizes_(sizes_of(program.inputs)),
      output_sizes_(sizes_of(program.outputs)) {}

void TensorChecks::check(std::span<const InputView> inputs,
                         std::span<const OutputView> outputs) const {
  check_tensors("input", inputs, program_.inputs, input_sizes_, program_.input_memory);
  check_tensors("output", outputs, program_.outputs, output_sizes_, program_.output_memory);
  check_apart(program_, inputs, outputs);
}

}  // namespace inlay::runtime
