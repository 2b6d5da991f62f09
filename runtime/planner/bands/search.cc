#include "runtime/planner/bands/search.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

namespace inlay::runtime {
namespace {

// Pooling likes powers of two, and Winograd's tiles sixes. Taller bands gain nothing.
constexpr auto kBandRows = std::to_array<int64_t>({1, 2, 4, 6, 12, 16, 32, 64});

// Narrower strips are mostly halo.
constexpr int64_t kMinStripColumns = 24;

// The search is quadratic, so in a longer graph sweeps begin and end only at this many places.
constexpr size_t kMaxBorders = 96;

// Memory matters from this peak up, even with no budget.
constexpr int64_t kLargePeak = 32_MiB;

// Otherwise sweeps have at most this many steps, and strips at least this many bytes in a row.
constexpr int64_t kQuickSteps = 10;
constexpr int64_t kQuickStripBytes = 32_KiB;

// A candidate within this factor of another, in both time and memory, is not worth keeping.
constexpr double kNearly = 1.005;

// A sweep that takes this many times the work, or the memory, of whole tensors grows no longer.
constexpr double kMaxRecomputed = 7;
constexpr int64_t kMaxGrowth = 2;

// The places between steps where the fewest bytes are alive.
std::vector<bool> borders_of(const Flow& flow) {
  std::vector<size_t> places(flow.inherited.size());
  std::iota(places.begin(), places.end(), 0);
  const auto joins = [&](size_t step) {
    return step < flow.nodes.size() && (flow.nodes[step].idle || flow.nodes[step].bands);
  };
  std::vector<bool> borders(places.size());
  std::erase_if(places, [&](size_t at) { return borders[at] = !joins(at - 1) || !joins(at); });
  std::ranges::stable_sort(places, {}, [&](size_t at) { return flow.inherited[at]; });
  places.resize(std::min(places.size(), kMaxBorders));
  for (const size_t at : places) borders[at] = true;
  return borders;
}

bool beats(const Cost& a, const Cost& b, double margin = 1) {
  return a.cycles <= b.cycles * margin &&
         static_cast<double>(a.bytes) <= static_cast<double>(b.bytes) * margin;
}

int64_t peak_of(const Flow& flow) {
  int64_t peak = 0;
  for (size_t step = 0; step < flow.born.size(); ++step) {
    peak = std::max(peak, flow.inherited[step] + flow.born[step]);
  }
  return peak;
}

struct Largest {
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t row_bytes = 1;
};

// Of those of `steps` that a sweep which ends with them might take in.
Largest largest_of(const Flow& flow, ops::Range steps) {
  Largest largest;
  for (int64_t step = steps.end - 1; step >= steps.begin; --step) {
    const Flow::Node& node = flow.nodes[step];
    if (node.idle) continue;
    if (!node.bands) break;
    const ops::Extent& extent = node.extent;
    largest = {std::max(largest.rows, extent.rows), std::max(largest.columns, extent.columns),
               std::max(largest.row_bytes, node.write.bytes / (extent.images * extent.rows))};
  }
  return largest;
}

std::vector<Cut> cuts_for(const Flow& flow, int64_t end, int threads, const BandOptions& options,
                          bool thorough) {
  const Flow::Node& last = flow.nodes[end - 1];
  const Largest largest =
      largest_of(flow, {thorough ? 0 : std::max<int64_t>(end - kQuickSteps, 0), end});

  // Bands are counted in rows of the last step's input if it enlarges, so that all are alike.
  const int64_t height = ceil_div(last.extent.rows, last.bands->row_cuts.step);
  std::vector<double> bands;
  for (const int64_t rows : kBandRows) {
    if (rows > height) break;
    bands.push_back(static_cast<double>(rows) / static_cast<double>(height));
  }
  if (height > 1 && height <= kBandRows.back()) bands.push_back(1);
  if (options.rows > 0) {
    bands = {std::min(static_cast<double>(options.rows) / static_cast<double>(largest.rows), 1.0)};
  }

  Sizes strips = {1};
  int64_t most = std::min(largest.columns / kMinStripColumns, last.extent.columns);
  if (!thorough) most = std::min(most, largest.row_bytes / kQuickStripBytes);
  while (2 * strips.back() <= most) strips.push_back(2 * strips.back());
  if (options.columns > 0) strips = {ceil_div(largest.columns, options.columns)};

  std::vector<Cut> cuts;
  for (const double band : bands) {
    for (const int64_t count : strips) {
      if (thorough || threads == 1) cuts.push_back({band, count, /*threads_apart=*/false});
      if (threads > 1) cuts.push_back({band, count, /*threads_apart=*/true});
    }
  }
  return cuts;
}

}  // namespace

SweepSearch::SweepSearch(const Flow& flow, const Platform& platform, const BandOptions& options,
                         bool matters)
    : options_(options),
      whole_peak_(peak_of(flow)),
      thorough_(matters || options.use == Banding::always || whole_peak_ >= kLargePeak),
      whole_cycles_{0},
      may_begin_(thorough_ ? borders_of(flow) : std::vector(flow.inherited.size(), true)),
      candidates_(flow.nodes.size() + 1) {
  SweepEstimate estimate(flow, platform);
  for (int64_t end = 1; end <= std::ssize(flow.nodes); ++end) {
    const Cost whole = cost_of_step(flow, end - 1, platform);
    whole_cycles_.push_back(whole_cycles_.back() + whole.cycles);
    candidates_[end].push_back({{.steps = {end - 1, end}}, whole});
    if (options.use != Banding::never && flow.nodes[end - 1].bands && may_begin_[end]) {
      add_sweeps_until(end, cuts_for(flow, end, platform.threads, options, thorough_), estimate);
    }
  }
}

void SweepSearch::add_sweeps_until(int64_t end, const std::vector<Cut>& cuts,
                                   SweepEstimate& estimate) {
  const bool forced = options_.use == Banding::always;
  std::vector<std::vector<Candidate>> by_length;
  for (const Cut& cut : cuts) {
    estimate.start(end, cut);
    while (estimate.extend() && (forced || estimate.recomputed() <= kMaxRecomputed)) {
      const ops::Range steps = estimate.steps();
      if (!thorough_ && steps.size() > kQuickSteps) break;
      if (!estimate.is_viable() || !may_begin_[steps.begin]) continue;
      const Cost cost = estimate.cost();
      if (!forced && cost.bytes > kMaxGrowth * whole_peak_ + kLargePeak) break;
      by_length.resize(std::max<size_t>(by_length.size(), steps.size() + 1));
      std::vector<Candidate>& rivals = by_length[steps.size()];
      if (std::ranges::any_of(
              rivals, [&](const auto& rival) { return beats(rival.cost, cost, kNearly); })) {
        continue;
      }
      std::erase_if(rivals, [&](const Candidate& rival) { return beats(cost, rival.cost); });
      const double speedup = (whole_cycles_[end] - whole_cycles_[steps.begin]) / cost.cycles;
      rivals.push_back({{steps, cut, estimate.recomputed(), speedup}, cost});
    }
  }
  for (const std::vector<Candidate>& rivals : by_length) {
    candidates_[end].insert(candidates_[end].end(), rivals.begin(), rivals.end());
  }
}

Banded SweepSearch::best(int64_t limit) const {
  const Banded banded = shortest_path(limit);
  return banded.cost.bytes <= limit ? banded : shortest_path(banded.cost.bytes);
}

// If nothing keeps within the limit, this has the least peak, but need not be the fastest such.
Banded SweepSearch::shortest_path(int64_t limit) const {
  struct Path {
    Cost cost;
    int64_t runs = 0;  // Forcing bands means asking for the fewest.
    const Candidate* last = nullptr;
  };
  const auto rank = [&](const Path& path) {
    return std::tuple(path.last == nullptr, std::max(path.cost.bytes, limit),
                      options_.use == Banding::always ? path.runs : 0, path.cost.cycles);
  };
  std::vector<Path> paths(candidates_.size());
  for (size_t end = 1; end < paths.size(); ++end) {
    for (const Candidate& candidate : candidates_[end]) {
      const Path& before = paths[candidate.choice.steps.begin];
      const Path path = {{before.cost.cycles + candidate.cost.cycles,
                          std::max(before.cost.bytes, candidate.cost.bytes)},
                         before.runs + 1,
                         &candidate};
      if (rank(path) < rank(paths[end])) paths[end] = path;
    }
  }

  Banded banded = {.cost = paths.back().cost};
  for (size_t end = paths.size() - 1; end > 0; end = paths[end].last->choice.steps.begin) {
    const SweepChoice& choice = paths[end].last->choice;
    if (choice.steps.size() > 1) banded.sweeps.push_back(choice);
  }
  std::ranges::reverse(banded.sweeps);
  return banded;
}

}  // namespace inlay::runtime
