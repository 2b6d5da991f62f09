#include "runtime/memory/packing.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "runtime/memory/exact_search.h"
#include "runtime/memory/first_fit.h"

namespace inlay::runtime {
namespace {

// The greedy pass tries each of these, and places buffers from the highest priority down.
using Priority = double (*)(const Lifetime&);

constexpr auto kPriorities = std::to_array<Priority>({
    [](const Lifetime& b) { return static_cast<double>(b.bytes); },
    [](const Lifetime& b) { return static_cast<double>(b.bytes) * static_cast<double>(b.steps()); },
    [](const Lifetime& b) { return static_cast<double>(b.steps()); },
    [](const Lifetime& b) { return static_cast<double>(b.last); },
    [](const Lifetime& b) { return static_cast<double>(-b.first); },
});

// The work that gives each Effort its time.
constexpr int64_t kBriefWork = 10'000'000;
constexpr int64_t kThoroughWork = 5'000'000'000;

// A large problem gets more, or the search could not even place each buffer once.
constexpr int64_t kFurtherWorkPerBuffer = 8'000;

// If nothing is found within a capacity, a quarter as much work goes to what would fit instead.
constexpr int64_t kAfterthought = 4;

// Holds the best placement so far, and what has been proved. No buffer may be empty.
class Packer {
 public:
  explicit Packer(std::span<const Lifetime> buffers) : buffers_(buffers) {
    for (const Lifetime& buffer : buffers) grain_ = std::gcd(grain_, buffer.bytes);
  }

  Placement run(const PackOptions& options) && {
    pack_greedily(std::max(best_.needed_bytes, options.capacity.value_or(0)));
    if (options.effort == Effort::greedy) return std::move(best_);

    if (!options.capacity) {
      shrink(work_for(options.effort));
    } else if (const int64_t capacity = *options.capacity; best_.bytes > capacity) {
      if (best_.needed_bytes <= capacity) search(capacity, work_for(options.effort));
      if (best_.bytes > capacity) shrink(work_for(options.effort) / kAfterthought);
    }
    return std::move(best_);
  }

 private:
  int64_t work_for(Effort effort) const {
    return (effort == Effort::brief ? kBriefWork : kThoroughWork) +
           kFurtherWorkPerBuffer * std::ssize(buffers_);
  }

  void pack_greedily(int64_t goal) {
    const std::vector<Lifetime> sectioned = in_sections(buffers_);
    std::vector<size_t> order(buffers_.size());
    for (const Priority priority : kPriorities) {
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, std::greater(),
                               [&](size_t i) { return priority(buffers_[i]); });
      consider(first_fit(sectioned, order));
      if (best_.bytes <= goal) return;
    }
  }

  // Aims at the lower bound, which can nearly always be met, and failing that bisects. Each search
  // may take half of the work that is left.
  void shrink(int64_t work) {
    int64_t low = best_.needed_bytes;
    for (int64_t goal = low; low < best_.bytes && work > 1;
         goal = std::midpoint(low, best_.bytes)) {
      work -= search(goal, work / 2);
      if (best_.bytes > goal) low = next_size_above(goal);
    }
  }

  // Returns the work that it took.
  int64_t search(int64_t capacity, int64_t work) {
    using enum SearchResult::Verdict;
    SearchResult result = exact_search(buffers_, capacity / grain_ * grain_, work);
    if (result.verdict == fits) consider(std::move(result.offsets));
    if (result.verdict == impossible) best_.needed_bytes = next_size_above(capacity);
    return result.work;
  }

  int64_t next_size_above(int64_t bytes) const { return (bytes / grain_ + 1) * grain_; }

  void consider(std::vector<int64_t> offsets) {
    int64_t bytes = 0;
    for (size_t i = 0; i < offsets.size(); ++i) {
      bytes = std::max(bytes, offsets[i] + buffers_[i].bytes);
    }
    if (bytes < best_.bytes) best_ = {std::move(offsets), bytes, best_.needed_bytes};
  }

  std::span<const Lifetime> buffers_;
  int64_t grain_ = 0;  // Every size is a multiple of it, and so is every arena's.
  Placement best_ = {.bytes = std::numeric_limits<int64_t>::max(),
                     .needed_bytes = lower_bound(buffers_)};
};

}  // namespace

Placement pack(std::span<const Lifetime> buffers, const PackOptions& options) {
  std::vector<Lifetime> filled(buffers.begin(), buffers.end());
  std::erase_if(filled, [](const Lifetime& buffer) { return buffer.bytes == 0; });
  Placement placement = Packer(filled).run(options);

  std::vector<int64_t> offsets(buffers.size());
  for (size_t i = 0, next = 0; i < buffers.size(); ++i) {
    if (buffers[i].bytes > 0) offsets[i] = placement.offsets[next++];
  }
  placement.offsets = std::move(offsets);
  return placement;
}

std::vector<std::vector<size_t>> partition(std::span<const Lifetime> buffers, int64_t capacity) {
  std::vector<size_t> all(buffers.size());
  std::iota(all.begin(), all.end(), 0);
  const auto fits = [&](const std::vector<size_t>& set) {
    std::vector<Lifetime> members;
    members.reserve(set.size());
    for (const size_t index : set) members.push_back(buffers[index]);
    return pack(members, {Effort::greedy, capacity}).bytes <= capacity;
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
