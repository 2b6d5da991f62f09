// The `direct` method of Deconv: one small convolution for each phase of the output (ops/phases.h).
//
// With many output channels, each phase stores straight into its lattice of the output. With few,
// vectors would be mostly empty, so phases that share a window become the channels of one
// convolution. Its results pass through a small tile, and are scattered from there into any layout.

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "ops/cpu/convolution.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/cpu/winograd.h"
#include "ops/phases.h"

namespace inlay::ops::cpu {
namespace {

// Each phase has tables of its own, so their number is bounded.
constexpr int64_t kMaxPhases = 1024;

// The tile of merged phases stays in the first-level cache.
constexpr int64_t kTileFloats = 4 << 10;

// All phases are computed for one stripe of the output before the next, so that they share its
// input, and fill its cache lines, while those are still in the second-level cache.
constexpr int64_t kStripeFloats = 48 << 10;

constexpr double kScatterCycles = 1;  // For each float.

struct Part {
  PhaseRun y;
  PhaseRun x;
  std::unique_ptr<Convolution> convolution;

  int64_t phases() const { return y.phases() * x.phases(); }
};

// The cheapest for one phase, or one run of them.
std::unique_ptr<Convolution> convolution_for(const Kernels& kernels, const Layer& phase,
                                             const Request& request) {
  const Filter& filter = phase.filter;
  const bool exact = !filter.input.is_byte() || filter.rows() <= kMaxExactTaps;
  if (filter.groups > 1 && filter.is_depthwise() && exact)
    return depthwise_convolution(kernels, phase);
  auto plain = table_convolution(kernels, phase);
  if (decline_winograd(phase)) return plain;
  auto fast = winograd_convolution(kernels, phase, request);
  const auto price = [&](const Convolution& convolution) {
    const int64_t bytes = convolution.weight_bytes() + convolution.scratch_bytes();
    return convolution.cycles() + request.byte_price * static_cast<double>(bytes);
  };
  return price(*fast) < price(*plain) ? std::move(fast) : std::move(plain);
}

class PhasedDeconv {
 public:
  PhasedDeconv(const Kernels& kernels, const Layer& layer, bool merged, const Request& request)
      : geometry_(layer.geometry), channels_(std::ssize(layer.filter.columns)), merged_(merged) {
    const Filter& filter = layer.filter;
    int64_t inner_bytes = 0;
    for (const PhaseRun& y : phases_of(geometry_.y, merged)) {
      for (const PhaseRun& x : phases_of(geometry_.x, merged)) {
        const Layer phase = {
            {y.window, x.window}, phase_filter(filter, geometry_.x.kernel, y, x), layer.images};
        parts_.push_back({y, x, convolution_for(kernels, phase, request)});
        inner_bytes = std::max(inner_bytes, parts_.back().convolution->scratch_bytes());
        most_phases_ = std::max(most_phases_, parts_.back().phases());
        const Convolution::Grain grain = parts_.back().convolution->grain();
        if (grain.rows * grain.columns > grain_.rows * grain_.columns) grain_ = grain;
      }
    }
    inner_ = scratch_.reserve<std::byte>(inner_bytes);
    const int64_t grain_pixels = grain_.rows * grain_.columns * grain_.tiles;
    if (merged) {
      tile_pixels_ = std::max(std::min(kTileFloats / (most_phases_ * channels_), kMaxChunkPixels),
                              grain_pixels);
      tile_ = scratch_.reserve<float>(tile_pixels_ * most_phases_ * channels_);
    }
    const int64_t phases = geometry_.y.stride * geometry_.x.stride;
    const int64_t pixel_floats = channels_ + filter.depth * filter.groups / phases;
    const int64_t pixels =
        std::max(kStripeFloats / pixel_floats, std::max(kMaxChunkPixels, grain_pixels) * phases);
    stripe_rows_ = round_up(ceil_div(pixels, geometry_.x.output), grain_.rows * geometry_.y.stride);
  }

