#include "ops/opencl/driver/loader.h"

#include <dlfcn.h>

#include "base/fail.h"

namespace inlay::ops::opencl {
namespace {

constexpr const char* kLoader = "libOpenCL.so.1";

// It is never closed: drivers leave threads behind.
void* open_loader() {
  void* library = dlopen(kLoader, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    fail(ErrorCode::system,
         "OpenCL needs its loader, {}: install it (ocl-icd-libopencl1 on Debian and Ubuntu, "
         "ocl-icd elsewhere) and your GPU's OpenCL driver",
         kLoader);
  }
  return library;
}

}  // namespace

void* Functions::find(const char* name) const {
  void* function = dlsym(library, name);
  if (function == nullptr) {
    fail(ErrorCode::system, "{} lacks {}: install a loader for OpenCL 1.2 or later", kLoader, name);
  }
  return function;
}

const Functions& cl() {
  static const Functions functions = {open_loader()};
  return functions;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const char* meaning = "see CL/cl.h";
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE) meaning = "the device is out of memory";
  if (status == CL_OUT_OF_RESOURCES) meaning = "the device is out of memory or other resources";
  if (status == CL_OUT_OF_HOST_MEMORY) meaning = "the host is out of memory";
  if (status == CL_DEVICE_NOT_AVAILABLE) meaning = "the device is busy or gone";
  if (status == CL_INVALID_BUFFER_SIZE) meaning = "that is more than the device allows at once";
  fail(ErrorCode::system, "OpenCL could not {}: error {}, {}", action, status, meaning);
}

}  // namespace inlay::ops::opencl
