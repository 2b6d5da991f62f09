// Runs a plan, and replans when the inputs change shape.

#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "inlay/arena.h"
#include "inlay/plan.h"
#include "inlay/tensor_view.h"

namespace inlay {

struct RunOptions {
  // Is told the share of the work that is done, which rises to 1. It is called often, on the thread
  // that called run(), and must not use the session.
  std::function<void(double)> progress;

  // Once a stop is requested, run() throws ErrorCode::cancelled. The outputs are then unspecified,
  // and the session can run again.
  std::stop_token stop;
};

// Owns its worker threads, and shares packed weights with the model's other sessions.
// Serves one thread at a time: give each thread its own.
class Session {
 public:
  explicit Session(const Plan& plan);  // With an arena of its own.
  Session(const Plan& plan, const Arena& arena);
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  // The plan for the current shapes.
  Plan plan() const;

  // Changes to the plan for other input sizes, with the first plan's other options, and returns it.
  // The most recent plans are kept. The threads, the arena and the packed weights are reused.
  Plan reshape(const std::map<std::string, Sizes>& shapes);

  // Packs the weights, allocates the arenas, builds a device's kernels and starts the threads.
  // Does nothing a second time for the same plan.
  void prepare();

  // One inference, with the tensors in the plan's order. Inputs that state other sizes than the
  // plan's reshape the session. Calls prepare() if need be; after that it allocates nothing.
  // Inputs are never changed. An output may not overlap any other tensor.
  void run(std::span<const InputView> inputs, std::span<const OutputView> outputs,
           const RunOptions& options = {});
  void run(std::initializer_list<InputView> inputs, std::initializer_list<OutputView> outputs,
           const RunOptions& options = {});

  // How long each step of the plan's report took in the last run. Steps run back to back.
  // Those on a device are timed only under OpenClOptions::profile.
  std::span<const std::chrono::nanoseconds> step_times() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace inlay