  int64_t most_phases() const { return most_phases_; }
  const Convolution::Grain& grain() const { return grain_; }
  bool has_tiles() const { return grain_.columns > 1; }
  int64_t granule() const { return parts_[0].convolution->matrix().granule(); }

  void add_to(Proposal& proposal) const {
    const int64_t images = proposal.tiling.whole.rows.size() / geometry_.y.output;
    for (const Part& part : parts_) {
      const int64_t pixels = images * part.y.window.output * part.x.window.output;
      proposal.cycles += part.convolution->cycles();
      if (merged_) {
        proposal.cycles += kScatterCycles * static_cast<double>(pixels * part.phases() * channels_);
      }
      proposal.weights.push_back(part.convolution->packing());
    }
    proposal.scratch_bytes = scratch_.bytes();
  }

  void run(const Image& input, const Sink& sink, const Call& call) const {
    const Box& box = call.box;
    for (int64_t top = box.rows.begin; top < box.rows.end; top = stripe_end(top)) {
      const Box stripe = {box.rows.within({top, stripe_end(top)}), box.columns, box.channels};
      for (size_t i = 0; i < parts_.size(); ++i) {
        const Convolution::Job job = {input, sink, stripe, call.weights[i], call.scratch};
        merged_ ? run_merged(parts_[i], job) : run_alone(parts_[i], job);
      }
    }
  }

 private:
  // Stripes end where the phases start over, or merged ones would compute the last row twice.
  int64_t stripe_end(int64_t top) const {
    const int64_t end = top + stripe_rows_;
    const int64_t uncropped = end % geometry_.y.output + geometry_.y.begin;
    return end + round_up(uncropped, geometry_.y.stride) - uncropped;
  }

  // The box of a part's convolution that gives the part's share of `box`.
  Box covering(const Part& part, const Box& box) const {
    const int64_t height = geometry_.y.output;
    const int64_t first_image = box.rows.begin / height;
    const int64_t last_image = (box.rows.end - 1) / height;
    const Range rows = part.y.covering(
        {box.rows.begin - first_image * height, box.rows.end - last_image * height});
    return {{first_image * part.y.window.output + rows.begin,
             last_image * part.y.window.output + rows.end},
            part.x.covering(box.columns),
            box.channels};
  }

  void run_alone(const Part& part, const Convolution::Job& job) const {
    const Sink lattice = job.sink.subsample(part.y.outputs, part.x.outputs, part.y.window.output);
    part.convolution->run(
        {job.input, lattice, covering(part, job.box), job.weights, inner_.in(job.scratch)});
  }

  void run_merged(const Part& part, const Convolution::Job& job) const {
    Box box = covering(part, job.box);
    box.channels = {0, part.phases() * channels_};
    for_each_chunk(
        box, {.pixels = tile_pixels_, .tile_rows = grain_.rows, .tile_columns = grain_.columns},
        [&](const Box& chunk) {
          const Image tile = Image::holding(chunk, part.y.window.output, box.channels.size(),
                                            job.sink.element.dtype, tile_.in(job.scratch));
          const Sink sink = {tile, part.y.window.output, job.sink.element, job.sink.stages};
          part.convolution->run({job.input, sink, chunk, job.weights, inner_.in(job.scratch)});
          for_each_row(chunk.rows, part.y.window.output, [&](int64_t n, int64_t row, int64_t) {
            scatter_row(part, tile, n, row, chunk.columns, job);
          });
        });
  }

