#include "tools/viewer/arenas.h"

#include <algorithm>

namespace inlay::viewer {

std::vector<Arena> find_arenas(const PlanReport& plan) {
  std::vector<Arena> arenas;
  for (size_t i = 0; i < plan.buffers.size(); ++i) {
    const BufferReport& buffer = plan.buffers[i];
    auto arena = std::ranges::find(arenas, buffer.group, &Arena::group);
    if (arena == arenas.end()) {
      arena = arenas.insert(
          arena, {.group = buffer.group, .live_bytes = std::vector<int64_t>(plan.steps.size())});
    }
    arena->buffers.push_back(i);
    arena->bytes = std::max(arena->bytes, buffer.offset + buffer.bytes);
    for (int64_t step = buffer.first; step <= buffer.last; ++step) {
      arena->live_bytes.at(step) += buffer.bytes;
    }
  }
  for (Arena& arena : arenas) {
    std::ranges::stable_sort(arena.buffers, std::ranges::greater(),
                             [&](size_t i) { return plan.buffers[i].bytes; });
    const auto peak = std::ranges::max_element(arena.live_bytes);
    arena.lower_bound = *peak;
    arena.peak_step = peak - arena.live_bytes.begin();
  }
  std::ranges::stable_sort(arenas, std::ranges::greater(), &Arena::bytes);
  return arenas;
}

}  // namespace inlay::viewer
