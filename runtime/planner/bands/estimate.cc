#include "runtime/planner/bands/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inlay::runtime {
namespace {

// The bytes that can be counted on to stay in a core's own cache, and in the shared one.
constexpr double kOwnCacheBytes = 384 << 10;
constexpr double kSharedCacheBytes = 20 << 20;

// What a byte costs beyond those, once the arithmetic has hidden what it can.
constexpr double kSharedCacheCycles = 0.02;
constexpr double kMemoryCycles = 0.12;

// Whole steps share out rows. So where a sweep shares out columns, its tensors change cores.
constexpr double kCrossingCycles = 0.04;

// For all threads to start on a job and to finish it, and the share of it that they spend waiting.
constexpr double kBarrierCycles = 3000;
constexpr double kImbalance = 0.04;

// A band of less work than this for each thread is not worth sharing.
constexpr double kMinSharedCycles = 6000;

// Bands cost a little in ways that are not modelled, such as short tiles at the ends of rows.
// Threads that are apart win some of it back, since their data stays with one core.
constexpr double kDoubt = 1.05;
constexpr double kDoubtApart = 1.02;

// With fewer pixels, or tiles of them, than this, a thread would wait for large weights.
constexpr double kMinTilesEach = 16;

// A call of Winograd's ends in a short chunk, which costs about as much as this many tiles more.
constexpr double kRaggedTiles = 4;

// Threads that take this many pieces each even out by stealing.
constexpr int64_t kManyPieces = 4;

// Margins below this share of a picture are rounding errors.
constexpr double kNoMargin = 1e-9;

double real(int64_t value) { return static_cast<double>(value); }

// The cycles for a byte of a working set that is shared out among the threads.
double cycles_per_byte(double working_set, const Platform& platform) {
  if (!platform.has_caches) return 0;
  const auto missed = [&](double cache) { return std::max(1 - cache / working_set, 0.0); };
  return kSharedCacheCycles * missed(kOwnCacheBytes * platform.threads) +
         kMemoryCycles * missed(kSharedCacheBytes);
}

// A tensor competes for the cache with the one on the other side of its layer.
double whole_traffic_cycles(const Flow& flow, TensorId buffer, double bytes,
                            const Platform& platform) {
  return bytes * cycles_per_byte(2 * real(flow.buffers[buffer].bytes), platform);
}

double shared_among(double cycles, int64_t threads) {
  return threads > 1 ? cycles * (1 + kImbalance) / real(threads) + kBarrierCycles : cycles;
}

// The share of an axis that one of `parts` pieces covers.
double covered(const Margins& margins, int64_t parts) {
  return std::min(1 / real(parts) + (margins.before + margins.after) * (parts == 2 ? 0.5 : 1), 1.0);
}

int64_t rows_at_once(const Flow::Node& node) {
  return std::max(node.bands->tile_rows, node.bands->row_cuts.step);
}

// The share of the height that one call computes, at most.
double stint_of(const Flow::Node& node, const Cut& cut) {
  const double multiple = real(rows_at_once(node));
  const double rows = real(node.extent.rows);
  return std::min(std::ceil(cut.band * rows / multiple - kNoMargin) * multiple / rows, 1.0);
}

// The share that all its calls are multiples of.
double pace_of(const Flow::Node& node, const Cut& cut) {
  const double stint = stint_of(node, cut);
  const double least = real(rows_at_once(node)) / real(node.extent.rows);
  return stint - cut.band < least / 8 ? stint : least;
}

// How far whole tiles can take a step beyond what a reader at this pace asks for.
double overshoot(const Flow::Node& node, double pace) {
  const double rows = real(node.extent.rows);
  const int64_t tile = rows_at_once(node);
  return real(tile - std::gcd(tile, std::max<int64_t>(std::llround(pace * rows), 1))) / rows;
}

// A share of an axis, rounded up to whole tiles.
double in_tiles(double share, int64_t size, int64_t tile) {
  const auto tiles = [&](double length) { return std::ceil(length / real(tile) - kNoMargin); };
  return tiles(share * real(size)) / tiles(real(size));
}

bool overlaps(const Margins& margins, int64_t parts) {
  return parts > 1 && margins.before + margins.after > kNoMargin;
}

void widen(Margins& margins, const Margins& own, const Margins& reach, int64_t size) {
  margins.before = std::max(margins.before, own.before + reach.before / real(size));
  margins.after = std::max(margins.after, own.after + reach.after / real(size));
}

}  // namespace

