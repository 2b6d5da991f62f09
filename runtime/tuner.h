// Measures the variants of a model's OpenCL kernels, and records the times for later plans.
//
// A trial is a whole plan, run with profiling, in which each step takes a variant that has not been
// measured yet. So every step is tried at once, and among its real neighbours.

#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "inlay/plan_options.h"
#include "runtime/program.h"

namespace inlay::runtime {

struct Tuned {
  std::filesystem::path file;
  int trials = 0;
  std::chrono::nanoseconds before{};  // The time of all the device's steps.
  std::chrono::nanoseconds after{};
};

// What is measured is kept only if the model is the faster for it.
Tuned tune(const std::function<Program(const PlanOptions&)>& plan, PlanOptions options, int trials);

}  // namespace inlay::runtime
