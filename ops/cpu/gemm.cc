#include "ops/cpu/gemm.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ops/cpu/sink.h"

namespace inlay::ops::cpu {
namespace {

// The most floats in a block of one panel. It, and the block being fetched, take a quarter of a
// small second-level cache.
constexpr int64_t kBlockFloats = 16 << 10;

// Weights up to this size stay in that cache from one chunk to the next.
constexpr int64_t kResidentWeightFloats = 32 << 10;

// A chunk's inputs should fit there too, but fewer pixels than this would wait for their weights.
constexpr int64_t kChunkFloats = 96 << 10;
constexpr int64_t kMinChunkPixels = 96;

// Bounds the table of inputs when there are many taps.
constexpr int64_t kMaxTablePointers = 8 << 10;

// The cost model, in cycles.
constexpr double kFmaCycles = 0.5;      // Two vector multiply-adds each cycle.
constexpr double kMinRowCycles = 0.6;   // With one vector a panel, loads set the pace instead.
constexpr double kFmaLatency = 4;       // What a row takes at least, however few the pixels.
constexpr double kSegmentCycles = 1;    // For each pixel, panel and segment.
constexpr double kPanelCycles = 4;      // For each pixel and panel.
constexpr double kPointerCycles = 1;    // To fill in an entry of the table.
constexpr double kTaskCycles = 50;      // For each call of the core.
constexpr double kWeightCycles = 0.25;  // To fetch a float of weights that are not resident.

}  // namespace

Gemm::Gemm(const Kernels& kernels, Filter filter, Segments segments, ScratchLayout& scratch)
    : kernels_(kernels),
      matrix_(std::move(filter), {kernels.lanes, kernels.panel_vectors, kernels.max_panel_vectors}),
      segments_(segments) {
  const int64_t block_rows = kBlockFloats / matrix_.panels().front().width;
  const int64_t depth_parts = ceil_div(segments.depth, block_rows);
  const int64_t segment_parts =
      ceil_div(segments.count, std::max<int64_t>(block_rows / segments.depth, 1));
  for (int64_t i = 0; i < segment_parts; ++i) {
    for (int64_t j = 0; j < depth_parts; ++j) {
      blocks_.push_back({Range{0, segments.count}.part(i, segment_parts),
                         Range{0, segments.depth}.part(j, depth_parts)});
    }
  }
  if (blocks_.empty()) blocks_.emplace_back();  // No taps: the bias still has to be stored.

  const int64_t fitting = kChunkFloats / (segments.depth * matrix_.filter().groups);
  chunk_pixels_ = std::min(std::clamp(fitting, kMinChunkPixels, kMaxChunkPixels),
                           ceil_div(kMaxTablePointers, segments.count + 1));
  if (blocks_.size() > 1) {
    partial_ = scratch.reserve<float>(chunk_pixels_ * kernels.max_panel_vectors * kernels.lanes);
  }
}

double Gemm::cycles(int64_t pixels) const {
  const auto count = static_cast<double>(pixels);
  const auto segments = static_cast<double>(segments_.count);
  const auto chunks = static_cast<double>(ceil_div(pixels, chunk_pixels_));
  const double rows = segments * static_cast<double>(segments_.depth);
  const bool resident = matrix_.floats() <= kResidentWeightFloats;

  double total = count * segments * kPointerCycles;
  for (const Matrix::Panel& panel : matrix_.panels()) {
    const auto width = static_cast<double>(panel.width);
    const double vectors = width / static_cast<double>(kernels_.lanes);
    total += rows * std::max(count * std::max(vectors * kFmaCycles, kMinRowCycles), kFmaLatency);
    total += count * (kPanelCycles + segments * kSegmentCycles) + chunks * kTaskCycles;
    total += rows * width * kWeightCycles * (resident ? 1 : chunks);
  }
  return total;
}

void Gemm::run(const Job& job) const {
  const std::span<const Matrix::Panel> panels = matrix_.panels(job.channels);
  const bool resident = matrix_.floats() <= kResidentWeightFloats;

  // Between blocks, sums wait in the scratch, or where they are being accumulated anyway.
  std::array<float*, kMaxChunkPixels> partial_pixels;
  if (blocks_.size() > 1 && !job.accumulate) {
    const int64_t width = kernels_.max_panel_vectors * kernels_.lanes;
    for (int64_t p = 0; p < job.pixels; ++p) {
      partial_pixels[p] = partial_.in(job.scratch) + p * width;
    }
  }

  const auto weights_of = [&](size_t index) -> std::span<const float> {
    const Matrix::Panel& panel = panels[index / blocks_.size()];
    const Block& block = blocks_[index % blocks_.size()];
    const int64_t row = job.first_row + block.segments.begin * segments_.depth + block.depth.begin;
    const int64_t rows = block.segments.size() * block.depth.size();
    return {job.weights + panel.offset + row * panel.width,
            static_cast<size_t>(rows * panel.width)};
  };

  size_t index = 0;
  for (const Matrix::Panel& panel : panels) {
    for (const Block& block : blocks_) {
      GemmTask task = {
          .inputs = job.inputs + block.segments.begin * job.pixels,
          .pixels = job.pixels,
          .segments = block.segments.size(),
          .depth = {panel.first_input + block.depth.begin, panel.first_input + block.depth.end},
          .weights = weights_of(index).data(),
          .channels = panel.channels,
          .partial = job.accumulate ? job.store.pixels : partial_pixels.data(),
          .partial_offset = job.accumulate ? panel.channels.begin : 0,
          .store = job.store,
      };
      if (!job.accumulate && &block == &blocks_.front()) {
        task.bias = matrix_.bias() + panel.channels.begin;
      }
      if (!job.accumulate && &block != &blocks_.back()) {
        task.channels = {0, panel.width};
        task.store = {.pixels = partial_pixels.data()};
      }
      ++index;
      if (!resident) task.upcoming = weights_of(index % (panels.size() * blocks_.size()));
      kernels_.gemm(task);
    }
  }
}

}  // namespace inlay::ops::cpu