  // Copies what lies in the job's box from one row of the tile to its places in the output.
  void scatter_row(const Part& part, const Image& tile, int64_t n, int64_t row, Range columns,
                   const Convolution::Job& job) const {
    const Image& output = job.sink.output;
    const Range channels = job.box.channels;
    const int64_t top = n * geometry_.y.output;
    const Range rows = job.box.rows.within({top, top + geometry_.y.output});
    for (int64_t phase = 0; phase < part.phases(); ++phase) {
      const int64_t y = part.y.outputs.at(row) + phase / part.x.phases();
      const Lattice x = {part.x.outputs.first + phase % part.x.phases(), part.x.outputs.step};
      const Range wanted = x.within(job.box.columns).within(columns);
      if (top + y < rows.begin || top + y >= rows.end || wanted.empty()) continue;
      copy_pixels(tile.run(n, row, {wanted.begin}, phase * channels_ + channels.begin),
                  output.run(n, y, {x.at(wanted.begin), x.step}, channels.begin), wanted.size(),
                  channels.size(), job.sink.element.dtype);
    }
  }

  graph::Geometry geometry_;
  int64_t channels_;
  bool merged_;
  std::vector<Part> parts_;
  int64_t most_phases_ = 1;
  Convolution::Grain grain_;
  int64_t stripe_rows_;
  int64_t tile_pixels_ = 0;
  ScratchLayout scratch_;
  Region<std::byte> inner_;
  Region<float> tile_;
};

Proposal propose(const Kernels& kernels, const Request& request, const Layer& layer, bool merged) {
  const auto deconv = std::make_shared<const PhasedDeconv>(kernels, layer, merged, request);
  Epilogue::Options output = Epilogue::spatial(request);
  const Operand input = {request.node().inputs[0], output.order};
  output.pixels_abreast = deconv->most_phases();
  output.reads_tensors = !merged;
  const Epilogue epilogue(request, output);

  Proposal proposal = epilogue.propose(kernels, input);
  deconv->add_to(proposal);
  const auto& [y, x] = layer.geometry;
  proposal.bands = {.row_cuts = {-y.begin, y.stride},
                    .column_cuts = {-x.begin, x.stride},
                    .tile_rows = deconv->grain().rows * y.stride};
  if (deconv->has_tiles()) {
    proposal.tiling.row_granule = proposal.bands->tile_rows;
    proposal.tiling.column_granule = deconv->grain().columns * x.stride;
  }
  const int64_t phases = y.stride * x.stride;
  if (merged) {
    proposal.reason = fmt::format(
        "a convolution for each of {} phases, side by side to fill vectors; no zero is multiplied",
        phases);
    if (request.ends_in_output && proposal.nodes == request.chain.size()) {
      proposal.output_order = row_major(input.order.size());
    }
    share_out(proposal, {.threads = request.threads,
                         .channel_granule = proposal.tiling.whole.channels.size()});
  } else {
    proposal.reason =
        fmt::format("a convolution for each of {} phases; no zero is multiplied", phases);
    share_out(proposal, weighted_sharing(request, proposal, deconv->granule()));
  }
  if (deconv->has_tiles()) proposal.reason += "; the convolutions are Winograd's";
  proposal.kernel = [deconv, epilogue, axes = output.axes](const Call& call) {
    deconv->run(Image::of(call.inputs[0], axes), epilogue.sink(call), call);
  };
  return proposal;
}

}  // namespace

Answer propose_direct_deconv(const Kernels& kernels, const Request& request) {
  const Layer layer = Layer::of(request);
  const int64_t phases = layer.geometry.y.stride * layer.geometry.x.stride;
  if (phases > kMaxPhases) {
    return Decline{fmt::format("its {} phases are more than {}", phases, kMaxPhases)};
  }
  const Filter& filter = layer.filter;
  Proposal alone = propose(kernels, request, layer, /*merged=*/false);
  const bool fills_panels = std::ssize(filter.columns) >= kernels.panel_vectors * kernels.lanes;
  if (fills_panels || filter.groups > 1) return alone;
  Proposal merged = propose(kernels, request, layer, /*merged=*/true);
  return merged.cycles < alone.cycles ? merged : alone;
}

}  // namespace inlay::ops::cpu
