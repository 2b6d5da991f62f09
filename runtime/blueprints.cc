#include "runtime/blueprints.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <utility>

namespace inlay::runtime {
namespace {

using ops::opencl::Launch;
using ops::opencl::Part;
using ops::opencl::Placed;

Program::Argument argument_of(const Program::Step& step, const Part::Tensor& tensor) {
  if (tensor.role == Part::Tensor::Role::output) return step.output;
  Program::Argument argument = {tensor.packed,
                                {Address::Space::weights, static_cast<int64_t>(tensor.index)}};
  if (tensor.role == Part::Tensor::Role::input) argument = step.inputs[tensor.index];
  if (Address& address = argument.address; address.space == Address::Space::weights) {
    address.offset += step.weight_offsets[std::exchange(address.index, 0)];
  }
  return argument;
}

bool in_one_buffer(const Address& a, const Address& b) {
  return a.space == b.space && a.index == b.index;
}

// The position in `buffers` of the one that holds `address`. A new one is added.
size_t buffer_of(const Address& address, std::vector<Address>& buffers) {
  const auto found = std::ranges::find_if(
      buffers, [&](const Address& buffer) { return in_one_buffer(buffer, address); });
  if (found != buffers.end()) return found - buffers.begin();
  buffers.push_back(address);
  return buffers.size() - 1;
}

std::vector<Placed> tensors_of(const Program::Step& step, const Launch& launch,
                               std::vector<Address>& buffers) {
  std::vector<Placed> placed;
  for (const Part& part : launch.parts) {
    for (const Part::Tensor& tensor : part.tensors) {
      const Program::Argument argument = argument_of(step, tensor);
      placed.push_back(
          {argument.view, buffer_of(argument.address, buffers), argument.address.offset});
      for (const int64_t offset : argument.strip_offsets) {
        placed.back().shift = std::gcd(placed.back().shift, offset);
      }
    }
  }
  return placed;
}

// Goes by the first and the last byte of each, so two regions of one tensor may seem to.
bool may_overlap(const Program::Argument& a, const Program::Argument& b) {
  const auto end = [](const Program::Argument& argument) {
    const ops::View& view = argument.view;
    int64_t last = 0;
    for (size_t i = 0; i < view.sizes.size(); ++i) last += (view.sizes[i] - 1) * view.strides[i];
    return argument.address.offset + (last + 1) * size_of(view.dtype);
  };
  return in_one_buffer(a.address, b.address) && a.address.offset < end(b) &&
         b.address.offset < end(a);
}

bool disturbs(const Program::Step& writer, const Program::Step& other) {
  const auto is_written = [&](const Program::Argument& argument) {
    return may_overlap(writer.output, argument);
  };
  return is_written(other.output) || std::ranges::any_of(other.inputs, is_written);
}

// Gathers steps' weights, each set once.
class WeightJoiner {
 public:
  int64_t offset_of(const ops::Packing& packing) {
    const auto [entry, is_new] =
        offsets_.emplace(packing.key, round_up(joined_.bytes, ops::kAlignment));
    if (is_new) {
      parts_.emplace_back(&packing, entry->second);
      joined_.bytes = entry->second + packing.bytes;
      joined_.key += fmt::format("{} {}", packing.key.size(), packing.key);
    }
    return entry->second;
  }

  // It refers to the program.
  ops::Packing finish() && {
    joined_.pack = [parts = std::move(parts_)](std::byte* to) {
      for (const auto& [packing, offset] : parts) packing->pack(to + offset);
    };
    return std::move(joined_);
  }

 private:
  std::map<std::string_view, int64_t> offsets_;
  std::vector<std::pair<const ops::Packing*, int64_t>> parts_;
  ops::Packing joined_ = {.key = "resident "};
};

}  // namespace

Blueprint blueprint_of(const Program::Step& step, const Launch& launch, bool banded) {
  Blueprint blueprint = {.grid = launch.grid};
  blueprint.source = source_of(launch, tensors_of(step, launch, blueprint.buffers), banded);
  const std::vector<Part::Tensor>& tensors = launch.parts.front().tensors;
  for (size_t i = 0; banded && i < tensors.size(); ++i) {
    Program::Argument argument = argument_of(step, tensors[i]);
    if (argument.strip_offsets.empty()) continue;
    for (int64_t& offset : argument.strip_offsets) offset += argument.address.offset;
    blueprint.starts.push_back(
        {blueprint.buffers.size() + blueprint.source.starts[i], std::move(argument.strip_offsets)});
  }
  return blueprint;
}

ResidentBlueprint resident_blueprint_of(const Program& program, const Sizes& steps, bool timed) {
  Blueprint kernel;
  WeightJoiner joiner;
  std::vector<ops::opencl::Resident> residents;
  std::vector<const Program::Step*> in_phase;
  ops::opencl::Resident next;
  for (const int64_t index : steps) {
    const Program::Step& step = program.steps[index];
    if (std::ranges::any_of(in_phase, [&](const Program::Step* earlier) {
          return timed || disturbs(*earlier, step) || disturbs(step, *earlier);
        })) {
      ++next.phase;
      in_phase.clear();
    }
    in_phase.push_back(&step);

    const int64_t weights_start = step.weights.empty() ? 0 : joiner.offset_of(step.weights.front());
    for (const auto& launch : step.launches) {
      ops::opencl::Resident& resident = residents.emplace_back(next);
      std::vector<Address> buffers;
      resident.launch = launch.get();
      resident.tensors = tensors_of(step, *launch, buffers);
      for (const Address& buffer : buffers) {
        const bool is_weights = buffer.space == Address::Space::weights;
        resident.buffers.push_back(
            {buffer_of(buffer, kernel.buffers), is_weights ? weights_start : 0});
      }
    }
    ++next.step;
  }
  const ops::opencl::Residence& residence = *residents.front().launch->residence;
  kernel.grid = {residence.groups, residence.threads};
  kernel.source.text = resident_source_of(residents, timed);
  return {std::move(kernel), std::move(joiner).finish()};
}

}  // namespace inlay::runtime
