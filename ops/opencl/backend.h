// The OpenCL back end: its methods, for one device.

#pragma once

#include <cstdint>

#include "inlay/plan_options.h"
#include "ops/method.h"
#include "ops/opencl/driver/device.h"

namespace inlay::ops::opencl {

// What the methods know of the device and of the user's wishes.
struct Target {
  Properties device;
  Precision precision = Precision::f32;
  bool nvidia = false;  // Whether kernels may use PTX, and are compiled for their exact shapes.
};

Backend backend(const Properties& device, const PlanOptions& options);

}  // namespace inlay::ops::opencl
