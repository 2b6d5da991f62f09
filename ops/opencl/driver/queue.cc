#include "ops/opencl/driver/queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

namespace inlay::ops::opencl {
namespace {

std::string allocating(int64_t bytes) { return fmt::format("allocate {} bytes", bytes); }

// `function` is clEnqueueWriteBufferRect or clEnqueueReadBufferRect.
cl_int copy_lines(auto function, cl_command_queue queue, cl_mem buffer, auto* host,
                  const Rectangle& lines, cl_event* event) {
  const auto triple = [](size_t x, size_t y, size_t z) { return std::array{x, y, z}; };
  return function(queue, buffer, CL_FALSE, triple(lines.device_offset, 0, 0).data(),
                  triple(0, 0, 0).data(), triple(lines.width, lines.height, 1).data(),
                  lines.device_pitch, 0, lines.host_pitch, 0, host + lines.host_offset, 0, nullptr,
                  event);
}

}  // namespace

Connection::Connection(const OpenClOptions& options)
    : device(Device::open(options)), cache(options.kernel_cache), profile(options.profile) {
  if (options.queue == nullptr) return;
  check(cl().clRetainCommandQueue(options.queue), "use the queue");
  callers_queue.reset(options.queue, Release());
}

Queue::Queue(const Connection& connection)
    : device_(connection.device), queue_(connection.callers_queue) {
  if (queue_) return;
  queue_ = create("create a queue", cl().clCreateCommandQueue, device_->context(),
                  device_->properties().id, connection.profile ? CL_QUEUE_PROFILING_ENABLE : 0);
}

Owned<cl_mem> Queue::create_buffer(cl_mem_flags flags, int64_t bytes) const {
  return create(allocating(bytes), cl().clCreateBuffer, device_->context(), flags,
                std::max<int64_t>(bytes, 1), nullptr);
}

// Drivers put an allocation off until the buffer is first used, so a byte is written.
Owned<cl_mem> Queue::allocate(int64_t bytes) const {
  Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE, bytes);
  const std::byte first{};
  check(cl().clEnqueueWriteBuffer(queue_.get(), buffer.get(), CL_TRUE, 0, 1, &first, 0, nullptr,
                                  nullptr),
        allocating(bytes));
  return buffer;
}

Owned<cl_mem> Queue::allocate_copy(std::span<const std::byte> bytes) const {
  Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_ONLY, std::ssize(bytes));
  if (bytes.empty()) return buffer;
  // A blocking write promises only that the bytes have been taken. Other queues need them there.
  check(cl().clEnqueueWriteBuffer(queue_.get(), buffer.get(), CL_TRUE, 0, bytes.size(),
                                  bytes.data(), 0, nullptr, nullptr),
        allocating(std::ssize(bytes)));
  wait();
  return buffer;
}

std::shared_ptr<std::byte> Queue::allocate_pinned(int64_t bytes) const {
  const std::shared_ptr<_cl_mem> buffer = create_buffer(CL_MEM_ALLOC_HOST_PTR, bytes);
  cl_int status = CL_SUCCESS;
  void* data =
      cl().clEnqueueMapBuffer(queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                              bytes, 0, nullptr, nullptr, &status);
  check(status, allocating(bytes));
  return {static_cast<std::byte*>(data), [buffer, queue = queue_](std::byte* mapped) {
            cl().clEnqueueUnmapMemObject(queue.get(), buffer.get(), mapped, 0, nullptr, nullptr);
            cl().clFinish(queue.get());
          }};
}

void Queue::upload(std::span<const std::byte> from, cl_mem to, int64_t offset,
                   cl_event* event) const {
  check(cl().clEnqueueWriteBuffer(queue_.get(), to, CL_FALSE, offset, from.size(), from.data(), 0,
                                  nullptr, event),
        "copy to the device");
}

void Queue::download(cl_mem from, int64_t offset, std::span<std::byte> to, cl_event* event) const {
  check(cl().clEnqueueReadBuffer(queue_.get(), from, CL_FALSE, offset, to.size(), to.data(), 0,
                                 nullptr, event),
        "copy from the device");
}

void Queue::upload(const std::byte* from, cl_mem to, const Rectangle& lines,
                   cl_event* event) const {
  check(copy_lines(cl().clEnqueueWriteBufferRect, queue_.get(), to, from, lines, event),
        "copy to the device");
}

void Queue::download(cl_mem from, std::byte* to, const Rectangle& lines, cl_event* event) const {
  check(copy_lines(cl().clEnqueueReadBufferRect, queue_.get(), from, to, lines, event),
        "copy from the device");
}

void Queue::launch(const Dispatch& dispatch, cl_event* event) const {
  const size_t all_threads = dispatch.groups * dispatch.threads;
  check(cl().clEnqueueNDRangeKernel(queue_.get(), dispatch.kernel.get(), 1, nullptr, &all_threads,
                                    &dispatch.threads, 0, nullptr, event),
        "launch a kernel");
}

void Queue::wait() const { check(cl().clFinish(queue_.get()), "finish its work"); }

std::chrono::nanoseconds duration_of(cl_event event) {
  // With several threads at work, NVIDIA's driver may not have the times even after clFinish.
  check(cl().clWaitForEvents(1, &event), "finish its work");
  const auto time = [&](cl_profiling_info name) {
    return query<cl_long>(cl().clGetEventProfilingInfo, event, name);
  };
  return std::chrono::nanoseconds(time(CL_PROFILING_COMMAND_END) -
                                  time(CL_PROFILING_COMMAND_START));
}

}  // namespace inlay::ops::opencl
