// The `gemm` method of Deconv: multiply the input's pixels by each tap's weights, and put each
// product where that tap sends it.
//
// Where the kernel equals the stride, every output has one tap, so the GEMM's store scatters, crops
// and applies the epilogue. Otherwise the products are summed, tap after tap, in a bounded tile.

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "graph/geometry.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/gemm.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"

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
  SummingDeconv(const Kernels& kernels, const graph::Geometry& geometry, const Filter& filter)
      : kernels_(kernels),
        geometry_(geometry),
        channels_(std::ssize(filter.columns)),
        gemm_(kernels, filter, {1, filter.depth}, scratch_),
        chunk_pixels_(std::clamp<int64_t>(kTileFloats / channels_, 1, kMaxChunkPixels)),
        tile_(scratch_.reserve<float>(chunk_pixels_ * channels_ + kMaxTileWidth)) {}

  const Matrix& matrix() const { return gemm_.matrix(); }

  void add_to(Proposal& proposal) const {
    const Box& whole = proposal.tiling.whole;
    const auto vectors = static_cast<double>(matrix().floats() / matrix().filter().rows()) /
                         static_cast<double>(kernels_.lanes);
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
    matrix().add_to(proposal);
  }

  void run(const Image& input, const Sink& sink, const Call& call) const {
    const int64_t height = geometry_.y.output;
    const Box box = {call.box.rows, call.box.columns, matrix().snap(call.box.channels)};
    for_each_chunk(box, {chunk_pixels_}, [&](const Box& chunk) {
      float* sums = tile_.in(call.scratch);
      copy_pixels({const_cast<float*>(matrix().bias()) + chunk.channels.begin, 0},
                  {sums + chunk.channels.begin, channels_}, chunk.pixels(), chunk.channels.size());
      const Image tile = Image::holding(chunk, height, channels_, sums);
      for_each_tap([&](int64_t ky, int64_t kx) { add_tap(ky, kx, input, tile, chunk, call); });
      pass_through(kernels_, tile, sink, chunk);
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
    std::array<float*, kMaxChunkPixels> from;
    std::array<float*, kMaxChunkPixels> to;
    int64_t pixels = 0;
    for_each_image(chunk, geometry_.y.output, [&](int64_t n, const Box& part) {
      const Range rows = sources(geometry_.y, ky, part.rows);
      for (int64_t y = rows.begin; y < rows.end; ++y) {
        for (int64_t x = columns.begin; x < columns.end; ++x, ++pixels) {
          from[pixels] = input.pixel(n, y, x);
          to[pixels] =
              tile.pixel(n, targets(geometry_.y, ky).at(y), targets(geometry_.x, kx).at(x));
        }
      }
    });
    if (pixels == 0) return;
    gemm_.run({.inputs = from.data(),
               .pixels = pixels,
               .channels = chunk.channels,
               .store = {.pixels = to.data()},
               .weights = reinterpret_cast<const float*>(call.weights[0]),
               .first_row = (ky * geometry_.x.kernel + kx) * matrix().filter().depth,
               .accumulate = true});
  }

  const Kernels& kernels_;
  graph::Geometry geometry_;
  int64_t channels_;
  ScratchLayout scratch_;
  Gemm gemm_;
  int64_t chunk_pixels_;
  Region<float> tile_;
};

bool tiles_exactly(const graph::Axis& axis) {
  return axis.kernel == axis.stride && axis.extent() == axis.kernel;
}

}  // namespace

Answer propose_gemm_deconv(const Kernels& kernels, const Request& request) {
  const graph::Geometry geometry = graph::geometry_of(request.graph, request.node());
  if (tiles_exactly(geometry.y) && tiles_exactly(geometry.x)) {
    // Each phase is one tap, so here the two methods are the same computation.
    Answer answer = propose_direct_deconv(kernels, request);
    if (auto* proposal = std::get_if<Proposal>(&answer)) {
      proposal->reason = "kernel = stride: taps never overlap, so the GEMM's store scatters them";
      return answer;
    }
  }

  const auto deconv = std::make_shared<const SummingDeconv>(
      kernels, geometry, Filter::of(request.graph, request.node()));
  const Epilogue::Options output = Epilogue::spatial(request);
  const Epilogue epilogue(request, output);
  Proposal proposal = epilogue.propose(kernels, {request.node().inputs[0], output.order});
  proposal.reason = "a GEMM for each tap, summed in a tile; no padding is multiplied";
  deconv->add_to(proposal);
  share_out(proposal, weighted_sharing(request, proposal, deconv->matrix().granule()));
  proposal.kernel = [deconv, epilogue, axes = output.axes](const Call& call) {
    deconv->run(Image::of(call.inputs[0], axes), epilogue.sink(call), call);
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
