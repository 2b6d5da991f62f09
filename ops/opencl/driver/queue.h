// An in-order command queue, and the memory that is reached through it.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "ops/opencl/driver/device.h"

namespace inlay::ops::opencl {

// OpenClOptions, with the objects that they name. A plan keeps it for its sessions.
struct Connection {
  explicit Connection(const OpenClOptions& options);

  std::shared_ptr<Device> device;
  std::shared_ptr<_cl_command_queue> callers_queue;  // May be null.
  KernelCache cache;
  bool profile;
};

// A kernel with its arguments set, and the threads to run it on.
struct Dispatch {
  Owned<cl_kernel> kernel;
  size_t groups;
  size_t threads;  // In a group.
};

// Lines of bytes that are to be copied, and where they are in each memory.
struct Rectangle {
  int64_t host_offset = 0;
  int64_t device_offset = 0;
  int64_t width = 0;
  int64_t height = 1;
  int64_t host_pitch = 0;
  int64_t device_pitch = 0;
};

// Commands return at once. `event` may be null. Thread-safe.
class Queue {
 public:
  // Shares the caller's queue if there is one, and otherwise makes its own.
  explicit Queue(const Connection& connection);

  // The memory is really there when these return, or they throw.
  Owned<cl_mem> allocate(int64_t bytes) const;
  Owned<cl_mem> allocate_copy(std::span<const std::byte> bytes) const;

  // Host memory that the device can copy to and from without help.
  std::shared_ptr<std::byte> allocate_pinned(int64_t bytes) const;

  void upload(std::span<const std::byte> from, cl_mem to, int64_t offset, cl_event* event) const;
  void download(cl_mem from, int64_t offset, std::span<std::byte> to, cl_event* event) const;
  void upload(const std::byte* from, cl_mem to, const Rectangle& lines, cl_event* event) const;
  void download(cl_mem from, std::byte* to, const Rectangle& lines, cl_event* event) const;
  void launch(const Dispatch& dispatch, cl_event* event) const;

  void wait() const;

 private:
  Owned<cl_mem> create_buffer(cl_mem_flags flags, int64_t bytes) const;

  std::shared_ptr<Device> device_;
  std::shared_ptr<_cl_command_queue> queue_;
};

// How long the device took over a finished command of a profiling queue.
std::chrono::nanoseconds duration_of(cl_event event);

}  // namespace inlay::ops::opencl
