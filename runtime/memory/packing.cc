#include "runtime/memory/packing.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

namespace inlay::runtime {
namespace {

// Buffers are placed from the highest priority down.
using Priority = double (*)(const Lifetime&);

constexpr auto kPriorities = std::to_array<Priority>({
    [](const Lifetime& b) { return static_cast<double>(b.bytes); },
    [](const Lifetime& b) {
      return static_cast<double>(b.bytes) * static_cast<double>(b.last - b.first + 1);
    },
    [](const Lifetime& b) { return static_cast<double>(b.last - b.first); },
    [](const Lifetime& b) { return static_cast<double>(b.last); },
    [](const Lifetime& b) { return static_cast<double>(-b.first); },
});

// Gives each buffer in turn the lowest offset at which it fits.
Placement first_fit(std::span<const Lifetime> buffers, Priority priority) {
  std::vector<size_t> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return priority(buffers[i]); });

  Placement placement = {std::vector<int64_t>(buffers.size())};
  std::vector<std::pair<int64_t, Lifetime>> placed;  // By offset.
  for (const size_t index : order) {
    const Lifetime& buffer = buffers[index];
    int64_t offset = 0;
    for (const auto& [other_offset, other] : placed) {
      if (offset + buffer.bytes <= other_offset) break;
      if (other.first <= buffer.last && buffer.first <= other.last) {
        offset = std::max(offset, other_offset + other.bytes);
      }
    }
    const auto after = [&](const auto& entry) { return entry.first <= offset; };
    placed.emplace(std::ranges::partition_point(placed, after), offset, buffer);
    placement.offsets[index] = offset;
    placement.bytes = std::max(placement.bytes, offset + buffer.bytes);
  }
  return placement;
}

}  // namespace

int64_t lower_bound(std::span<const Lifetime> buffers) {
  std::map<int64_t, int64_t> changes;
  for (const Lifetime& buffer : buffers) {
    changes[buffer.first] += buffer.bytes;
    changes[buffer.last + 1] -= buffer.bytes;
  }
  int64_t alive = 0;
  int64_t peak = 0;
  for (const auto& [step, change] : changes) peak = std::max(peak, alive += change);
  return peak;
}

Placement pack(std::span<const Lifetime> buffers) {
  const int64_t bound = lower_bound(buffers);
  Placement best = first_fit(buffers, kPriorities.front());
  for (size_t i = 1; i < kPriorities.size() && best.bytes > bound; ++i) {
    Placement placement = first_fit(buffers, kPriorities[i]);
    if (placement.bytes < best.bytes) best = std::move(placement);
  }
  return best;
}

std::vector<std::vector<size_t>> partition(std::span<const Lifetime> buffers, int64_t capacity) {
  std::vector<size_t> all(buffers.size());
  std::iota(all.begin(), all.end(), 0);
  const auto fits = [&](const std::vector<size_t>& set) {
    std::vector<Lifetime> members;
    members.reserve(set.size());
    for (const size_t index : set) members.push_back(buffers[index]);
    return pack(members).bytes <= capacity;
  };
  if (fits(all)) return {all};

  std::ranges::stable_sort(all, std::greater(), [&](size_t i) { return buffers[i].bytes; });
  std::vector<std::vector<size_t>> sets;
  for (const size_t index : all) {
    const auto roomy = std::ranges::find_if(sets, [&](std::vector<size_t> set) {
      set.push_back(index);
      return fits(set);
    });
    (roomy != sets.end() ? *roomy : sets.emplace_back()).push_back(index);
  }
  return sets;
}

}  // namespace inlay::runtime
