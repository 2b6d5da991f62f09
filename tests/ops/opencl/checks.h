// Checking networks on the machine's first OpenCL device.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ops/opencl/driver/device.h"
#include "tests/support/networks.h"

namespace inlay::testing {

// It stays open, so that the tests share its compiled kernels.
ops::opencl::Device& first_device();

// While it lives, plans take the device for one with other properties.
class Pretence {
 public:
  Pretence() = default;
  Pretence(const Pretence&) = delete;
  Pretence& operator=(const Pretence&) = delete;
  ~Pretence() { properties = real_; }

  ops::opencl::Properties& properties =
      const_cast<ops::opencl::Properties&>(first_device().properties());

 private:
  ops::opencl::Properties real_ = properties;
};

// For that device, with no fallback and no cache on disk.
PlanOptions on_device(Precision precision = Precision::f32);

// `cases(count)` seeds, from INLAY_TEST_SEED on, which lets several processes divide a long run.
std::vector<uint32_t> seeds(uint32_t count);

// Checks the portable kernels against the reference, and the device's own if it has any. Integer
// results must be equal, and equal to those of the CPU back end on each of its instruction sets.
void check_on_device(const Network& net, PlanOptions options = on_device());

}  // namespace inlay::testing
