// The method of a pixel shuffle (ops/shuffle.h): one strided copy for each pixel of a block.

#include "ops/shuffle.h"

#include "ops/cpu/image.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/tiling.h"

namespace inlay::ops::cpu {
namespace {

constexpr double kElementCycles = 1;

// Pixel (i, j) of each block, from block `x` of a row of the deep picture on.
Run within_blocks(const Image& deep, const Shuffle& shuffle, int64_t n, int64_t y, int64_t x,
                  int64_t i, int64_t j) {
  Run run = deep.run(n, y, {x}, i * shuffle.row_stride + j * shuffle.column_stride);
  run.channel_stride *= shuffle.channel_stride;
  return run;
}

void shuffle_row(const Shuffle& shuffle, const Call& call, int64_t n, int64_t y) {
  const Image input = Image::of(call.inputs[0], Axes::spatial(4));
  const Image output = Image::of(call.output, Axes::spatial(4));
  const int64_t channels = (shuffle.to_space ? call.output : call.inputs[0]).sizes[1];
  for (int64_t j = 0; j < shuffle.width; ++j) {
    const Lattice columns = {j, shuffle.width};
    const Range blocks = shuffle.to_space ? columns.within(call.box.columns) : call.box.columns;
    if (blocks.empty()) continue;
    const Lattice pixels = {columns.at(blocks.begin), shuffle.width};
    const auto copy = [&](Run from, Run to) {
      copy_pixels(from, to, blocks.size(), channels, call.output.dtype);
    };
    if (shuffle.to_space) {
      copy(
          within_blocks(input, shuffle, n, y / shuffle.height, blocks.begin, y % shuffle.height, j),
          output.run(n, y, pixels));
      continue;
    }
    for (int64_t i = 0; i < shuffle.height; ++i) {
      copy(input.run(n, y * shuffle.height + i, pixels),
           within_blocks(output, shuffle, n, y, blocks.begin, i, j));
    }
  }
}

}  // namespace

Answer propose_shuffle(const Kernels& /*kernels*/, const Request& request) {
  const std::optional<Shuffle> shuffle = shuffle_of(request.graph, request.node());
  if (!shuffle) return Decline{"it does not end a pixel shuffle"};
  const Sizes sizes = request.graph.sizes(request.node().output);
  Proposal proposal = {
      .reason = shuffle->to_space ? "it ends a depth to space" : "it ends a space to depth",
      .cycles = kElementCycles * static_cast<double>(element_count(sizes)),
      .inputs = {{shuffle->source, request.orders[shuffle->source]}},
      .output_order = request.ends_in_output ? row_major(4) : channels_last(4),
      .tiling = {.whole = Axes::spatial(4).whole(sizes), .channel_granule = sizes[1]},
      .bands = Bands(),
  };
  share_out(proposal, {.threads = request.threads, .channel_granule = sizes[1]});
  proposal.kernel = [shuffle = *shuffle, height = sizes[2]](const Call& call) {
    for_each_row(call.box.rows, height, [&](int64_t n, int64_t y, int64_t /*index*/) {
      shuffle_row(shuffle, call, n, y);
    });
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
