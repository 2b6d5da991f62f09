#include "runtime/planner/holdings.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "ops/fallback.h"

namespace inlay::runtime {
namespace {

using graph::ValueId;
using ops::Memory;
using ops::Order;

// For each byte that goes to or from a device.
constexpr double kTransferCycles = 0.1;

StepReport copy_report(std::string name, std::string method, std::string reason) {
  return {std::move(name), "copy", {}, {}, std::move(method), std::move(reason)};
}

}  // namespace

Holdings::Holdings(const graph::Graph& graph, const Machine& machine, bool in_bands)
    : graph_(graph),
      machine_(machine),
      in_bands_(in_bands),
      tensors_of_(graph.values().size()),
      shown_to_caller_(graph.values().size()) {
  for (const graph::Value& value : graph.values()) {
    orders_.push_back(ops::row_major(value.type.shape.size()));
  }
  for (int64_t i = 0; i < std::ssize(graph.outputs()); ++i) {
    outputs_of_.emplace(graph.outputs()[i].value, i);
    shown_to_caller_[graph.outputs()[i].value] = true;
  }
  for (const graph::Node& node : std::views::reverse(graph.nodes())) {
    if (!graph::is_reshaping(node.op) && !graph::is_any_of<graph::Transpose>(node.op)) continue;
    if (shown_to_caller_[node.output]) shown_to_caller_[node.inputs[0]] = true;
  }
  for (int64_t i = 0; i < std::ssize(graph.inputs()); ++i) {
    const ValueId input = graph.inputs()[i];
    define(input, add_tensor(input, orders_[input], CallerInput{i}, machine.input_memory));
  }
}

Schedule Holdings::finish() && {
  for (const auto& [value, index] : outputs_of_) {
    if (graph_.constant(value) != nullptr) deliver(value, index);
  }
  std::ranges::stable_sort(schedule_.steps, {}, [](const Step& step) {
    return step.kind == Step::Kind::staging ? -1 : step.kind == Step::Kind::delivery ? 1 : 0;
  });
  return std::move(schedule_);
}

Memory Holdings::memory_of(ValueId value) const {
  return graph_.constant(value) != nullptr ? Memory::host : (*this)[tensors_of_[value][0]].memory;
}

void Holdings::define(ValueId value, TensorId tensor) {
  tensors_of_[value] = {tensor};
  orders_[value] = (*this)[tensor].order;
  const auto [first, last] = outputs_of_.equal_range(value);
  for (auto entry = first; entry != last; ++entry) deliver(value, entry->second);
}

void Holdings::deliver(ValueId value, int64_t output) {
  const std::string& name = graph_.outputs()[output].name;
  const Order order = ops::row_major(orders_[value].size());
  const TensorId to = add_tensor(value, order, CallerOutput{output}, machine_.output_memory);
  if (machine_.output_memory == Memory::host && memory_of(value) == Memory::device) {
    if (in_bands_) {
      add_transfer(value, ready_for_host(value, order), to);
    } else {
      add_byte_copy(Step::Kind::delivery, name, as(value, order, Memory::host), to);
    }
  } else {
    add_copy(Step::Kind::output_copy,
             copy_report(name, "copy", "the caller gets the declared layout"), value, to);
  }
}

TensorId Holdings::find(ValueId value, const Order& order, Memory memory) const {
  const auto found = std::ranges::find_if(tensors_of_[value], [&](TensorId id) {
    const Tensor& tensor = (*this)[id];
    return tensor.memory == memory && ops::same_layout(tensor.sizes, tensor.order, order);
  });
  return found != tensors_of_[value].end() ? *found : kNoTensor;
}

// Between the two memories, layouts are changed on the device.
TensorId Holdings::as(ValueId value, const Order& order, Memory memory) {
  TensorId id = find(value, order, memory);
  if (id != kNoTensor) return id;
  if (const graph::Constant* constant = graph_.constant(value)) {
    id = add_tensor(value, order, InWeights{*constant}, memory);
  } else if (memory == Memory::host && memory_of(value) == Memory::device) {
    const TensorId from = ready_for_host(value, order);
    id = add_transfer(value, from, add_tensor(value, (*this)[from].order, InArena{}, memory));
  } else if (ops::same_layout(graph_.sizes(value), orders_[value], order)) {
    id = upload(value);
  } else {
    id = add_buffer(value, order, memory);
    const std::string name = schedule_.tensors[id].name += " as " + ops::describe(order);
    add_copy(Step::Kind::other, copy_report(name, "copy", "the next step needs this layout"), value,
             id);
  }
  tensors_of_[value].push_back(id);
  return id;
}

TensorId Holdings::upload(ValueId value) {
  TensorId from = tensors_of_[value][0];
  if (!in_bands_ && !std::holds_alternative<InArena>((*this)[schedule_.root_of(from)].home)) {
    const TensorId pinned = add_buffer(value, orders_[value], Memory::host);
    add_byte_copy(Step::Kind::staging, graph_.value(value).name, from, pinned);
    from = pinned;
  }
  return add_transfer(value, from,
                      add_tensor(value, (*this)[from].order, InArena{}, Memory::device));
}

// On the device, in the type and layout that it will have on the host.
TensorId Holdings::ready_for_host(ValueId value, const Order& order) {
  TensorId from = find(value, order, Memory::device);
  if (from == kNoTensor || (*this)[from].dtype != graph_.value(value).type.dtype) {
    from = add_tensor(value, order, InArena{}, Memory::device);
    const std::string name = schedule_.tensors[from].name += " for the host";
    add_copy(Step::Kind::other, copy_report(name, "copy", "the host needs this type and layout"),
             value, from);
  }
  return from;
}

TensorId Holdings::add_transfer(ValueId value, TensorId from, TensorId to) {
  const bool up = (*this)[to].memory == Memory::device;
  const std::string reason =
      fmt::format("{} bytes go to the {}", (*this)[to].bytes(), up ? "device" : "host");
  StepReport about = copy_report(graph_.value(value).name, up ? "upload" : "download", reason);
  about.backend = machine_.main().name;
  ops::Proposal proposal = {.cycles = static_cast<double>((*this)[to].bytes()) * kTransferCycles};
  if (ops::Extent::of((*this)[to].sizes)) proposal.bands.emplace();
  return add_step({.action = up ? Action::upload : Action::download,
                   .report = std::move(about),
                   .proposal = std::move(proposal),
                   .inputs = {from},
                   .output = to});
}

void Holdings::add_byte_copy(Step::Kind kind, std::string name, TensorId from, TensorId to) {
  StepReport about = copy_report(std::move(name), "copy", "transfers go through pinned memory");
  add_step({.kind = kind,
            .report = std::move(about),
            .proposal = ops::byte_copy((*this)[to].bytes()),
            .inputs = {from},
            .output = to});
}

void Holdings::add_copy(Step::Kind kind, StepReport about, ValueId value, TensorId to) {
  add_copy(kind, std::move(about), value, as(value, orders_[value], (*this)[to].memory), to);
}

TensorId Holdings::compact(StepReport about, ValueId value, TensorId view) {
  const TensorId to = add_buffer(value, (*this)[view].order, (*this)[view].memory);
  add_copy(Step::Kind::other, std::move(about), value, view, to);
  return to;
}

void Holdings::add_copy(Step::Kind kind, StepReport about, ValueId value, TensorId from,
                        TensorId to) {
  add_step({.kind = kind,
            .report = std::move(about),
            .proposal = machine_.in((*this)[to].memory)
                            .copy(graph_.value(value).type, (*this)[from].order, (*this)[to].order,
                                  machine_.threads),
            .inputs = {from},
            .output = to});
}

TensorId Holdings::add_step(Step step) {
  const Tensor& output = (*this)[step.output];
  if (step.report.backend.empty()) step.report.backend = machine_.in(output.memory).name;
  step.report.output = output.type_text();
  if (step.proposal.kernel) step.action = Action::host_kernel;
  if (!step.proposal.launches.empty()) step.action = Action::launches;
  // With a device, bands only ever save memory, and only its own steps take them.
  if (machine_.connection && (!in_bands_ || step.action == Action::host_kernel))
    step.proposal.bands.reset();
  if (output.bytes() == 0) step.action = Action::none;
  return schedule_.steps.emplace_back(std::move(step)).output;
}

TensorId Holdings::add_tensor(ValueId value, Order order, Home home, Memory memory) {
  const graph::Value& about = graph_.value(value);
  schedule_.tensors.push_back({about.name, about.type.dtype, graph_.sizes(value), std::move(order),
                               std::move(home), memory});
  return static_cast<TensorId>(schedule_.tensors.size() - 1);
}

TensorId Holdings::add_buffer(ValueId value, Order order, Memory memory) {
  const TensorId id = add_tensor(value, std::move(order), InArena{}, memory);
  DType& dtype = schedule_.tensors[id].dtype;
  if (dtype == DType::f32 && !shown_to_caller_[value]) dtype = machine_.in(memory).f32_storage;
  return id;
}

TensorId Holdings::add_view(ValueId value, Order order, TensorId parent, Home home) {
  const TensorId id = add_tensor(value, std::move(order), std::move(home), (*this)[parent].memory);
  schedule_.tensors[id].dtype = (*this)[parent].dtype;
  return id;
}

}  // namespace inlay::runtime
