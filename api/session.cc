#include "inlay/session.h"

#include "runtime/executor.h"

namespace inlay {

Session::Session(const Plan& plan)
    : executor_(std::make_unique<runtime::Executor>(plan.program_)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

void Session::prepare() { executor_->prepare(); }

void Session::run(std::span<const InputView> inputs, std::span<const OutputView> outputs) {
  executor_->run(inputs, outputs);
}

void Session::run(std::initializer_list<InputView> inputs,
                  std::initializer_list<OutputView> outputs) {
  executor_->run(inputs, outputs);
}

std::span<const std::chrono::nanoseconds> Session::step_times() const {
  return executor_->step_times();
}

}  // namespace inlay
