// The OpenCL back end: its methods, for one device.

#pragma once

#include "inlay/plan_options.h"
#include "ops/method.h"
#include "ops/opencl/driver/device.h"

namespace inlay::ops::opencl {

Backend backend(const Properties& device, const PlanOptions& options);

}  // namespace inlay::ops::opencl
