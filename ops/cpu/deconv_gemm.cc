// The `gemm` method of Deconv: multiply the input's pixels by each tap's weights, and put each
// product where that tap sends it.
//
// Where the kernel equals the stride, every output has one tap, so the GEMM's store scatters, crops
// and applies the epilogue. Otherwise the products are summed, tap after tap, in a bounded tile.

#include <algorithm>
#include <memory>
#include <utility>

#include "graph/geometry.h"
#include "ops/cpu/convolution.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/gemm.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/rules.h"

namespace inlay::ops::cpu {
namespace {

// The tile of sums takes a quarter of a small second-level cache.
constexpr int64_t kTileFloats = 32 << 10;

// For each vector of the tile: to add a tap to it, and to fill and empty it.
constexpr double kAccumulateCycles = 1;
constexpr double kTileCycles = 3;

// The outputs that `tap` sends the inputs to.
Lattice targets(const graph::Axis& axis, int64_t tap) {
  return {tap * axis.dilation - axis.begin, axis.stride};
}

// The inputs that `tap` sends into `outputs`.
Range sources(const graph::Axis& axis, int64_t tap, Range outputs) {
  return targets(axis, tap).within(outputs).within({0, axis.input});
}

class SummingDeconv {
 public:
  SummingDeconv(const Kernels& kernels, const Layer& layer)
      : kernels_(kernels),
        geometry_(layer.geometry),
        channels_(std::ssize(layer.filter.columns)),
        gemm_(kernels, layer.filter, {.count = 1, .depth = layer.filter.depth, .tap_by_tap = true},
              layer.output_pixels(), scratch_),
        chunk_pixels_(std::clamp<int64_t>(kTileFloats / channels_, 1, gemm_.chunk_pixels())),
        tile_(scratch_.reserve<float>(chunk_pixels_ * channels_ + kMaxTileWidth)) {}

  const Matrix& matrix() const { return gemm_.matrix(); }

  void add_to(Proposal& proposal) const {
    const Box& whole = proposal.tiling.whole;
    const auto vectors = static_cast<double>(ceil_div(channels_, kernels_.lanes));
    const int64_t images = whole.rows.size() / geometry_.y.output;
    const int64_t chunks = ceil_div(whole.pixels(), chunk_pixels_);
    for_each_tap([&](int64_t ky, int64_t kx) {
      const Range rows = sources(geometry_.y, ky, {0, geometry_.y.output});
      const Range columns = sources(geometry_.x, kx, whole.columns);
      if (rows.empty() || columns.empty()) return;
      const int64_t pixels = images * rows.size() * columns.size();
      const int64_t jobs = std::min(chunks, pixels);
      proposal.cycles += static_cast<double>(jobs) * gemm_.cycles(ceil_div(pixels, jobs));
      proposal.cycles += static_cast<double>(pixels) * vectors * kAccumulateCycles;
    });
    proposal.cycles += static_cast<double>(whole.pixels()) * vectors * kTileCycles;
    proposal.scratch_bytes = scratch_.bytes();
    proposal.weights = {matrix().packing()};
  }

  void run(const Image& input, const Sink& sink, const Call& call) const {
    const int64_t height = geometry_.y.output;
    const Box box = {call.box.rows, call.box.columns, matrix().snap(call.box.channels)};
    for_each_chunk(box, {chunk_pixels_}, [&](const Box& chunk) {
      // The tile holds f32 or int32. Either way, it is only moved as words.
      const Image tile =
          Image::holding(chunk, height, channels_, DType::f32, tile_.in(call.scratch));
      for (const Matrix::Panel& panel : matrix().panels(chunk.channels)) {
        auto* bias = const_cast<std::byte*>(call.weights[0]) + panel.offset * kWordBytes;
        copy_pixels({bias, 0, kWordBytes},
                    {tile.data + panel.channels.begin * kWordBytes, tile.pixel_stride, kWordBytes},
                    chunk.pixels(), panel.channels.size(), DType::f32);
      }
      for_each_tap([&](int64_t ky, int64_t kx) { add_tap(ky, kx, input, tile, chunk, call); });
      pass_through(kernels_, tile, {}, sink, chunk);
    });
  }

 private:
  template <class Visit>
  void for_each_tap(const Visit& visit) const {
    for (int64_t ky = 0; ky < geometry_.y.kernel; ++ky) {
      for (int64_t kx = 0; kx < geometry_.x.kernel; ++kx) visit(ky, kx);
    }
  }

  void add_tap(int64_t ky, int64_t kx, const Image& input, const Image& tile, const Box& chunk,
               const Call& call) const {
    const Range columns = sources(geometry_.x, kx, chunk.columns);
    if (columns.empty()) return;
    const Image sums = tile.subsample(targets(geometry_.y, ky), targets(geometry_.x, kx));
    PixelTable from;
    PixelTable to;
    int64_t pixels = 0;
    for_each_image(chunk, geometry_.y.output, [&](int64_t n, const Box& part) {
      const Range rows = sources(geometry_.y, ky, part.rows);
      for (int64_t y = rows.begin; y < rows.end; ++y, pixels += columns.size()) {
        point_along(input.run(n, y, {columns.begin}), columns.size(), &from[pixels]);
        point_along(sums.run(n, y, {columns.begin}), columns.size(), &to[pixels]);
      }
    });
    if (pixels == 0) return;
    gemm_.run({.inputs = from.data(),
               .pixels = pixels,
               .channels = chunk.channels,
               .store = {.pixels = to.data()},
               .weights = call.weights[0],
               .scratch = call.scratch,
               .tap = ky * geometry_.x.kernel + kx});
  }

  const Kernels& kernels_;
  graph::Geometry geometry_;
  int64_t channels_;
  ScratchLayout scratch_;
  Gemm gemm_;
  int64_t chunk_pixels_;
  Region<float> tile_;
};

}  // namespace

Answer propose_gemm_deconv(const Kernels& kernels, const Request& request) {
  const Layer layer = Layer::of(request);
  if (taps_tile_the_output(layer.geometry)) {
    // Each phase is one tap, so here the two methods are the same computation.
    Answer answer = propose_direct_deconv(kernels, request);
    if (auto* proposal = std::get_if<Proposal>(&answer)) {
      proposal->reason = "kernel = stride: taps never overlap, so the GEMM's store scatters them";
      return answer;
    }
  }

  const auto deconv = std::make_shared<const SummingDeconv>(kernels, layer);
  const Epilogue::Options output = Epilogue::spatial(request);
  const Epilogue epilogue(request, output);
  Proposal proposal = epilogue.propose(kernels, {request.node().inputs[0], output.order});
  proposal.reason = "a GEMM for each tap, summed in a tile; no padding is multiplied";
  proposal.bands.emplace();
  deconv->add_to(proposal);
  share_out(proposal, weighted_sharing(request, proposal, deconv->matrix().granule()));
  proposal.kernel = [deconv, epilogue, axes = output.axes](const Call& call) {
    deconv->run(Image::of(call.inputs[0], axes), epilogue.sink(call), call);
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
