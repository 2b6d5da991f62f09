// The method of Normalize. The axes that it spans are made the innermost. Three passes then find
// the mean, the spread about it and the result, while the elements are still in a cache.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"

namespace inlay::ops::cpu {
namespace {

constexpr int64_t kChunkElements = 4 << 10;  // They stay in the first-level cache.
constexpr double kElementCycles = 0.5;

class Normalizer {
 public:
  Normalizer(const Kernels& kernels, const graph::Normalize& op, Element element, int64_t count)
      : kernels_(&kernels),
        element_(element),
        count_(static_cast<double>(count)),
        epsilon_(op.epsilon),
        centre_(op.centre) {}

  // Each pixel has statistics of its own, as in a layer norm.
  void each_pixel(const Image& input, const Sink& sink, const Box& box) const {
    const int64_t most =
        std::clamp<int64_t>(kChunkElements / box.channels.size(), 1, kMaxChunkPixels);
    for_each_chunk(box, {most}, [&](const Box& chunk) {
      const auto pixels = static_cast<size_t>(chunk.pixels());
      PixelFloats means;
      std::fill_n(means.begin(), pixels, 0);
      if (centre_) fold(input, sink, chunk, nullptr, means.data());
      for (float& mean : std::span(means).first(pixels)) mean /= static_cast<float>(count_);
      PixelFloats weights;
      fold(input, sink, chunk, means.data(), weights.data());
      for (float& weight : std::span(weights).first(pixels)) weight = weight_for(weight);
      pass_through(*kernels_, input, element_, sink, chunk, {means.data(), weights.data()});
    });
  }

  // All the pixels share theirs, as in an instance norm.
  void all_pixels(const Image& input, const Sink& sink, const Box& box) const {
    const auto total = [&](const float* centres) {
      double sum = 0;
      for_each_chunk(box, {kMaxChunkPixels}, [&](const Box& chunk) {
        PixelFloats sums;
        fold(input, sink, chunk, centres, sums.data());
        sum = std::accumulate(sums.begin(), sums.begin() + chunk.pixels(), sum);
      });
      return sum;
    };
    PixelFloats means;
    means.fill(centre_ ? static_cast<float>(total(nullptr) / count_) : 0);
    PixelFloats weights;
    weights.fill(weight_for(total(means.data())));
    for_each_chunk(box, {kMaxChunkPixels}, [&](const Box& chunk) {
      pass_through(*kernels_, input, element_, sink, chunk, {means.data(), weights.data()});
    });
  }

 private:
  // Sums each pixel, or the squares of its distances from a centre.
  void fold(const Image& input, const Sink& sink, const Box& chunk, const float* centres,
            float* results) const {
    PixelTable pixels;
    point_at_pixels(input, sink.height, chunk, pixels.data());
    kernels_->fold({.kind = centres == nullptr ? FoldTask::Kind::sum : FoldTask::Kind::squares,
                    .input = element_,
                    .inputs = pixels.data(),
                    .pixels = chunk.pixels(),
                    .channels = chunk.channels.size(),
                    .centres = centres,
                    .results = results});
  }

  float weight_for(double squares) const {
    return 1 / std::sqrt(static_cast<float>(squares / count_) + epsilon_);
  }

  const Kernels* kernels_;
  Element element_;
  double count_;  // Of the elements that share their statistics.
  float epsilon_;
  bool centre_;
};

}  // namespace

Answer propose_normalize(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const auto& op = std::get<graph::Normalize>(node.op);
  const Sizes sizes = request.graph.sizes(node.output);
  const auto [kept, spanned] = divide_axes(request.orders[node.inputs[0]], op.axes);
  const Order inner = significant_axes(sizes, spanned);
  if (inner.empty() || inner.size() > Axes::kMost) {
    return Decline{"it takes statistics over one to four axes"};
  }
  Order order = kept;
  order.insert(order.end(), spanned.begin(), spanned.end());

  const bool per_pixel = inner.size() == 1;
  const Epilogue epilogue(
      request, per_pixel ? Epilogue::Options::of(sizes, order, inner.back())
                         : Epilogue::Options{order, Axes::innermost(inner), {sizes, kept}});
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], order, /*may_overwrite=*/true});
  proposal.reason = "the statistics and the result come from one trip to memory";
  proposal.cycles += kElementCycles * static_cast<double>(element_count(sizes));

  const Box entry = epilogue.axes().whole(sizes);
  const int64_t count = entry.channels.size() * (per_pixel ? 1 : entry.pixels());
  const Normalizer normalizer(kernels, op, element_of(request.graph.value(node.output).type),
                              count);
  if (per_pixel) {
    share_out(proposal, {.threads = request.threads, .channel_granule = count});
    proposal.kernel = [=](const Call& call) {
      epilogue.for_each_entry(call, [&](int64_t index, const Sink& sink, const Box& box) {
        normalizer.each_pixel(epilogue.input(call, index), sink, box);
      });
    };
    return proposal;
  }

  // Here a box's rows are whole entries.
  proposal.tiling.whole = {.rows = {0, epilogue.batch().count()}};
  share_out(proposal, {request.threads});
  proposal.kernel = [=](const Call& call) {
    for (int64_t index = call.box.rows.begin; index < call.box.rows.end; ++index) {
      normalizer.all_pixels(epilogue.input(call, index), epilogue.sink(call, index), entry);
    }
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