int64_t Cut::stretches(int64_t images, int threads) const {
  const int64_t pieces = images * strips;
  if (!threads_apart || pieces >= kManyPieces * threads) return 1;
  return threads / std::gcd<int64_t>(pieces, threads);
}

Split split_of(const Flow::Node& node, const Cut& cut, int threads) {
  if (cut.threads_apart || threads == 1) return {};
  const double share = stint_of(node, cut) / real(cut.strips * node.extent.images);
  const auto sharers =
      static_cast<int64_t>(std::clamp<double>(node.cycles * share / kMinSharedCycles, 1, threads));
  const ops::Tiling& tiling = node.tiling;
  const double tiles =
      real(node.extent.pixels()) * share / real(tiling.row_granule * tiling.column_granule);
  if (tiles >= kMinTilesEach * real(sharers) || real(node.weight_bytes) < kOwnCacheBytes) {
    return {.columns = sharers};
  }
  const int64_t parts = std::min(ceil_div(node.extent.channels, tiling.channel_granule), sharers);
  return {.columns = sharers / parts, .channels = parts};
}

Cost cost_of_step(const Flow& flow, int64_t step, const Platform& platform) {
  const Flow::Node& node = flow.nodes[step];
  const int64_t alive = flow.inherited[step] + flow.born[step];
  if (node.idle) return {0, alive};

  const auto traffic = [&](const Flow::Access& access) {
    return whole_traffic_cycles(flow, access.buffer, real(access.bytes), platform);
  };
  double cycles = node.cycles + traffic(node.write);
  for (const Flow::Access& read : node.reads) cycles += traffic(read);
  const int64_t threads = std::min<int64_t>(node.tiling.count(), platform.threads);
  return {shared_among(cycles, threads) + platform.call_cycles,
          alive + node.scratch_bytes * (threads > 1 ? platform.threads : 1)};
}

SweepEstimate::SweepEstimate(const Flow& flow, const Platform& platform)
    : flow_(flow), platform_(platform), demands_(flow.buffers.size()) {}

void SweepEstimate::start(int64_t end, const Cut& cut) {
  for (const TensorId buffer : touched_) demands_[buffer] = {};
  touched_.clear();
  steps_ = {end, end};
  cut_ = cut;
  images_ = flow_.nodes[end - 1].extent.images;
  stretches_ = cut.stretches(images_, platform_.threads);
  sums_ = {};
}

SweepEstimate::Demand& SweepEstimate::demand_on(TensorId buffer) {
  touched_.push_back(buffer);
  return demands_[buffer];
}

bool SweepEstimate::extend() {
  if (steps_.begin == 0) return false;
  const int64_t step = --steps_.begin;
  const Flow::Node& node = flow_.nodes[step];
  if (node.idle) return true;
  if (!node.bands || node.extent.images != images_) return false;

  const TensorId buffer = node.write.buffer;
  Demand& demand = demand_on(buffer);
  demand.out_of_line |= !node.write.in_line;
  const bool fleeting = flow_.rolls(buffer, {0, steps_.end});
  if (demand.out_of_line && (demand.read || fleeting)) return false;

  // Threads that are apart may not write the same pixels of a whole buffer.
  const bool contested = cut_.threads_apart && (overlaps(demand.rows, stretches_) ||
                                                overlaps(demand.columns, cut_.strips));
  if (contested && !fleeting) return false;
  sums_.contested += static_cast<int>(contested) - static_cast<int>(demand.contested);
  demand.contested = contested;

  const double stint = stint_of(node, cut_);
  if (!demand.read) demand.tail = -cut_.band;
  demand.lead += overshoot(node, demand.read ? demand.pace : cut_.band);
  demand.band = std::max(demand.band, stint);

  Demand own = demand;
  own.pace = pace_of(node, cut_);
  add_work(node, own, stint);
  for (const Flow::Access& read : node.reads) pass_on(read, own, stint);
  if (flow_.buffers[buffer].steps.begin == step) settle(buffer);
  return true;
}

