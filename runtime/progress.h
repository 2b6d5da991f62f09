// Tells the caller how far a run has come, and stops it when the caller says so.

#pragma once

#include <atomic>
#include <functional>
#include <stop_token>

#include "base/fail.h"

namespace inlay::runtime {

struct RunControl {
  // Given the share that is done, on the caller's own thread. May be null.
  const std::function<void(double)>* progress = nullptr;
  std::stop_token stop;
};

// Of one run. All its threads may use it at once.
class Progress {
 public:
  explicit Progress(const RunControl& control) : control_(control) {}

  bool is_watched() const { return control_.progress != nullptr || control_.stop.stop_possible(); }

  // Throws if the run is to stop.
  void check() const {
    if (control_.stop.stop_requested()) fail(ErrorCode::cancelled, "the run was cancelled");
  }

  // Thread 0 is the caller's.
  void add(double share, int thread) {
    if (control_.progress == nullptr) return;
    const double done = done_ += share;
    if (thread == 0 && done < 1) (*control_.progress)(done);
  }

  void finish() const {
    if (control_.progress != nullptr) (*control_.progress)(1);
  }

 private:
  const RunControl& control_;
  std::atomic<double> done_ = 0;
};

}  // namespace inlay::runtime
