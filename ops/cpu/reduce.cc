// The method of a Reduce over any axes, which takes its input in whatever layout it has.
//
// Each result has *taps*: one for each index along the reduced axes that are not innermost in
// memory. If the innermost axis is kept, a tap is a pixel, as in pooling. Otherwise it is a run of
// elements, which is first folded into one.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "graph/encoding.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/scratch.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"

namespace inlay::ops::cpu {
namespace {

using Kind = graph::Reduce::Kind;

// Bounds the table of taps, and the rounding error of a sum of them in f32.
constexpr int64_t kMaxTaps = 16 << 10;
constexpr int64_t kChunkTaps = 2 << 10;

constexpr double kReadCycles = 0.25;  // For each float.
constexpr double kTapCycles = 1;      // To point at a pixel.
constexpr double kRunCycles = 10;     // To fold the lanes of a run.

// What these axes are called once the others are gone.
Order renumbered(Order axes, const Order& removed) {
  for (int64_t& axis : axes) {
    axis -= std::ranges::count_if(removed, [&](int64_t other) { return other < axis; });
  }
  return axes;
}

struct Reduction {
  const Kernels* kernels;
  Kind kind;
  Element element;
  float weight;  // Of a sum.
  Axes axes;     // The input's that play the parts of the output's.
  Batch taps;
  int64_t run;  // Its length, or 0 if the innermost axis is kept.
  Region<std::byte*> table;

  int64_t chunk_pixels() const {
    return std::min(ceil_div(kChunkTaps, taps.count()), kMaxChunkPixels);
  }

  void pool_pixels(const Call& call, const Sink& sink) const {
    PixelFloats weights;
    weights.fill(weight);
    for_each_chunk(call.box, {chunk_pixels()}, [&](const Box& chunk) {
      std::byte** pixels = table.in(call.scratch);
      for (int64_t tap = 0; tap < taps.count(); ++tap) {
        point_at_pixels(taps.image(call.inputs[0], axes, tap), sink.height, chunk,
                        pixels + tap * chunk.pixels());
      }
      kernels->gather(
          {.kind = kind == Kind::max ? GatherTask::Kind::maximum : GatherTask::Kind::sum,
           .input = element,
           .inputs = pixels,
           .pixels = chunk.pixels(),
           .taps = taps.count(),
           .weights = weights.data(),
           .channels = chunk.channels,
           .store = ChunkStore(sink, chunk).from()});
    });
  }

  // The runs of one output pixel's channels are the pixels of a FoldTask.
  void fold_runs(const Call& call, const Sink& sink) const {
    const Box& box = call.box;
    const int64_t parts = ceil_div(box.channels.size(), kMaxChunkPixels);
    for_each_row(box.rows, sink.height, [&](int64_t n, int64_t y, int64_t index) {
      const int64_t row = box.rows.begin + index;
      for (int64_t x = box.columns.begin; x < box.columns.end; ++x) {
        for (int64_t part = 0; part < parts; ++part) {
          const Range channels = box.channels.part(part, parts);
          const Run first = Image::of(call.inputs[0], axes).run(n, y, {x}, channels.begin);
          PixelFloats results = fold_taps(call.inputs[0], first, channels.size());
          const Image folded = {reinterpret_cast<std::byte*>(results.data()),
                                -channels.begin * kWordBytes};
          pass_through(*kernels, folded, {}, sink, {{row, row + 1}, {x, x + 1}, channels});
        }
      }
    });
  }

  PixelFloats fold_taps(const View& input, Run first, int64_t count) const {
    const FoldTask::Kind fold = kind == Kind::max   ? FoldTask::Kind::maximum
                                : kind == Kind::min ? FoldTask::Kind::minimum
                                                    : FoldTask::Kind::sum;
    PixelTable runs;
    PixelFloats results;
    PixelFloats more;
    for (int64_t tap = 0; tap < taps.count(); ++tap) {
      point_along({first.data + taps.offset(input, tap), first.channel_stride}, count, runs.data());
      kernels->fold({.kind = fold,
                     .input = element,
                     .inputs = runs.data(),
                     .pixels = count,
                     .channels = run,
                     .results = tap == 0 ? results.data() : more.data()});
      for (int64_t i = 0; tap > 0 && i < count; ++i) results[i] = combined(results[i], more[i]);
    }
    for (float& result : std::span(results).first(count)) result *= weight;
    return results;
  }

  float combined(float a, float b) const {
    if (kind != Kind::max && kind != Kind::min) return a + b;
    return std::isnan(b) || (kind == Kind::max ? b > a : b < a) ? b : a;
  }
};

}  // namespace

Answer propose_reduce(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const auto& op = std::get<graph::Reduce>(node.op);
  const TensorType& type = request.graph.value(node.inputs[0]).type;
  if (!graph::is_float(type.dtype)) return Decline{"it takes only floating point"};
  if (op.kind == Kind::product) return Decline{"it does not multiply"};

  const Sizes sizes = request.graph.sizes(node.inputs[0]);
  const Order& order = request.orders[node.inputs[0]];
  const auto [kept, reduced] = divide_axes(order, op.axes);
  const Order outputs = significant_axes(sizes, kept);
  if (outputs.size() > Axes::kMost) return Decline{"the result has more than four axes"};

  Order tap_axes = significant_axes(sizes, reduced);
  const bool folds = !tap_axes.empty() && tap_axes.back() == significant_axes(sizes, order).back();
  if (op.kind == Kind::min && !folds) return Decline{"it finds a minimum only along memory"};
  const int64_t run = folds ? sizes[tap_axes.back()] : 0;
  if (folds) tap_axes.pop_back();
  const Batch taps(sizes, tap_axes);
  if (taps.count() > kMaxTaps) return Decline{fmt::format("a result has over {} taps", kMaxTaps)};

  const Order output_order = op.keep_axes ? order : renumbered(kept, reduced);
  const Order output_axes = op.keep_axes ? outputs : renumbered(outputs, reduced);
  const Epilogue epilogue(request, {output_order, Axes::innermost(output_axes)});
  Proposal proposal = epilogue.propose(kernels, {node.inputs[0], order});
  const int64_t results = element_count(request.graph.sizes(node.output));
  const int64_t summands = element_count(sizes) / results;
  Reduction reduction = {.kernels = &kernels,
                         .kind = op.kind,
                         .element = element_of(type),
                         .weight = op.kind == Kind::mean ? 1 / static_cast<float>(summands) : 1,
                         .axes = Axes::innermost(outputs),
                         .taps = taps,
                         .run = run};
  ScratchLayout scratch;
  if (!folds)
    reduction.table = scratch.reserve<std::byte*>(taps.count() * reduction.chunk_pixels());

  proposal.reason = folds ? "vectors run along a reduced axis" : "vectors run along a kept axis";
  const double tap_cycles = folds
                                ? kRunCycles * static_cast<double>(results)
                                : kTapCycles * static_cast<double>(proposal.tiling.whole.pixels());
  proposal.cycles += kReadCycles * static_cast<double>(element_count(sizes)) +
                     tap_cycles * static_cast<double>(taps.count());
  proposal.scratch_bytes = scratch.bytes();
  share_out(proposal, {request.threads});
  proposal.kernel = [=](const Call& call) {
    const Sink sink = epilogue.sink(call);
    folds ? reduction.fold_runs(call, sink) : reduction.pool_pixels(call, sink);
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
