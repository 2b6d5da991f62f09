// From a program's placed steps to the source of their OpenCL kernels, and the arguments that those
// take. Nothing here touches a device.

#pragma once

#include <vector>

#include "ops/opencl/source.h"
#include "runtime/program.h"

namespace inlay::runtime {

struct Blueprint {
  ops::opencl::Source source;
  std::vector<Address> buffers;  // The kernel's first arguments. Their offsets mean nothing.
  ops::opencl::Grid grid;

  // An argument that is the start of a rolling buffer, which differs from strip to strip.
  struct Start {
    size_t position;
    Sizes by_strip;
  };
  std::vector<Start> starts;
};

Blueprint blueprint_of(const Program::Step& step, const ops::opencl::Launch& launch, bool banded);

struct ResidentBlueprint {
  Blueprint kernel;
  ops::Packing weights;  // Those of all its steps.
};

// `steps` is one of Program::residents. If it is `timed`, they run strictly one after another.
ResidentBlueprint resident_blueprint_of(const Program& program, const Sizes& steps, bool timed);

}  // namespace inlay::runtime