void SweepEstimate::pass_on(const Flow::Access& read, const Demand& own, double stint) {
  Demand& demand = demand_on(read.buffer);
  const ops::Extent& extent = flow_.buffers[read.buffer].extent;
  const double tail = own.lead - stint - read.rows.before / real(extent.rows);
  demand.tail = demand.read ? std::min(demand.tail, tail) : tail;
  const double lead = own.lead + read.rows.after / real(extent.rows);
  if (!demand.read || lead > demand.lead) demand.pace = own.pace;
  demand.lead = std::max(demand.lead, lead);
  demand.read = true;
  demand.out_of_line |= !read.in_line;
  widen(demand.rows, own.rows, read.rows, extent.rows);
  widen(demand.columns, own.columns, read.columns, extent.columns);
}

void SweepEstimate::add_work(const Flow::Node& node, const Demand& own, double stint) {
  const double height =
      in_tiles(covered(own.rows, stretches_), node.extent.rows, node.tiling.row_granule);
  const double width =
      in_tiles(covered(own.columns, cut_.strips), node.extent.columns, node.tiling.column_granule);
  const double pieces = real(stretches_ * cut_.strips);
  const double repeats = pieces * height * width;
  const double calls = pieces * real(images_) * std::ceil(height / stint);

  double call = node.cycles * repeats / calls + platform_.call_cycles;
  if (node.tiling.column_granule > 1) {
    call += kRaggedTiles * node.cycles *
            real(node.tiling.row_granule * node.tiling.column_granule) / real(node.extent.pixels());
  }
  const Split split = split_of(node, cut_, platform_.threads);
  sums_.once_cycles += node.cycles;
  sums_.work_cycles += node.cycles * repeats;
  sums_.call_cycles += calls * shared_among(call, split.columns * split.channels);
  const double rereads =
      calls * real(split.columns) - real(node.tiling.count() / node.tiling.channel_parts);
  sums_.cached_traffic += std::max(rereads, 0.0) * real(node.weight_bytes);
  sums_.weight_bytes += node.weight_bytes;
  sums_.scratch_bytes = std::max(sums_.scratch_bytes, node.scratch_bytes);

  // Until settle() finds that a buffer rolls, it counts as whole.
  const auto add_traffic = [&](const Flow::Access& access) {
    const double bytes = repeats * real(access.bytes);
    demand_on(access.buffer).traffic += bytes;
    sums_.whole_traffic += bytes;
    sums_.whole_traffic_cycles += whole_traffic_cycles(flow_, access.buffer, bytes, platform_);
  };
  add_traffic(node.write);
  std::ranges::for_each(node.reads, add_traffic);
}

// The sweep now holds all steps that write the buffer.
void SweepEstimate::settle(TensorId buffer) {
  const Flow::Buffer& held = flow_.buffers[buffer];
  if (!flow_.rolls(buffer, steps_)) {
    sums_.kept_bytes += held.arena_bytes;
    return;
  }
  const Demand& demand = demands_[buffer];
  const double height =
      std::min(std::max(demand.lead - demand.tail, demand.band), covered(demand.rows, stretches_));
  const double width = covered(demand.columns, cut_.strips);
  sums_.rolling_bytes += real(held.bytes / images_) * height * width;
  sums_.whole_traffic -= demand.traffic;
  sums_.whole_traffic_cycles -= whole_traffic_cycles(flow_, buffer, demand.traffic, platform_);
  sums_.cached_traffic += demand.traffic;
  sums_.contested -= static_cast<int>(demand.contested);
}

Cost SweepEstimate::cost() const {
  const int threads = platform_.threads;
  const double rolling = sums_.rolling_bytes * (cut_.threads_apart ? threads : 1);
  const double working_set = rolling + real((sums_.weight_bytes + sums_.scratch_bytes) * threads);
  double traffic =
      sums_.whole_traffic_cycles + sums_.cached_traffic * cycles_per_byte(working_set, platform_);
  if (threads > 1 && (cut_.strips > 1 || !cut_.threads_apart)) {
    traffic += sums_.whole_traffic * kCrossingCycles;
  }

  double cycles = sums_.call_cycles + traffic / threads;
  if (cut_.threads_apart) {
    const int64_t pieces = images_ * stretches_ * cut_.strips;
    const double rounds = real(round_up(pieces, threads)) / real(pieces);
    cycles = shared_among((sums_.call_cycles + traffic) * rounds, threads);
  }
  return {cycles * (cut_.threads_apart ? kDoubtApart : kDoubt) + kBarrierCycles,
          flow_.inherited[steps_.begin] + sums_.kept_bytes + std::llround(rolling) +
              sums_.scratch_bytes * threads};
}

}  // namespace inlay::runtime
