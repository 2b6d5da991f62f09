#include "runtime/planner/bands/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <span>
#include <utility>

namespace inlay::runtime {
namespace {

using ops::Range;
using Ranges = std::vector<Range>;

// The rows, or the columns.
struct Direction {
  int64_t ops::Extent::* size;
  ops::Reach ops::Footprint::* reach;
  ops::Lattice ops::Bands::* cuts;
};
constexpr Direction kDown = {&ops::Extent::rows, &ops::Footprint::rows, &ops::Bands::row_cuts};
constexpr Direction kAcross = {&ops::Extent::columns, &ops::Footprint::columns,
                               &ops::Bands::column_cuts};

// Stretches the parts until they leave nothing of `size` out. Returns whether any then overlap.
bool cover(Ranges& parts, int64_t size) {
  bool overlap = false;
  int64_t done = 0;
  for (Range& part : parts) {
    if (&part == &parts.back()) part = part.joined({done, size});
    if (part.empty()) continue;
    overlap |= part.begin < done;
    part.begin = std::min(part.begin, done);
    done = std::max(done, part.end);
  }
  return overlap;
}

Ranges even_parts(int64_t size, int64_t count, const ops::Lattice& cuts) {
  const auto cut = [&](int64_t i) {
    return i == 0 ? 0 : std::min(cuts.next(size * i / count), size);
  };
  Ranges parts;
  for (int64_t i = 0; i < count; ++i) parts.push_back({cut(i), cut(i + 1)});
  return parts;
}

class Layout {
 public:
  Layout(const Flow& flow, Range steps)
      : flow_(flow),
        steps_(steps),
        nodes_(std::span(flow.nodes).subspan(steps.begin, steps.size())) {}

  // [part][step]
  std::vector<Ranges> split(Direction direction, int64_t count);

  // Whether some parts write the same pixels of a whole buffer.
  bool contested() const { return contested_; }

  // The bands of a stretch in which each step computes `rows`.
  Sweep::Stretch pace(const Ranges& rows, double band) const;

  // Grows each rolling buffer's ring to hold what the stretch, or the strip, needs.
  void fit_rows(const Sweep::Stretch& stretch, std::map<TensorId, Ring>& rings) const;
  void fit_columns(const Ranges& strip, std::map<TensorId, Ring>& rings) const;

 private:
  bool rolls(const Flow::Access& access) const { return flow_.rolls(access.buffer, steps_); }

  // Calls `visit(index, node)` for each step that does something, from the last to the first.
  void go_back(const auto& visit) const {
    for (int64_t i = std::ssize(nodes_) - 1; i >= 0; --i) {
      if (!nodes_[i].idle) visit(i, nodes_[i]);
    }
  }

