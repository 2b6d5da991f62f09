// Placing buffers in an arena, checked against brute force.

#include "runtime/memory/packing.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <vector>

namespace inlay::runtime {
namespace {

using Buffers = std::vector<Lifetime>;

int64_t between(std::mt19937& random, int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random() % (high - low + 1));
}

// Fills every step to exactly `height`, so that any gap costs a byte more.
Buffers brimful(uint32_t seed, int64_t steps, int64_t height, int64_t largest, int64_t longest) {
  std::mt19937 random(seed);
  Buffers buffers;
  std::vector<int64_t> room(steps + longest, height);
  for (int64_t step = 0; step < steps; ++step) {
    while (room[step] > 0) {
      const int64_t bytes = between(random, 1, std::min(largest, room[step]));
      buffers.push_back({bytes, step, step + between(random, 0, longest - 1)});
      for (int64_t i = step; i <= buffers.back().last; ++i) room[i] -= bytes;
    }
  }
  return buffers;
}

// Each layer's result is read by the next, and sometimes by a later one.
Buffers layers(uint32_t seed, int64_t count) {
  std::mt19937 random(seed);
  Buffers buffers;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t bytes = 64 * between(random, 1, 1000);
    buffers.push_back({bytes, i, i + (between(random, 0, 4) == 0 ? between(random, 2, 7) : 1)});
  }
  return buffers;
}

// Tries every offset for every buffer.
bool can_fit(const Buffers& buffers, int64_t capacity, std::vector<int64_t>& offsets) {
  if (offsets.size() == buffers.size()) return true;
  const Lifetime& next = buffers[offsets.size()];
  for (int64_t offset = 0; offset + next.bytes <= capacity; ++offset) {
    bool free = true;
    for (size_t i = 0; free && i < offsets.size(); ++i) {
      free = !next.meets(buffers[i]) || offset + next.bytes <= offsets[i] ||
             offsets[i] + buffers[i].bytes <= offset;
    }
    if (!free) continue;
    offsets.push_back(offset);
    if (can_fit(buffers, capacity, offsets)) return true;
    offsets.pop_back();
  }
  return false;
}

int64_t smallest_arena(const Buffers& buffers) {
  int64_t capacity = lower_bound(buffers);
  for (std::vector<int64_t> offsets; !can_fit(buffers, capacity, offsets);) ++capacity;
  return capacity;
}

// The buffers must be in the order of their first steps.
bool is_valid(const Buffers& buffers, const Placement& placement) {
  const std::vector<int64_t>& at = placement.offsets;
  int64_t top = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (at[i] < 0) return false;
    top = std::max(top, at[i] + buffers[i].bytes);
    for (size_t j = i + 1; j < buffers.size() && buffers[j].first <= buffers[i].last; ++j) {
      if (std::max(at[i], at[j]) < std::min(at[i] + buffers[i].bytes, at[j] + buffers[j].bytes)) {
        return false;
      }
    }
  }
  return top == placement.bytes;
}

TEST_CASE("buffers whose lifetimes only touch do not share, and disjoint ones do") {
  const Buffers buffers = {{100, 0, 1}, {50, 1, 2}, {100, 2, 3}, {30, 3, 3}};
  const Placement placement = pack(buffers);
  CHECK(live_bytes(buffers) == std::vector<int64_t>{100, 150, 150, 130});
  CHECK(lower_bound(buffers) == 150);
  CHECK(placement.bytes == 150);
  CHECK(placement.offsets == std::vector<int64_t>{0, 100, 0, 100});
}

TEST_CASE("empty problems, empty buffers and far-off steps are packed") {
  CHECK(pack({}).bytes == 0);
  CHECK(pack(Buffers{{0, 0, 5}}).offsets == std::vector<int64_t>{0});
  constexpr int64_t kFar = std::numeric_limits<int64_t>::max() - 1;
  const Placement placement = pack(Buffers{{8, 0, kFar}, {0, 1, 2}, {4, kFar, kFar}});
  CHECK(placement.offsets == std::vector<int64_t>{0, 0, 8});
  CHECK(placement.bytes == 12);
}

TEST_CASE("the search finds what brute force finds, and proves that nothing is smaller") {
  int greedy_misses = 0;
  int above_the_bound = 0;
  for (uint32_t seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    const Buffers buffers = seed % 2 == 0 ? brimful(seed, 14, 5, 3, 4) : brimful(seed, 9, 7, 4, 4);
    const int64_t smallest = smallest_arena(buffers);
    const Placement placement = pack(buffers, {Effort::thorough});
    REQUIRE(is_valid(buffers, placement));
    REQUIRE(placement.bytes == smallest);
    REQUIRE(placement.needed_bytes == smallest);
    REQUIRE(pack(buffers, {Effort::thorough, smallest}).bytes == smallest);
    REQUIRE(pack(buffers, {Effort::thorough, smallest - 1}).needed_bytes == smallest);
    if (pack(buffers, {Effort::greedy}).bytes > smallest) ++greedy_misses;
    if (smallest > lower_bound(buffers)) ++above_the_bound;
  }
  CHECK(greedy_misses > 100);
  CHECK(above_the_bound > 5);
}

TEST_CASE("a search that runs out of work is still valid, no worse than greedy, and repeatable") {
  int undecided = 0;
  for (uint32_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    const Buffers buffers = brimful(seed, 100, 10'000, 1000, 20);
    const Placement greedy = pack(buffers, {Effort::greedy});
    const Placement placement = pack(buffers);
    CHECK(is_valid(buffers, greedy));
    CHECK(is_valid(buffers, placement));
    CHECK(placement.bytes <= greedy.bytes);
    CHECK(placement.offsets == pack(buffers).offsets);
    if (placement.needed_bytes < placement.bytes) ++undecided;
  }
  CHECK(undecided > 0);
}

TEST_CASE("networks of any depth meet the lower bound") {
  int greedy_misses = 0;
  for (const int64_t count : {30, 100, 300, 1000, 3000, 20'000}) {
    CAPTURE(count);
    const Buffers buffers = layers(count, count);
    const Placement placement = pack(buffers);
    CHECK(is_valid(buffers, placement));
    CHECK(placement.bytes == lower_bound(buffers));
    CHECK(std::ranges::all_of(placement.offsets, [](int64_t at) { return at % 64 == 0; }));
    if (pack(buffers, {Effort::greedy}).bytes > placement.bytes) ++greedy_misses;
  }
  CHECK(greedy_misses > 0);
}

}  // namespace
}  // namespace inlay::runtime
