// A line on standard error that shows how far long work has come.

#pragma once

#include <chrono>
#include <cstddef>

#include "inlay/session.h"

namespace inlay::cli {

// Shows only on a terminal, and only once the work has proved slow. It is rubbed out at the end.
class ProgressBar {
 public:
  explicit ProgressBar(size_t runs = 1);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // For the run with this index.
  RunOptions follow(size_t run = 0);

 private:
  using Clock = std::chrono::steady_clock;

  void show(size_t run, double share);

  size_t runs_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_;
  bool drawn_ = false;
};

}  // namespace inlay::cli
