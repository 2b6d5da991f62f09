// Think of time as running across and offsets as running up. If any placement fits, then so does a
// settled one, in which no buffer could drop into a gap below it. There, each buffer rests on the
// ground or on another. So the search fills the arena from the bottom: it takes a buffer that can
// lie at the lowest open level, and either places it there or *lifts* it, which is a promise to
// rest it on a buffer that is still to come.
//
// Four things keep the tree small.
// - In every section, the buffers that cannot lie below some offset must fit above it.
// - A lifted buffer must not leave a gap that it could drop into.
// - Buffers with one lifetime can swap when one rests on the other, so only one order is tried.
// - When no unplaced buffer joins two stretches of time, each is solved alone.
//
// An early mistake can still cost an age to undo, so the search restarts, with other preferences
// among the buffers. It remembers which sections overflowed, and decides those first.
//
// Settled placements and the first two rules build on MiniMalloc (Moffitt, ASPLOS 2023).

#include "runtime/memory/exact_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <limits>
#include <random>
#include <tuple>
#include <utility>

namespace inlay::runtime {
namespace {

using Verdict = SearchResult::Verdict;

constexpr int64_t kNowhere = std::numeric_limits<int64_t>::max();

// The shortest attempt makes this many decisions for each buffer: enough to mend a few mistakes.
constexpr int64_t kDecisionsPerBuffer = 3;

// Sorting and choosing among buffers, beside one look at each. It is measured.
constexpr int64_t kWorkPerBuffer = 32;

// Nested decisions take the stack, at about 300 bytes each.
constexpr int kMostDepth = 3000;

// Each attempt scales every preference by its own factor, from 1 to 1.3. Less would repeat the
// same mistakes, and more would drown the preference.
constexpr uint32_t kJitterUnit = 1000;
constexpr uint32_t kJitter = 300;

// Which buffers go lowest. Attempts take these in turn, since each suits other problems.
using Preference = double (*)(const Lifetime&);
constexpr auto kPreferences = std::to_array<Preference>({
    [](const Lifetime& b) { return static_cast<double>(b.steps()); },
    [](const Lifetime& b) { return static_cast<double>(b.steps()) * static_cast<double>(b.bytes); },
    [](const Lifetime& b) { return static_cast<double>(b.bytes); },
});

// 1, 1, 2, 1, 1, 2, 4, 1... Luby's lengths for restarts, which are within a logarithmic factor of
// the best. They grow without end, so some attempt can finish a proof.
int64_t luby(uint64_t position) {
  while (!std::has_single_bit(position + 1)) position -= std::bit_floor(position) - 1;
  return static_cast<int64_t>((position + 1) / 2);
}

struct Buffer : Lifetime {  // In sections.
  size_t index = 0;         // In the problem as it was given.
  double preference = 0;
  int64_t floor = 0;    // The top of the placed buffers that it meets. Once placed, its offset.
  bool lifted = false;  // Whether it must lie above `floor`.
};

// Unplaced buffers, in the order of their first sections.
using Buffers = std::span<Buffer*>;

// Buffers that meet each other, if only through others, and meet no other unplaced buffer.
struct Stretch {
  Buffers buffers;
  int64_t first = 0;  // Sections, inclusive.
  int64_t last = 0;
};

std::vector<Stretch> stretches_of(Buffers buffers) {
  std::vector<Stretch> stretches;
  for (size_t begin = 0, end = 0; begin < buffers.size(); begin = end) {
    int64_t last = buffers[begin]->last;
    for (; end < buffers.size() && buffers[end]->first <= last; ++end) {
      last = std::max(last, buffers[end]->last);
    }
    stretches.push_back({buffers.subspan(begin, end - begin), buffers[begin]->first, last});
  }
  return stretches;
}

// No buffer of the stretch can lie lower than this. It is kNowhere if all are lifted.
int64_t open_level(const Stretch& stretch) {
  int64_t level = kNowhere;
  for (const Buffer* buffer : stretch.buffers) {
    if (!buffer->lifted) level = std::min(level, buffer->floor);
  }
  return level;
}

// The lowest offset for a lifted buffer, or kNowhere if it is bound to be left hovering.
int64_t lowest_support(const Buffer& buffer, const Stretch& stretch, int64_t level) {
  int64_t lowest_bottom = kNowhere;
  int64_t lowest_top = kNowhere;
  for (const Buffer* other : stretch.buffers) {
    if (other == &buffer || !other->meets(buffer)) continue;
    const int64_t bottom = std::max(other->floor, level);
    lowest_bottom = std::min(lowest_bottom, bottom);
    lowest_top = std::min(lowest_top, bottom + other->bytes);
  }
  if (lowest_bottom >= buffer.floor + buffer.bytes) return kNowhere;
  return std::max(lowest_top, buffer.floor + 1);
}

class Search {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the attempts are meant to repeat.
  Search(std::span<const Lifetime> problem, int64_t capacity, int64_t most_work)
      : problem_(problem), capacity_(capacity), most_work_(most_work), sections_(problem.size()) {
    for (const Lifetime& lifetime : in_sections(problem)) {
      buffers_.push_back({lifetime, buffers_.size()});
    }
    std::ranges::stable_sort(buffers_, {}, &Buffer::first);
  }