  const Flow& flow_;
  Range steps_;
  std::span<const Flow::Node> nodes_;
  bool contested_ = false;
};

std::vector<Ranges> Layout::split(Direction direction, int64_t count) {
  std::vector<Ranges> table(count, Ranges(nodes_.size()));
  std::map<TensorId, Ranges> needs;
  go_back([&](int64_t index, const Flow::Node& node) {
    const int64_t size = node.extent.*direction.size;
    const auto need = needs.find(node.write.buffer);
    Ranges parts =
        need != needs.end() ? need->second : even_parts(size, count, *node.bands.*direction.cuts);
    if (!rolls(node.write)) contested_ |= cover(parts, size);
    for (int64_t part = 0; part < count; ++part) table[part][index] = parts[part];

    for (const Flow::Access& read : node.reads) {
      Ranges& needed = needs.try_emplace(read.buffer, count).first->second;
      for (int64_t part = 0; part < count; ++part) {
        if (parts[part].empty()) continue;
        needed[part] = needed[part].joined((read.footprint.*direction.reach)(parts[part]));
      }
    }
  });
  return table;
}

// Goes back in time from the end, when every step is done, until none has begun.
Sweep::Stretch Layout::pace(const Ranges& rows, double band) const {
  std::vector<int32_t> now(rows.size());
  std::ranges::transform(rows, now.begin(), [](Range all) { return std::max(all.begin, all.end); });
  Sweep::Stretch stretch = {now};
  std::map<TensorId, int64_t> needs;
  for (double left = band; !std::ranges::equal(now, rows, {}, {}, &Range::begin); left += band) {
    needs.clear();
    go_back([&](int64_t index, const Flow::Node& node) {
      const auto [first, last] = rows[index];
      const auto& [planar, cuts, column_cuts, tile] = *node.bands;
      const auto height = static_cast<double>(node.extent.rows);
      const auto need = needs.find(node.write.buffer);
      const int64_t needed =
          need != needs.end() ? need->second : last - std::llround(left * height);
      const int64_t stint = round_up(std::max<int64_t>(std::llround(band * height + 0.499), 1),
                                     std::max(tile, cuts.step));

      // Only the last band is short by choice. That puts each step in phase with its readers.
      const int64_t from = now[index];
      int64_t to = std::max(needed, from - stint);
      if (from != last && to > first) to = from - (from - to) / tile * tile;
      to = to <= first ? first : std::min(cuts.next(to), from);
      now[index] = static_cast<int32_t>(to);

      for (const Flow::Access& read : node.reads) {
        int64_t& end = needs[read.buffer];
        if (to > first) end = std::max(end, read.footprint.rows({first, to}).end);
      }
    });
    stretch.push_back(now);
  }
  std::ranges::reverse(stretch);
  stretch.erase(std::ranges::unique(stretch).begin(), stretch.end());
  return stretch;
}

void Layout::fit_rows(const Sweep::Stretch& stretch, std::map<TensorId, Ring>& rings) const {
  std::map<TensorId, Range> alive;
  for (size_t band = 0; band + 1 < stretch.size(); ++band) {
    alive.clear();
    const auto keep = [&](const Flow::Access& access, int64_t oldest, int64_t newest) {
      if (!rolls(access)) return;
      Range& held = alive.try_emplace(access.buffer, oldest, newest).first->second;
      held = {std::min(held.begin, oldest), std::max(held.end, newest)};
    };
    constexpr int64_t kNone = std::numeric_limits<int64_t>::max();
    go_back([&](int64_t index, const Flow::Node& node) {
      const Range all = {stretch.front()[index], stretch.back()[index]};
      const Range rows = {stretch[band][index], stretch[band + 1][index]};
      keep(node.write, rows.empty() ? kNone : rows.begin, rows.end > all.begin ? rows.end : 0);
      if (rows.begin == all.end) return;
      for (const Flow::Access& read : node.reads) {
        keep(read, read.footprint.rows({rows.begin, all.end}).begin, 0);
      }
    });
    for (const auto& [buffer, rows] : alive) {
      rings[buffer].rows = std::max(rings[buffer].rows, rows.size());
    }
  }
}

void Layout::fit_columns(const Ranges& strip, std::map<TensorId, Ring>& rings) const {
  std::map<TensorId, Range> written;
  go_back([&](int64_t index, const Flow::Node& node) {
    if (!rolls(node.write)) return;
    Range& columns = written[node.write.buffer];
    columns = columns.joined(strip[index]);
  });
  for (const auto& [buffer, columns] : written) {
    Ring& ring = rings[buffer];
    ring.columns = std::max(ring.columns, columns.size());
    ring.first_columns.push_back(columns.begin);
  }
}

ops::Tiling band_tiling(const Flow::Node& node, const Cut& cut, int threads) {
  const Split split = split_of(node, cut, threads);
  ops::Tiling tiling = node.tiling;
  tiling.whole = {.channels = {0, node.extent.channels}};
  tiling.row_parts = 1;
  tiling.column_parts = split.columns;
  tiling.channel_parts = split.channels;
  return tiling;
}

SweepReport report_of(const Sweep& sweep, const Flow& flow, const SweepChoice& choice) {
  int64_t height = 1;
  for (int64_t i = sweep.steps.begin; i < sweep.steps.end; ++i) {
    height = std::max(height, flow.nodes[i].extent.rows);
  }
  return {
      .first = sweep.steps.begin,
      .last = sweep.steps.end - 1,
      .band_rows =
          std::max<int64_t>(std::llround(choice.cut.band * static_cast<double>(height)), 1),
      .strips = choice.cut.strips,
      .recomputed = std::max(choice.recomputed, 0.0),
      .reason = fmt::format(
          "{}: estimated at {:.2f}x the time of whole tensors{}",
          choice.speedup >= 1 ? "it is faster" : "it saves memory", 1 / choice.speedup,
          sweep.threads_apart ? "; each thread has pieces and rolling buffers of its own" : ""),
  };
}

}  // namespace

void add_sweep(Schedule& schedule, const Flow& flow, const SweepChoice& choice, int threads) {
  Cut cut = choice.cut;
  Layout layout(flow, choice.steps);
  Sweep sweep = {choice.steps, flow.nodes[choice.steps.end - 1].extent.images};
  sweep.strips = layout.split(kAcross, cut.strips);
  std::vector<Ranges> stretches = layout.split(kDown, cut.stretches(sweep.images, threads));
  if (cut.threads_apart && layout.contested()) {  // By a rounding that the estimate did not see.
    cut.threads_apart = false;
    stretches = layout.split(kDown, 1);
  }
  sweep.threads_apart = cut.threads_apart;

  std::map<TensorId, Ring> rings;
  for (const Ranges& strip : sweep.strips) layout.fit_columns(strip, rings);
  for (const Ranges& rows : stretches) {
    layout.fit_rows(sweep.stretches.emplace_back(layout.pace(rows, cut.band)), rings);
  }
  for (auto& [buffer, ring] : rings) {
    ring.copies = cut.threads_apart ? threads : 1;
    schedule.tensors[buffer].ring = std::move(ring);
  }
  for (int64_t i = sweep.steps.begin; i < sweep.steps.end; ++i) {
    Step& step = schedule.steps[i];
    if (!flow.nodes[i].idle) step.proposal.tiling = band_tiling(flow.nodes[i], cut, threads);
  }
  schedule.sweep_reports.push_back(report_of(sweep, flow, choice));
  schedule.sweeps.push_back(std::move(sweep));
}

}  // namespace inlay::runtime
