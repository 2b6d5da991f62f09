// Knows which tensors hold each value, and adds the steps that make another: a copy for a new
// layout, and a transfer for the other memory.
//
// On a device the host's arena is pinned. The caller's tensors pass through it, all inputs before
// the first step and all outputs after the last, so that a run waits for the device only once. A
// plan that has to save memory transfers them directly instead, which it can do a band at a time.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "runtime/planner/machine.h"
#include "runtime/planner/schedule.h"

namespace inlay::runtime {

class Holdings {
 public:
  // Starts with the graph's inputs. `in_bands` is as in ops::Request.
  Holdings(const graph::Graph& graph, const Machine& machine, bool in_bands);

  // Of each value as first computed.
  std::span<const ops::Order> orders() const { return orders_; }
  ops::Memory memory_of(graph::ValueId value) const;

  bool is_output(graph::ValueId value) const { return outputs_of_.contains(value); }
  const Tensor& operator[](TensorId id) const { return schedule_.tensors[id]; }
  bool has_gaps(TensorId id) const { return schedule_.has_gaps(id); }

  // A tensor that holds the value like this. Copies are made once, and constants when packed.
  TensorId as(graph::ValueId value, const ops::Order& order, ops::Memory memory);

  // New tensors, which nothing has written yet. A view is stored as its parent is.
  TensorId add_buffer(graph::ValueId value, ops::Order order, ops::Memory memory);
  TensorId add_view(graph::ValueId value, ops::Order order, TensorId parent, Home home);

  // Returns the step's output.
  TensorId add_step(Step step);
  void add_copy(Step::Kind kind, StepReport about, graph::ValueId value, TensorId to);

  // Copies a view of the value to a buffer of its own, which it returns.
  TensorId compact(StepReport about, graph::ValueId value, TensorId view);

  // Records the tensor in which a value is first computed, and delivers it if it is an output.
  void define(graph::ValueId value, TensorId tensor);

  Schedule finish() &&;

 private:
  TensorId add_tensor(graph::ValueId value, ops::Order order, Home home, ops::Memory memory);
  TensorId find(graph::ValueId value, const ops::Order& order, ops::Memory memory) const;
  TensorId upload(graph::ValueId value);
  TensorId ready_for_host(graph::ValueId value, const ops::Order& order);
  TensorId add_transfer(graph::ValueId value, TensorId from, TensorId to);
  void add_copy(Step::Kind kind, StepReport about, graph::ValueId value, TensorId from,
                TensorId to);
  void add_byte_copy(Step::Kind kind, std::string name, TensorId from, TensorId to);
  void deliver(graph::ValueId value, int64_t output);

  const graph::Graph& graph_;
  const Machine& machine_;
  bool in_bands_;
  Schedule schedule_;
  std::vector<ops::Order> orders_;
  std::vector<std::vector<TensorId>> tensors_of_;
  std::multimap<graph::ValueId, int64_t> outputs_of_;
  std::vector<bool> shown_to_caller_;  // Outputs, and the values that they are views of.
};

}  // namespace inlay::runtime
