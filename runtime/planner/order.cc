// The best order is NP-hard to find, so two depth-first orders are tried. Each is compared with the
// order so far, stretch by stretch, and is adopted only in the stretches that set the peak.

#include "runtime/planner/order.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/memory/lifetime.h"

namespace inlay::runtime {
namespace {

using graph::ValueId;
using Sequence = std::vector<size_t>;  // Of chains, by index.

Sequence in_order(size_t count) {
  Sequence sequence(count);
  std::iota(sequence.begin(), sequence.end(), 0);
  return sequence;
}

// A chain, and what its result asks of the arena.
struct Task {
  Sequence operands;    // The chains whose results it reads, each once.
  Sequence expendable;  // Those that it could overwrite.
  size_t readers = 0;
  size_t home = 0;    // The chain whose buffer holds the result: itself, unless that is shared.
  int64_t bytes = 0;  // Of its own buffer. The caller's outputs take none.
};

// A view has no buffer of its own, and nor has a result that is computed inside a concatenation.
void share_buffers(const std::vector<graph::Chain>& chains, std::vector<Task>& tasks) {
  for (size_t i = 0; i < tasks.size(); ++i) {
    const graph::Op& op = chains[i].front()->op;
    if (!graph::is_reshaping(op) && !graph::is_any_of<graph::Transpose>(op)) continue;
    if (!tasks[i].operands.empty()) tasks[i].home = tasks[tasks[i].operands.front()].home;
    tasks[i].bytes = 0;
  }
  // Last first, so that a concatenation has its own place before anything moves into it.
  Sequence wholes = in_order(tasks.size());
  for (size_t i = tasks.size(); i-- > 0;) {
    if (!graph::is_any_of<graph::Concat>(chains[i].front()->op)) continue;
    for (const size_t operand : tasks[i].operands) {
      const size_t part = tasks[operand].home;
      if (wholes[part] == part) wholes[part] = wholes[i];
    }
  }
  for (Task& task : tasks) task.home = wholes[task.home];
}

std::vector<Task> describe(const graph::Graph& graph, const std::vector<graph::Chain>& chains) {
  constexpr size_t kNone = std::numeric_limits<size_t>::max();
  std::vector<size_t> producers(graph.values().size(), kNone);
  std::vector<Task> tasks(chains.size());
  for (size_t i = 0; i < chains.size(); ++i) {
    Task& task = tasks[i];
    const ValueId result = chains[i].back()->output;
    task.home = i;
    task.bytes = element_count(graph.sizes(result)) * size_of(graph.value(result).type.dtype);
    for (const graph::Node* node : chains[i]) {
      for (const ValueId input : node->inputs) {
        if (input == graph::kAbsent || producers[input] == kNone) continue;
        task.operands.push_back(producers[input]);
        if (graph::is_elementwise(node->op)) task.expendable.push_back(producers[input]);
      }
    }
    std::ranges::sort(task.operands);
    task.operands.erase(std::ranges::unique(task.operands).begin(), task.operands.end());
    for (const size_t operand : task.operands) ++tasks[operand].readers;
    producers[result] = i;
  }
  share_buffers(chains, tasks);
  for (const graph::Output& output : graph.outputs()) {
    if (producers[output.value] != kNone) tasks[tasks[producers[output.value]].home].bytes = 0;
  }
  return tasks;
}

// The bytes alive while each chain of `sequence` runs.
std::vector<int64_t> profile(const std::vector<Task>& tasks, const Sequence& sequence) {
  const int64_t steps = std::ssize(sequence);
  std::vector<Lifetime> buffers(tasks.size(), {.first = steps - 1});
  for (int64_t step = 0; step < steps; ++step) {
    const Task& task = tasks[sequence[step]];
    Lifetime& result = buffers[task.home];
    result = {tasks[task.home].bytes, std::min(result.first, step), step};
    for (const size_t operand : task.operands) buffers[tasks[operand].home].last = step;
  }
  std::vector<int64_t> bytes = live_bytes(buffers);
  for (int64_t step = 0; step < steps; ++step) {
    const Task& task = tasks[sequence[step]];
    const auto is_overwritten = [&](size_t operand) {
      const Lifetime& buffer = buffers[tasks[operand].home];
      return buffer.last == step && buffer.bytes == task.bytes;
    };
    if (task.home == sequence[step] && std::ranges::any_of(task.expendable, is_overwritten)) {
      bytes[step] -= task.bytes;
    }
  }
  return bytes;
}

// A branch is hungry if it needs far more on the way than it leaves behind. In a tree, the hungry
// should run first, while few results are held. But where branches share a large input, they should
// run last, when that input can go.
enum class Hungry : uint8_t { first, last };

class DepthFirst {
 public:
  DepthFirst(const std::vector<Task>& tasks, Hungry hungry)
      : tasks_(tasks), hungry_(hungry), peaks_(tasks.size()), branches_(tasks.size()) {
    for (size_t i = 0; i < tasks.size(); ++i) {
      branches_[i] = ranked(tasks[i].operands);
      int64_t held = 0;
      for (const size_t branch : branches_[i]) {
        if (!is_shared(branch)) peaks_[i] = std::max(peaks_[i], held + peaks_[branch]);
        held += tasks[branch].bytes;
      }
      peaks_[i] = std::max(peaks_[i], held + tasks[i].bytes);
    }
  }

