#include "runtime/memory/lifetime.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace inlay::runtime {

std::vector<int64_t> live_bytes(std::span<const Lifetime> buffers) {
  if (buffers.empty()) return {};
  std::vector<int64_t> bytes(std::ranges::max(buffers, {}, &Lifetime::last).last + 2);
  for (const Lifetime& buffer : buffers) {
    bytes[buffer.first] += buffer.bytes;
    bytes[buffer.last + 1] -= buffer.bytes;
  }
  bytes.pop_back();
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return bytes;
}

std::vector<Lifetime> in_sections(std::span<const Lifetime> buffers) {
  enum class Event : uint8_t { birth, death };
  std::vector<std::tuple<int64_t, Event, size_t>> events;
  for (size_t i = 0; i < buffers.size(); ++i) {
    events.emplace_back(buffers[i].first, Event::birth, i);
    events.emplace_back(buffers[i].last, Event::death, i);
  }
  std::ranges::sort(events);

  // Only a birth that follows a death needs a new section.
  std::vector<Lifetime> result(buffers.begin(), buffers.end());
  int64_t section = 0;
  Event previous = Event::birth;
  for (const auto& [step, event, index] : events) {
    if (event == Event::birth && previous == Event::death) ++section;
    (event == Event::birth ? result[index].first : result[index].last) = section;
    previous = event;
  }
  return result;
}

int64_t lower_bound(std::span<const Lifetime> buffers) {
  return buffers.empty() ? 0 : std::ranges::max(live_bytes(in_sections(buffers)));
}

}  // namespace inlay::runtime
