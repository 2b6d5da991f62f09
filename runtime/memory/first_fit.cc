#include "runtime/memory/first_fit.h"

#include <algorithm>
#include <bit>

namespace inlay::runtime {
namespace {

// A set of offsets. Ranges that touch are joined, so a well-packed arena takes few.
class Ranges {
 public:
  void add(int64_t begin, int64_t end) {
    const auto first = std::ranges::lower_bound(ranges_, begin, {}, &Range::end);
    auto last = first;
    for (; last != ranges_.end() && last->begin <= end; ++last) {
      begin = std::min(begin, last->begin);
      end = std::max(end, last->end);
    }
    ranges_.insert(ranges_.erase(first, last), {begin, end});
  }

  // The lowest offset, from `offset` up, that starts a gap of `bytes`.
  int64_t next_gap(int64_t offset, int64_t bytes) const {
    auto range = std::ranges::upper_bound(ranges_, offset, {}, &Range::end);
    for (; range != ranges_.end() && range->begin < offset + bytes; ++range) offset = range->end;
    return offset;
  }

 private:
  struct Range {
    int64_t begin;
    int64_t end;
  };

  std::vector<Range> ranges_;  // Ascending.
};

// Which offsets are taken when. It is a segment tree over the sections, so a buffer consults a
// logarithmic number of sets rather than every buffer before it.
class Arena {
 public:
  explicit Arena(size_t sections) : leaves_(std::bit_ceil(sections)), nodes_(2 * leaves_) {}

  int64_t place(const Lifetime& buffer) {
    covered_.clear();
    crossed_.clear();
    collect(buffer, 1, 0, static_cast<int64_t>(leaves_));

    const int64_t offset = lowest_gap(buffer.bytes);
    const int64_t end = offset + buffer.bytes;
    for (Node* node : covered_) node->throughout.add(offset, end);
    for (Node* node : covered_) node->at_times.add(offset, end);
    for (Node* node : crossed_) node->at_times.add(offset, end);
    return offset;
  }

 private:
  // The offsets of the buffers that cover this node but not its parent, and of those together with
  // the ones that cover only a part of it.
  struct Node {
    Ranges throughout;
    Ranges at_times;
  };

  void collect(const Lifetime& buffer, size_t node, int64_t first, int64_t count) {
    const int64_t last = first + count - 1;
    if (!buffer.meets({.first = first, .last = last})) return;
    if (buffer.first <= first && last <= buffer.last) {
      covered_.push_back(&nodes_[node]);
      return;
    }
    crossed_.push_back(&nodes_[node]);
    collect(buffer, 2 * node, first, count / 2);
    collect(buffer, 2 * node + 1, first + count / 2, count / 2);
  }

  int64_t lowest_gap(int64_t bytes) const {
    int64_t offset = 0;
    for (int64_t tried = -1; tried != offset;) {
      tried = offset;
      for (const Node* node : covered_) offset = node->at_times.next_gap(offset, bytes);
      for (const Node* node : crossed_) offset = node->throughout.next_gap(offset, bytes);
    }
    return offset;
  }

  size_t leaves_;
  std::vector<Node> nodes_;     // The root is 1, and the children of n are 2n and 2n + 1.
  std::vector<Node*> covered_;  // The fewest nodes that make up the buffer's lifetime.
  std::vector<Node*> crossed_;  // Their ancestors.
};

}  // namespace

std::vector<int64_t> first_fit(std::span<const Lifetime> buffers, std::span<const size_t> order) {
  Arena arena(buffers.size());
  std::vector<int64_t> offsets(buffers.size());
  for (const size_t index : order) offsets[index] = arena.place(buffers[index]);
  return offsets;
}

}  // namespace inlay::runtime
