// Prints the peak f32 rate of one core, in GFLOP/s: multiply-adds on the widest vectors that this
// machine has, with nothing loaded or stored.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>

#include "hwy/highway.h"

namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Clock = std::chrono::steady_clock;

// Enough independent sums to fill two pipes of latency five, and few enough for 16 registers.
constexpr int kSums = 12;

// A burst takes a few milliseconds, so that some escape being interrupted.
constexpr int64_t kStepsPerBurst = 1'000'000;
constexpr int kBursts = 150;

// The compiler can neither predict the one nor drop what is written to the other.
const volatile float unknown_half = 0.5F;
volatile float result;

double burst_gflops() {
  const hn::ScalableTag<float> d;
  const auto half = hn::Set(d, unknown_half);
  hn::Vec<decltype(d)> sums[kSums];
  for (auto& sum : sums) sum = hn::Set(d, unknown_half);

  const Clock::time_point start = Clock::now();
  for (int64_t step = 0; step < kStepsPerBurst; ++step) {
#pragma GCC unroll kSums
    for (auto& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  for (const auto& sum : sums) result = hn::ReduceSum(d, sum);
  const std::chrono::duration<double, std::nano> time = Clock::now() - start;
  return 2.0 * kStepsPerBurst * kSums * hn::Lanes(d) / time.count();
}

}  // namespace

int main() {
  double peak = 0;
  for (int burst = 0; burst < kBursts; ++burst) peak = std::max(peak, burst_gflops());
  std::cout << peak << '\n';
}
