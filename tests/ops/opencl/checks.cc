#include "tests/ops/opencl/checks.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string>

namespace inlay::testing {

ops::opencl::Device& first_device() {
  // Never destroyed: at exit the driver may already have gone.
  static const auto& device = *new auto(ops::opencl::Device::open({}));
  return *device;
}

PlanOptions on_device(Precision precision) {
  first_device();
  return {.backend = Backend::opencl,
          .threads = 2,
          .precision = precision,
          .opencl = {.allow_fallback = false, .kernel_cache = ""}};
}

std::vector<uint32_t> seeds(uint32_t count) {
  const char* first = std::getenv("INLAY_TEST_SEED");
  std::vector<uint32_t> numbers(cases(count));
  std::iota(numbers.begin(), numbers.end(), first == nullptr ? 0 : std::stoul(first));
  return numbers;
}

void check_on_device(const Network& net, PlanOptions options) {
  float tolerance = options.precision == Precision::f32 ? tolerance_for(net.graph) : kF16Tolerance;
  if (options.precision == Precision::bf16) tolerance *= 8;  // It has three bits fewer.
  if (tolerance == 0) check_against_reference(net);
  const std::vector<Floats> expected = run(net, {.backend = Backend::reference});
  for (const bool portable : {true, false}) {
    if (!portable && !first_device().properties().tensor_cores) continue;
    INFO("portable: ", portable);
    options.opencl.portable = portable;
    check_close(run(net, options), expected, tolerance);
  }

  // NVIDIA's kernels can at least be planned on any device.
  const Pretence nvidia;
  nvidia.properties.tensor_cores = true;
  options.opencl.portable = false;
  CHECK(plan_of(net, options).instruction_set == "PTX");
}

}  // namespace inlay::testing
