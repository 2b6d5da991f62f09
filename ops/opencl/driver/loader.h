// OpenCL's functions, taken from the ICD loader when they are first needed. Nothing links to the
// loader, so the same binary runs on a machine that has none.

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace inlay::ops::opencl {

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): the names are OpenCL's.
#define INLAY_OPENCL_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))

struct Functions {
  void* library;
  void* find(const char* name) const;

  INLAY_OPENCL_FUNCTION(clBuildProgram);
  INLAY_OPENCL_FUNCTION(clCreateBuffer);
  INLAY_OPENCL_FUNCTION(clCreateCommandQueue);
  INLAY_OPENCL_FUNCTION(clCreateContext);
  INLAY_OPENCL_FUNCTION(clCreateKernel);
  INLAY_OPENCL_FUNCTION(clCreateProgramWithBinary);
  INLAY_OPENCL_FUNCTION(clCreateProgramWithSource);
  INLAY_OPENCL_FUNCTION(clCreateSubBuffer);
  INLAY_OPENCL_FUNCTION(clEnqueueMapBuffer);
  INLAY_OPENCL_FUNCTION(clEnqueueNDRangeKernel);
  INLAY_OPENCL_FUNCTION(clEnqueueReadBuffer);
  INLAY_OPENCL_FUNCTION(clEnqueueReadBufferRect);
  INLAY_OPENCL_FUNCTION(clEnqueueUnmapMemObject);
  INLAY_OPENCL_FUNCTION(clEnqueueWriteBuffer);
  INLAY_OPENCL_FUNCTION(clEnqueueWriteBufferRect);
  INLAY_OPENCL_FUNCTION(clFinish);
  INLAY_OPENCL_FUNCTION(clGetCommandQueueInfo);
  INLAY_OPENCL_FUNCTION(clGetDeviceIDs);
  INLAY_OPENCL_FUNCTION(clGetDeviceInfo);
  INLAY_OPENCL_FUNCTION(clGetEventProfilingInfo);
  INLAY_OPENCL_FUNCTION(clGetKernelWorkGroupInfo);
  INLAY_OPENCL_FUNCTION(clGetMemObjectInfo);
  INLAY_OPENCL_FUNCTION(clGetPlatformIDs);
  INLAY_OPENCL_FUNCTION(clGetPlatformInfo);
  INLAY_OPENCL_FUNCTION(clGetProgramBuildInfo);
  INLAY_OPENCL_FUNCTION(clGetProgramInfo);
  INLAY_OPENCL_FUNCTION(clReleaseCommandQueue);
  INLAY_OPENCL_FUNCTION(clReleaseContext);
  INLAY_OPENCL_FUNCTION(clReleaseEvent);
  INLAY_OPENCL_FUNCTION(clReleaseKernel);
  INLAY_OPENCL_FUNCTION(clReleaseMemObject);
  INLAY_OPENCL_FUNCTION(clReleaseProgram);
  INLAY_OPENCL_FUNCTION(clRetainCommandQueue);
  INLAY_OPENCL_FUNCTION(clRetainContext);
  INLAY_OPENCL_FUNCTION(clSetKernelArg);
  INLAY_OPENCL_FUNCTION(clWaitForEvents);
};

#undef INLAY_OPENCL_FUNCTION
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

// Without a loader, it throws and says what to install.
const Functions& cl();

// Throws unless `status` is success. `action` completes "OpenCL could not ...".
void check(cl_int status, std::string_view action);

struct Release {
  void operator()(cl_command_queue queue) const { cl().clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const { cl().clReleaseContext(context); }
  void operator()(cl_event event) const { cl().clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { cl().clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { cl().clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { cl().clReleaseProgram(program); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Calls one of the clCreate functions, whose last argument takes the status.
template <class Create, class... Arguments>
auto create(std::string_view action, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = function(arguments..., &status);
  check(status, action);
  return Owned<std::remove_const_t<decltype(handle)>>(handle);
}

// Calls one of the clGetInfo functions, as in query<cl_uint>(cl().clGetDeviceInfo, device, name).
template <class T, class GetInfo, class... Arguments>
T query(GetInfo function, Arguments... arguments) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "answer a query");
    value.resize(size);
    check(function(arguments..., size, value.data(), nullptr), "answer a query");
    value.erase(value.find_last_not_of(std::string_view("\0 \n", 3)) + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
    check(function(arguments..., sizeof(T), &value, nullptr), "answer a query");
  }
  return value;
}

}  // namespace inlay::ops::opencl
