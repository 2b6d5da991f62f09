// The very types of <CL/cl.h>, so that only programs that use OpenCL themselves need its headers.

#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct _cl_command_queue;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace inlay {

using OpenClQueue = _cl_command_queue*;  // cl_command_queue
using OpenClBuffer = _cl_mem*;           // cl_mem

}  // namespace inlay
