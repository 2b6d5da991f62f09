#include "runtime/thread_pool.h"

#include <hwy/cache_control.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include "base/arithmetic.h"
#include "base/fail.h"
#include "ops/box.h"

namespace inlay::runtime {
namespace {

// Longer than the gaps within a run, and short enough that an idle session costs nothing.
constexpr std::chrono::microseconds kSpinTime(500);
constexpr int kPausesBetweenYields = 64;

// Returns the new value. It yields as it spins, in case the awaited thread needs this very CPU.
uint32_t await_change(const std::atomic<uint32_t>& value, uint32_t old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  for (int pauses = 1; value == old; ++pauses) {
    hwy::Pause();
    if (pauses % kPausesBetweenYields != 0) continue;
    if (std::chrono::steady_clock::now() > deadline) value.wait(old);
    std::this_thread::yield();
  }
  return value;
}

// Whole CPUs, rounded up. An absent file, "max" and -1 all mean no limit.
int64_t read_quota(std::istream& quota_file, std::istream& period_file) {
  int64_t quota = 0;
  int64_t period = 0;
  quota_file >> quota;
  period_file >> period;
  return quota > 0 && period > 0 ? ceil_div(quota, period) : std::numeric_limits<int64_t>::max();
}

int64_t cgroup_quota() {
  const std::filesystem::path root = "/sys/fs/cgroup";
  std::ifstream version1_quota(root / "cpu/cpu.cfs_quota_us");
  std::ifstream version1_period(root / "cpu/cpu.cfs_period_us");
  int64_t cpus = read_quota(version1_quota, version1_period);

  // In version 2, each group from the process's own up to the root may set a limit.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = root;
    for (const auto& part : std::filesystem::path("./" + line.substr(4))) {
      std::ifstream limit((group /= part) / "cpu.max");
      cpus = std::min(cpus, read_quota(limit, limit));
    }
  }
  return cpus;
}

}  // namespace

int usable_cpus() {
  cpu_set_t allowed;
  const int64_t cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : std::max<int64_t>(std::thread::hardware_concurrency(), 1);
  return static_cast<int>(std::min(cpus, cgroup_quota()));
}

ThreadPool::ThreadPool(int threads) : shares_(threads) {
  workers_.reserve(threads);
  try {
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, thread] {
        for (uint32_t seen = 0; !stopping_; work(thread)) seen = await_change(job_, seen);
      });
    }
  } catch (const std::system_error& error) {
    stop();
    fail(ErrorCode::system, "cannot start {} threads: {}", threads, error.what());
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  ++job_;
  job_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run(int64_t count, const void* task, Invoke invoke) {
  if (count <= 1 || workers_.empty()) {
    for (int64_t index = 0; index < count; ++index) invoke(task, index, 0);
    return;
  }
  task_ = task;
  invoke_ = invoke;
  unfinished_ = count;
  for (int64_t thread = 0; thread < std::ssize(shares_); ++thread) {
    const ops::Range part = ops::Range{0, count}.part(thread, std::ssize(shares_));
    shares_[thread].tasks = {static_cast<uint32_t>(part.begin), static_cast<uint32_t>(part.end)};
  }
  ++job_;
  job_.notify_all();

  work(0);
  for (uint32_t left = unfinished_; left > 0;) left = await_change(unfinished_, left);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::work(int thread) {
  while (const std::optional<uint32_t> index = claim(thread)) {
    try {
      invoke_(task_, *index, thread);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

std::optional<uint32_t> ThreadPool::claim(int thread) {
  for (size_t i = 0; i < shares_.size(); ++i) {
    const bool own = i == 0;
    std::atomic<Stretch>& tasks = shares_[(thread + i) % shares_.size()].tasks;
    for (Stretch now = tasks; now.begin < now.end;) {
      const Stretch rest = own ? Stretch{now.begin + 1, now.end} : Stretch{now.begin, now.end - 1};
      if (tasks.compare_exchange_weak(now, rest)) return own ? now.begin : rest.end;
    }
  }
  return std::nullopt;
}

}  // namespace inlay::runtime