  SearchResult run() && {
    std::vector<Buffer*> all;
    all.reserve(buffers_.size());
    for (Buffer& buffer : buffers_) all.push_back(&buffer);
    for (const Stretch& stretch : stretches_of(all)) {
      const Verdict verdict = solve_with_restarts(stretch);
      if (verdict != Verdict::fits) return {.verdict = verdict, .work = work_};
    }
    std::vector<int64_t> offsets(buffers_.size());
    for (const Buffer& buffer : buffers_) offsets[buffer.index] = buffer.floor;
    return {Verdict::fits, std::move(offsets), work_};
  }

 private:
  struct Section {
    int64_t unplaced_bytes = 0;
    int64_t choices = 0;  // How many ways there are to fill the open level.
    int64_t overflows = 1;
  };

  struct Change {
    Buffer* buffer;
    int64_t floor;
    bool lifted;
  };

  Verdict solve_with_restarts(const Stretch& stretch) {
    for (uint64_t attempt = 0; work_ < most_work_; ++attempt) {
      const Preference preference = kPreferences[attempt % kPreferences.size()];
      for (Buffer* buffer : stretch.buffers) {
        const auto jitter = static_cast<double>(kJitterUnit + random_() % kJitter);
        buffer->preference = preference(problem_[buffer->index]) * jitter;
      }
      decisions_left_ = luby(attempt + 1) * kDecisionsPerBuffer * std::ssize(stretch.buffers);
      cut_short_ = false;
      if (solve(stretch, 0)) return Verdict::fits;
      if (!cut_short_) return Verdict::impossible;
    }
    return Verdict::undecided;
  }

  // Places all of the stretch, or leaves it as it was.
  bool solve(const Stretch& stretch, int depth) {
    const size_t start = trail_.size();
    while (may_go_on(depth)) {
      const int64_t level = open_level(stretch);
      if (level == kNowhere || !has_room(stretch, level)) break;
      Buffer& buffer = choose(stretch, level);
      if (solve_on_top_of(buffer, stretch, depth)) return true;
      change(buffer, buffer.floor, /*lifted=*/true);
    }
    undo_to(start);
    return false;
  }

  bool may_go_on(int depth) {
    cut_short_ = cut_short_ || --decisions_left_ < 0 || work_ >= most_work_ || depth > kMostDepth;
    return !cut_short_;
  }

  // Places `buffer` on its floor and then the rest, or leaves the stretch as it was.
  bool solve_on_top_of(const Buffer& buffer, const Stretch& stretch, int depth) {
    const size_t start = trail_.size();
    const Buffers all = stretch.buffers;
    const auto after = std::ranges::find(all, &buffer) + 1;
    std::rotate(all.begin(), after - 1, after);
    const Buffers rest = all.subspan(1);

    const int64_t top = buffer.floor + buffer.bytes;
    for (Buffer* other : rest) {
      if (!other->meets(buffer) || other->floor >= top) continue;
      const bool swappable = other->first == buffer.first && other->last == buffer.last;
      change(*other, top, /*lifted=*/swappable && other->preference > buffer.preference);
    }
    const bool solved = std::ranges::all_of(hardest_first(stretches_of(rest)),
                                            [&](const Stretch& s) { return solve(s, depth + 1); });
    if (!solved) undo_to(start);
    std::rotate(all.begin(), all.begin() + 1, after);
    return solved;
  }

