#include "ops/cpu/gemm.h"

#include <algorithm>
#include <utility>

#include "ops/cpu/sink.h"
#include "ops/elements.h"

namespace inlay::ops::cpu {
namespace {

// The most words in a block of one panel. It, and the block being fetched, take a quarter of a
// small second-level cache.
constexpr int64_t kBlockWords = 16 << 10;

// Weights up to this size stay in that cache from one chunk to the next.
constexpr int64_t kResidentWords = 32 << 10;

// A chunk's inputs should fit there too, but fewer pixels than this would wait for their weights.
constexpr int64_t kChunkWords = 96 << 10;
constexpr int64_t kMinChunkPixels = 96;

// Fewer pixels make one tile, which would ask for all the next weights at once and then wait. The
// processor does better by itself.
constexpr int64_t kMinFetchingPixels = 5;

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
constexpr double kWeightCycles = 0.25;  // To fetch a word of weights that are not resident.
constexpr double kWidenCycles = 3;      // For each segment, beside a cycle for each vector.

Core core_for(const Kernels& kernels, const Filter& filter, Gemm::Segments segments) {
  if (!filter.input.is_byte()) return Core::floats;

  // The dot product needs centred weights that fit a byte. It leaves the inputs uncentred, which
  // the bias can make up for only if every tap is summed.
  return kernels.quad_input && filter.is_symmetric() && !segments.tap_by_tap ? Core::quads
                                                                             : Core::pairs;
}

bool needs_widening(const Kernels& kernels, Core core, const Filter& filter) {
  if (core != Core::quads) return filter.input.dtype != DType::f32;
  return filter.input.dtype != kernels.quad_input || filter.depth % elements_per_word(core) != 0;
}

Matrix::Format format_for(const Kernels& kernels, Core core, const Filter& filter,
                          Gemm::Segments segments) {
  Matrix::Format format = {core, kernels.lanes, kernels.panel_vectors, kernels.max_panel_vectors,
                           segments.tap_by_tap};
  if (core == Core::quads) {
    // Flipping a byte's top bit, to turn it from signed to unsigned or back, adds or takes 128.
    format.input_zero_point =
        filter.input.zero_point - middle_of(filter.input.dtype) + middle_of(*kernels.quad_input);
  }
  return format;
}

}  // namespace

Gemm::Gemm(const Kernels& kernels, const Filter& filter, Segments segments, int64_t most_pixels,
           ScratchLayout& scratch)
    : kernels_(kernels),
      core_(core_for(kernels, filter, segments)),
      segments_(segments),
      widens_(needs_widening(kernels, core_, filter) && segments.count > 0),
      words_(widens_
                 ? Segments{1, ceil_div(segments.count * segments.depth, elements_per_word(core_))}
                 : Segments{segments.count, ceil_div(segments.depth, elements_per_word(core_))}),
      matrix_(filter, format_for(kernels, core_, filter, segments)) {
  cut_into_blocks();
  const int64_t fitting = kChunkWords / (words_.depth * (widens_ ? 1 : filter.groups));
  chunk_pixels_ = std::min({std::clamp(fitting, kMinChunkPixels, kMaxChunkPixels), most_pixels,
                            ceil_div(kMaxTablePointers, segments.count + 1)});
  if (widens_) {
    // An odd number of cache lines, so that a tile's rows fall into different sets.
    widened_stride_ = round_up(words_.depth * kWordBytes, kAlignment) | kAlignment;
    widened_ = scratch.reserve<std::byte>(chunk_pixels_ * widened_stride_);
  }
  if (blocks_.size() > 1 && !segments.tap_by_tap) {
    partial_stride_ = kernels.max_panel_vectors * kernels.lanes * kWordBytes;
    partial_ = scratch.reserve<std::byte>(chunk_pixels_ * partial_stride_);
  }
}

void Gemm::cut_into_blocks() {
  const int64_t block_rows = kBlockWords / matrix_.panels().front().width;
  const int64_t depth_parts = ceil_div(words_.depth, block_rows);
  const int64_t segment_parts =
      ceil_div(words_.count, std::max<int64_t>(block_rows / words_.depth, 1));
  for (int64_t i = 0; i < segment_parts; ++i) {
    for (int64_t j = 0; j < depth_parts; ++j) {
      blocks_.push_back({Range{0, words_.count}.part(i, segment_parts),
                         Range{0, words_.depth}.part(j, depth_parts)});
    }
  }
  if (blocks_.empty()) blocks_.emplace_back();  // No taps: the bias still has to be stored.
}

bool Gemm::weights_stay_in_cache() const { return matrix_.words() <= kResidentWords; }

double Gemm::cycles(int64_t pixels) const {
  const auto count = static_cast<double>(pixels);
  const auto lanes = static_cast<double>(kernels_.lanes);
  const auto chunks = static_cast<double>(ceil_div(pixels, chunk_pixels_));
  const auto given = static_cast<double>(segments_.count);
  const auto segments = static_cast<double>(words_.count);
  const double rows = segments * static_cast<double>(words_.depth);

  double total = count * given * kPointerCycles;
  if (widens_) {
    total += count * static_cast<double>(matrix_.filter().groups) *
             (given * kWidenCycles + rows / lanes);
  }
  for (const Matrix::Panel& panel : matrix_.panels()) {
    const auto width = static_cast<double>(panel.width);
    total +=
        rows * std::max(count * std::max(width / lanes * kFmaCycles, kMinRowCycles), kFmaLatency);
    total += count * (kPanelCycles + segments * kSegmentCycles) + chunks * kTaskCycles;
    total += rows * width * kWeightCycles * (weights_stay_in_cache() ? 1 : chunks);
  }
  return total;
}

std::span<const float> Gemm::block_weights(const Job& job, std::span<const Matrix::Panel> panels,
                                           size_t index) const {
  const Matrix::Panel& panel = panels[index / blocks_.size() % panels.size()];
  const Block& block = blocks_[index % blocks_.size()];
  const int64_t row = 1 + (job.tap + block.segments.begin) * words_.depth + block.depth.begin;
  const int64_t rows = block.segments.size() * block.depth.size();
  return {reinterpret_cast<const float*>(job.weights) + panel.offset + row * panel.width,
          static_cast<size_t>(rows * panel.width)};
}

void Gemm::route_sums(const Matrix::Panel& panel, const Block& block, std::byte* const* partial,
                      GemmTask& task) const {
  if (segments_.tap_by_tap) {
    task.partial = task.store.pixels;
    task.partial_channel = panel.channels.begin;
    return;
  }
  task.partial = partial;
  if (&block == &blocks_.front()) task.bias = task.weights - panel.width;
  if (&block != &blocks_.back()) {
    task.channels = {0, panel.width};
    task.store = {.pixels = partial};
  }
}

void Gemm::run(const Job& job) const {
  PixelTable widened;
  PixelTable partial;
  if (widens_) point_along({widened_.in(job.scratch), widened_stride_}, job.pixels, widened.data());
  if (partial_stride_ > 0) {
    point_along({partial_.in(job.scratch), partial_stride_}, job.pixels, partial.data());
  }

  const std::span<const Matrix::Panel> panels = matrix_.panels(job.channels);
  size_t index = 0;
  int64_t widened_input = -1;
  for (const Matrix::Panel& panel : panels) {
    const int64_t input = panel.first_input;
    if (widens_ && std::exchange(widened_input, input) != input) {
      kernels_.widen({core_,
                      matrix_.filter().input,
                      job.inputs,
                      job.pixels,
                      segments_.count,
                      {input, input + segments_.depth},
                      widened.data()});
    }
    const int64_t first_word = widens_ ? 0 : input / elements_per_word(core_);

    for (const Block& block : blocks_) {
      GemmTask task = {
          .core = core_,
          .inputs = widens_ ? widened.data() : job.inputs + block.segments.begin * job.pixels,
          .pixels = job.pixels,
          .segments = block.segments.size(),
          .depth = {first_word + block.depth.begin, first_word + block.depth.end},
          .weights = block_weights(job, panels, index++).data(),
          .channels = panel.channels,
          .store = job.store,
      };
      route_sums(panel, block, partial.data(), task);
      if (!weights_stay_in_cache() && job.pixels >= kMinFetchingPixels) {
        task.upcoming = block_weights(job, panels, index);
      }
      (core_ == Core::quads ? kernels_.quad_gemm : kernels_.gemm)(task);
    }
  }
}

}  // namespace inlay::ops::cpu