  Sequence run() const {
    Sequence ends;
    for (size_t i = 0; i < tasks_.size(); ++i) {
      if (tasks_[i].readers == 0) ends.push_back(i);
    }
    Sequence sequence;
    std::vector<size_t> visited(tasks_.size());  // How many of each chain's branches.
    std::vector<bool> done(tasks_.size());
    for (const size_t end : ranked(std::move(ends))) {
      for (Sequence path = {end}; !path.empty();) {
        const size_t chain = path.back();
        if (visited[chain] < branches_[chain].size()) {
          path.push_back(branches_[chain][visited[chain]++]);
          continue;
        }
        if (!done[chain]) sequence.push_back(chain);
        done[chain] = true;
        path.pop_back();
      }
    }
    return sequence;
  }

 private:
  bool is_shared(size_t chain) const { return tasks_[chain].readers > 1; }

  // What others read too comes first: it belongs to no one branch.
  Sequence ranked(Sequence branches) const {
    std::ranges::stable_sort(branches, {}, [&](size_t chain) {
      if (is_shared(chain)) return std::numeric_limits<int64_t>::min();
      const int64_t hunger = peaks_[chain] - tasks_[chain].bytes;
      return hungry_ == Hungry::first ? -hunger : hunger;
    });
    return branches;
  }

  const std::vector<Task>& tasks_;
  Hungry hungry_;
  std::vector<int64_t> peaks_;      // Of each chain with all that only it needs.
  std::vector<Sequence> branches_;  // Each chain's operands, in the order to run them.
};

// Steps in which two sequences run the same chains. Either's version of them can be taken without
// changing what is alive at any other step.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;

  int64_t peak(const std::vector<int64_t>& profile) const {
    return std::ranges::max(std::span(profile).subspan(begin, end - begin));
  }
};

std::vector<Stretch> common_stretches(const Sequence& a, const Sequence& b) {
  std::vector<size_t> step_in_b(b.size());
  for (size_t step = 0; step < b.size(); ++step) step_in_b[b[step]] = step;
  std::vector<Stretch> stretches;
  for (size_t begin = 0, step = 0, furthest = 0; step < a.size(); ++step) {
    furthest = std::max(furthest, step_in_b[a[step]]);
    if (furthest == step) stretches.push_back({std::exchange(begin, step + 1), step + 1});
  }
  return stretches;
}

// Takes from `rival` the fewest stretches that give the lowest peak.
void adopt_where_lower(const std::vector<Task>& tasks, const Sequence& rival, Sequence& sequence) {
  const std::vector<int64_t> ours = profile(tasks, sequence);
  const std::vector<int64_t> theirs = profile(tasks, rival);
  const std::vector<Stretch> stretches = common_stretches(sequence, rival);
  int64_t lowest = 0;
  for (const Stretch& stretch : stretches) {
    lowest = std::max(lowest, std::min(stretch.peak(ours), stretch.peak(theirs)));
  }
  for (const Stretch& stretch : stretches) {
    if (stretch.peak(ours) <= lowest) continue;
    for (size_t step = stretch.begin; step < stretch.end; ++step) sequence[step] = rival[step];
  }
}

}  // namespace

std::vector<graph::Chain> order_branches(const graph::Graph& graph,
                                         std::vector<graph::Chain> chains) {
  const std::vector<Task> tasks = describe(graph, chains);
  Sequence sequence = in_order(chains.size());
  for (const Hungry hungry : {Hungry::first, Hungry::last}) {
    adopt_where_lower(tasks, DepthFirst(tasks, hungry).run(), sequence);
  }
  std::vector<graph::Chain> ordered;
  ordered.reserve(chains.size());
  for (const size_t chain : sequence) ordered.push_back(std::move(chains[chain]));
  return ordered;
}

}  // namespace inlay::runtime
