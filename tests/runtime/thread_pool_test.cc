#include "runtime/thread_pool.h"

#include <doctest/doctest.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <vector>

namespace inlay::runtime {
namespace {

TEST_CASE("each task runs once, and no thread number is in two places at a time") {
  ThreadPool pool(4);
  std::vector<std::atomic<int>> busy(4);
  std::atomic<int> clashes = 0;
  for (int job = 0; job < 3000; ++job) {
    std::vector<int> runs(job % 37);
    pool.run(std::ssize(runs), [&](int64_t index, int thread) {
      clashes += busy[thread]++;
      ++runs[index];
      --busy[thread];
    });
    REQUIRE(std::ranges::count(runs, 1) == std::ssize(runs));
  }
  CHECK(clashes == 0);
}

TEST_CASE("an exception reaches the caller, and the pool goes on") {
  ThreadPool pool(3);
  const auto failing = [](int64_t index, int /*thread*/) {
    if (index == 7) throw std::runtime_error("seven");
  };
  CHECK_THROWS_WITH(pool.run(9, failing), "seven");
  CHECK_NOTHROW(pool.run(7, failing));
}

TEST_CASE("idle workers sleep, and wake for the next job") {
  using namespace std::chrono_literals;
  ThreadPool pool(3);
  std::this_thread::sleep_for(50ms);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 100);

  std::atomic<int> arrived = 0;
  pool.run(3, [&](int64_t /*index*/, int /*thread*/) {
    for (++arrived; arrived < 3;) std::this_thread::yield();  // Only three threads can get past.
  });
  CHECK(arrived == 3);
}

TEST_CASE("the default count follows the affinity mask") {
  std::thread([] {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof(one), &one) == 0);
    CHECK(usable_cpus() == 1);
  }).join();
}

}  // namespace
}  // namespace inlay::runtime