  // If one of them is going to fail, the work on those before it is wasted.
  std::vector<Stretch> hardest_first(std::vector<Stretch> stretches) {
    std::ranges::stable_sort(stretches, std::greater(), [&](const Stretch& stretch) {
      return std::ranges::max(during(stretch), {}, &Section::overflows).overflows;
    });
    return stretches;
  }

  // Stacks each section's buffers down from the capacity, those that must lie highest first, and
  // checks that none is pushed below its lowest offset. Leaves `unplaced_bytes` up to date.
  bool has_room(const Stretch& stretch, int64_t level) {
    by_lowest_.clear();
    for (const Buffer* buffer : stretch.buffers) {
      work_ += kWorkPerBuffer + (buffer->lifted ? std::ssize(stretch.buffers) : 0);
      const int64_t lowest =
          buffer->lifted ? lowest_support(*buffer, stretch, level) : buffer->floor;
      if (lowest == kNowhere) return false;
      by_lowest_.emplace_back(lowest, buffer);
    }
    std::ranges::sort(by_lowest_, std::greater());

    for (Section& section : during(stretch)) section.unplaced_bytes = 0;
    for (const auto& [lowest, buffer] : by_lowest_) {
      work_ += buffer->steps();
      const int64_t bytes = buffer->bytes;
      const int64_t room = capacity_ - lowest;
      bool fits = true;
      for (Section& section : during(*buffer)) {
        section.unplaced_bytes += bytes;
        if (section.unplaced_bytes <= room) continue;
        ++section.overflows;
        fits = false;
      }
      if (!fits) return false;
    }
    return true;
  }

  // The preferred buffer among those that can lie at `level` in the most pressing section.
  Buffer& choose(const Stretch& stretch, int64_t level) {
    const auto is_candidate = [&](const Buffer* b) { return !b->lifted && b->floor == level; };
    for (Section& section : during(stretch)) section.choices = 0;
    for (const Buffer* buffer : stretch.buffers) {
      if (!is_candidate(buffer)) continue;
      for (Section& section : during(*buffer)) ++section.choices;
    }
    const int64_t section = most_pressing(stretch, level);
    return *std::ranges::max(stretch.buffers, {}, [&](const Buffer* b) {
      return is_candidate(b) && b->first <= section && section <= b->last ? b->preference : -1;
    });
  }

  // The section with the fewest choices for each time that it has overflowed. Of equals, the one
  // nearest the middle, so that a long chain of layers falls into halves.
  int64_t most_pressing(const Stretch& stretch, int64_t level) const {
    std::tuple best(std::numeric_limits<double>::infinity(), int64_t{0}, int64_t{0});
    for (int64_t i = stretch.first; i <= stretch.last; ++i) {
      const Section& section = sections_[i];
      if (section.choices == 0) continue;
      const bool may_stay_empty = level + section.unplaced_bytes < capacity_;
      const double freedom = static_cast<double>(section.choices + (may_stay_empty ? 1 : 0)) /
                             static_cast<double>(section.overflows);
      best = std::min(best, {freedom, std::abs(2 * i - stretch.first - stretch.last), i});
    }
    return std::get<2>(best);
  }

  template <class Period>
  std::span<Section> during(const Period& period) {
    return std::span(sections_).subspan(period.first, period.last - period.first + 1);
  }

  void change(Buffer& buffer, int64_t floor, bool lifted) {
    trail_.push_back({&buffer, buffer.floor, buffer.lifted});
    buffer.floor = floor;
    buffer.lifted = lifted;
  }

  void undo_to(size_t size) {
    for (; trail_.size() > size; trail_.pop_back()) {
      const Change& old = trail_.back();
      old.buffer->floor = old.floor;
      old.buffer->lifted = old.lifted;
    }
  }

  std::span<const Lifetime> problem_;
  int64_t capacity_;
  int64_t most_work_;
  std::vector<Buffer> buffers_;
  std::vector<Section> sections_;
  std::vector<Change> trail_;  // What each change overwrote.
  std::vector<std::pair<int64_t, const Buffer*>> by_lowest_;
  std::minstd_rand random_;
  int64_t work_ = 0;
  int64_t decisions_left_ = 0;  // In this attempt.
  bool cut_short_ = false;      // Whether this attempt has stopped before the end of its tree.
};

}  // namespace

SearchResult exact_search(std::span<const Lifetime> buffers, int64_t capacity, int64_t most_work) {
  return Search(buffers, capacity, most_work).run();
}

}  // namespace inlay::runtime
