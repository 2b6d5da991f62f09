#include "ops/cpu/tiling.h"

#include <algorithm>

namespace inlay::ops::cpu {
namespace {

// Handing a box to another core costs about a microsecond. Less work than this is not worth it.
constexpr double kMinBoxCycles = 6'000;

// Longer steps get several boxes for each thread, so that one that falls behind can be relieved.
constexpr double kRelievedBoxCycles = 200'000;
constexpr int64_t kMaxBoxesPerThread = 8;

// Fewer pixels, or tiles of them, than this do not repay fetching a layer's weights once more.
constexpr int64_t kMinRelievedBoxPixels = 96;

// Nor do fewer of Winograd's tiles than this for each thread.
constexpr int64_t kMinTilesEach = 16;

int64_t tiles_of(const Tiling& tiling) {
  return ceil_div(tiling.whole.rows.size(), tiling.row_granule) *
         ceil_div(tiling.whole.columns.size(), tiling.column_granule);
}

}  // namespace

Sharing weighted_sharing(const Request& request, const Proposal& proposal,
                         int64_t channel_granule) {
  const Tiling& tiling = proposal.tiling;
  const int64_t granule = std::max(channel_granule, kLineFloats);
  const int64_t input_bytes = byte_count(request.graph.value(proposal.inputs[0].value).type);
  const bool heavy = proposal.weight_bytes() > input_bytes;
  if (tiling.column_granule == 1) {
    return {request.threads, heavy, granule};
  }
  // Threads that split the channels each transform every tile.
  const bool few = tiles_of(tiling) < kMinTilesEach * request.threads;
  return {request.threads, heavy && few, granule, /*one_box_each=*/heavy};
}

std::optional<Bands> bands_for(const Axes& axes, size_t rank) {
  if (rank != 3 && rank != 4) return std::nullopt;
  const bool planar = axes == Axes::planar(rank);
  return planar || axes == Axes::spatial(rank) ? std::optional(Bands{planar}) : std::nullopt;
}

void share_out(Proposal& proposal, Sharing sharing) {
  Tiling& tiling = proposal.tiling;
  const auto boxes_of = [&](double cycles, int64_t most) {
    return static_cast<int64_t>(
        std::clamp(proposal.cycles / cycles, 1.0, static_cast<double>(most)));
  };
  const int64_t threads = boxes_of(kMinBoxCycles, sharing.threads);
  if (threads == 1) return;

  int64_t each = boxes_of(kRelievedBoxCycles * static_cast<double>(threads), kMaxBoxesPerThread);
  if (sharing.one_box_each) each = 1;
  if (!sharing.channels_first) {
    each = std::clamp<int64_t>(tiles_of(tiling) / (threads * kMinRelievedBoxPixels), 1, each);
  }

  // Each axis in turn takes as many parts as it can; a whole number of rounds, if it has enough.
  int64_t wanted = threads * each;
  const auto take = [&](int64_t available) {
    const int64_t parts =
        std::min(wanted, available < threads ? available : available / threads * threads);
    wanted = parts >= threads ? 1 : ceil_div(wanted, parts);
    return parts;
  };
  tiling.channel_granule = sharing.channel_granule;
  const int64_t granules = ceil_div(tiling.whole.channels.size(), sharing.channel_granule);
  if (sharing.channels_first) tiling.channel_parts = take(granules);
  tiling.row_parts = take(ceil_div(tiling.whole.rows.size(), tiling.row_granule));
  tiling.column_parts = take(ceil_div(tiling.whole.columns.size(), tiling.column_granule));
  if (!sharing.channels_first) tiling.channel_parts = take(granules);
}

}  // namespace inlay::ops::cpu
