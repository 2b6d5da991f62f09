#include "inlay/device_tensor.h"

#include "base/fail.h"
#include "ops/opencl/driver/queue.h"
#include "runtime/program.h"

namespace inlay {

struct DeviceTensor::State {
  State(const ops::opencl::Connection& connection, const TensorType& type)
      : dtype(type.dtype),
        sizes(to_sizes(type.shape)),
        bytes(byte_count(type)),
        queue(connection),
        buffer(queue.allocate(byte_count(type))) {}

  void check(const auto& view) const {
    require(view.buffer == nullptr && view.dtype == dtype && view.count == element_count(sizes),
            "a device tensor of {} {} takes {} such elements in host memory, not {} of {}",
            to_string(dtype), to_string(sizes), element_count(sizes), view.count,
            to_string(view.dtype));
  }

  DType dtype;
  Sizes sizes;
  size_t bytes;
  ops::opencl::Queue queue;
  ops::opencl::Owned<cl_mem> buffer;
};

DeviceTensor::DeviceTensor(const Plan& plan, const TensorType& type) {
  require(plan.program_->connection != nullptr, "a device tensor needs a plan for OpenCL");
  state_ = std::make_unique<State>(*plan.program_->connection, type);
}

DeviceTensor::DeviceTensor(DeviceTensor&& other) noexcept = default;
DeviceTensor& DeviceTensor::operator=(DeviceTensor&& other) noexcept = default;
DeviceTensor::~DeviceTensor() = default;

void DeviceTensor::write(const InputView& from) {
  state_->check(from);
  state_->queue.upload({static_cast<const std::byte*>(from.data), state_->bytes},
                       state_->buffer.get(), 0, nullptr);
  state_->queue.wait();
}

void DeviceTensor::read(const OutputView& to) const {
  state_->check(to);
  state_->queue.download(state_->buffer.get(), 0, {static_cast<std::byte*>(to.data), state_->bytes},
                         nullptr);
  state_->queue.wait();
}

InputView DeviceTensor::as_input() const {
  return InputView::on_device(state_->buffer.get(), state_->dtype, state_->sizes);
}

OutputView DeviceTensor::as_output() {
  return OutputView::on_device(state_->buffer.get(), state_->dtype, state_->sizes);
}

}  // namespace inlay
