// What a plan may use: back ends, threads, and perhaps a device with a memory of its own.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "inlay/plan_options.h"
#include "ops/method.h"
#include "runtime/program.h"

namespace inlay::runtime {

struct Machine {
  // Throws if the options ask for something that is not here.
  static Machine of(const PlanOptions& options);

  // The one that was asked for. If that is a device's, the host's follows.
  std::vector<ops::Backend> backends;
  int threads = 1;

  std::shared_ptr<const ops::opencl::Connection> connection;
  std::string device_name;
  int64_t device_alignment = ops::kAlignment;
  int64_t device_bytes = 0;
  int64_t largest_device_buffer = 0;
  bool allow_fallback = true;

  // Where the caller's tensors are.
  ops::Memory input_memory = ops::Memory::host;
  ops::Memory output_memory = ops::Memory::host;

  const ops::Backend& main() const { return backends.front(); }
  const ops::Backend& in(ops::Memory memory) const {
    return memory == ops::Memory::host ? backends.back() : backends.front();
  }
};

}  // namespace inlay::runtime
