// A plan as plain data: each step with its method and the reason for it, and each byte of memory.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace inlay {

struct RejectedMethod {
  std::string method;
  std::string reason;
};

struct StepReport {
  std::string name;
  std::string op;                  // The first node's operator, or "copy" for a change of layout.
  std::vector<std::string> nodes;  // The graph nodes that this step computes.
  std::string backend;
  std::string method;
  std::string reason;
  std::vector<RejectedMethod> rejected;
  std::string output;  // The result's type and layout, as in "f32 1x64x56x56 nhwc".
  int64_t flops = 0;   // Direct arithmetic: two for each multiply-add with a weight.

  // In a model with quantised parts, why this step computes in floating point. Otherwise empty.
  std::string float_reason;

  // Indices into PlanReport::tensors. Constants are left out.
  std::vector<int64_t> reads;
  int64_t writes = 0;
};

// An input of the model, or the result of a step. Several can lie in one buffer.
struct TensorReport {
  std::string name;
  std::string type;     // As in StepReport::output.
  std::string home;     // "arena", or the caller's "input" or "output".
  int64_t buffer = -1;  // In an arena, an index into PlanReport::buffers. -1 if it is empty.
};

// Steps that run together, a band at a time. Its buffers are all alive from its first step to its
// last.
struct SweepReport {
  int64_t first = 0;  // Steps, inclusive.
  int64_t last = 0;
  int64_t band_rows = 0;  // As in BandOptions.
  int64_t strips = 1;     // Side by side in one picture.
  double recomputed = 0;  // The share of its work that is done twice, where pieces meet.
  std::string reason;
};

// A range of an arena. Tensors that are views of a buffer, or overwrite it, are not listed again.
struct BufferReport {
  std::string name;
  std::string kind;   // "activation", "rolling" or "scratch".
  std::string group;  // The arena that it lies in: "host", "device", "device 2" and so on.
  int64_t offset = 0;
  int64_t bytes = 0;
  int64_t first = 0;  // Steps, inclusive.
  int64_t last = 0;
};

// The caller's input and output tensors are outside all of these.
struct MemoryReport {
  int64_t weights_bytes = 0;      // As packed.
  int64_t arena_bytes = 0;        // Activations and scratch, as placed.
  int64_t lower_bound_bytes = 0;  // The most bytes alive at one step. No placement needs less.
  int64_t unshared_bytes = 0;     // What the buffers would take side by side.
  int64_t total_bytes = 0;        // Weights and arena.
  int64_t device_bytes = 0;       // The part of the total that is on the OpenCL device.
};

struct PlanReport {
  int threads = 1;
  std::string instruction_set;
  std::vector<StepReport> steps;
  std::vector<SweepReport> sweeps;
  std::vector<TensorReport> tensors;
  std::vector<BufferReport> buffers;
  MemoryReport memory;
  std::string device;  // The OpenCL device's name, if there is one.
};

}  // namespace inlay
