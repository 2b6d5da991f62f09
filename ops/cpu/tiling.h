// Cutting a step up: among threads, and into bands.

#pragma once

#include <cstdint>
#include <optional>

#include "ops/cpu/image.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

// Channels are cut at whole cache lines unless a method says otherwise.
inline constexpr int64_t kLineFloats = kAlignment / sizeof(float);

struct Sharing {
  int threads = 1;

  // Threads that split the pixels each read all the weights; those that split the channels each
  // read the whole input. This says that the weights are the larger.
  bool channels_first = false;
  int64_t channel_granule = kLineFloats;

  // Whether each box repeats work that is worth more than evening out the threads.
  bool one_box_each = false;
};

// For a layer with weights, once they and the granules of its pixels are in the proposal.
Sharing weighted_sharing(const Request& request, const Proposal& proposal, int64_t channel_granule);

// The offer of a kernel that reaches all its tensors through Image, with these axes for its output.
std::optional<Bands> bands_for(const Axes& axes, size_t rank);

// Cuts `proposal.tiling.whole` into boxes, as finely as `proposal.cycles` makes worthwhile.
void share_out(Proposal& proposal, Sharing sharing);

}  // namespace inlay::ops::cpu
