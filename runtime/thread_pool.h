// Runs numbered tasks on a fixed set of threads, without allocating.
//
// Each thread starts on its own stretch of the tasks, so that from layer to layer it keeps the same
// part of a picture in its cache. Once done, it takes from the far end of another's. Between jobs
// the workers spin briefly, since the next layer is usually microseconds away, and then sleep.

#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace inlay::runtime {

// What the process's affinity mask and its cgroup's quota allow.
int usable_cpus();

// Serves one caller at a time, who counts as thread 0.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Calls `task(index, thread)` for each index below `count`, and waits for all. If any throws, one
  // of the exceptions is passed on. A lone task runs right here, as thread 0, so a task may
  // itself run one.
  template <class Task>
  void run(int64_t count, const Task& task) {
    run(count, &task, [](const void* erased, int64_t index, int thread) {
      (*static_cast<const Task*>(erased))(index, thread);
    });
  }

 private:
  using Invoke = void (*)(const void* task, int64_t index, int thread);

  struct alignas(8) Stretch {
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  struct alignas(64) Share {  // Each on its own cache line.
    std::atomic<Stretch> tasks;
  };

  void run(int64_t count, const void* task, Invoke invoke);
  void work(int thread);
  std::optional<uint32_t> claim(int thread);
  void stop();

  // A worker reads these only after it has claimed a task, and the job lasts until that is done.
  const void* task_ = nullptr;
  Invoke invoke_ = nullptr;

  std::vector<Share> shares_;
  std::atomic<uint32_t> job_ = 0;
  std::atomic<uint32_t> unfinished_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

}  // namespace inlay::runtime
