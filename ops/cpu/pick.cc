// The method of Gather, as when tokens are looked up in a table of embeddings.

#include "ops/cpu/batch.h"
#include "ops/cpu/methods.h"
#include "ops/sources.h"

namespace inlay::ops::cpu {
namespace {

constexpr double kSliceCycles = 30;
constexpr double kElementCycles = 0.4;

}  // namespace

Answer propose_pick(const Kernels& /*kernels*/, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes from = request.graph.sizes(node.inputs[0]);
  const Sizes to = request.graph.sizes(node.output);
  const Sizes places = request.graph.sizes(node.inputs[1]);
  const int64_t axis = graph::resolve_axis(std::get<graph::Gather>(node.op).axis, from.size());

  // An index picks a slice, which has the axes that follow its own.
  const int64_t trailing = std::ssize(from) - axis - 1;
  if (trailing > 3) return Decline{"a slice has more than three axes"};
  const auto slice_axes = [&](const Sizes& sizes) {
    const Order axes = row_major(sizes.size());
    return Axes::innermost({axes.end() - trailing, axes.end()});
  };
  const Axes source_axes = slice_axes(from);
  const Axes target_axes = slice_axes(to);
  const Box slice = source_axes.whole(from);
  const Batch indices(places, row_major(places.size()));
  const Batch sources(from, row_major(axis));
  const Batch targets(to, row_major(axis + places.size()));

  Proposal proposal = {
      .reason = "a slice is copied for each index",
      .cycles = kSliceCycles * static_cast<double>(targets.count()) +
                kElementCycles * static_cast<double>(element_count(to)),
      .inputs = {{node.inputs[0], row_major(from.size())},
                 {node.inputs[1], request.orders[node.inputs[1]]}},
      .output_order = row_major(to.size()),
  };
  proposal.kernel = [=](const Call& call) {
    const View& x = call.inputs[0];
    const View& list = call.inputs[1];
    for (int64_t entry = 0; entry < targets.count(); ++entry) {
      const std::byte* at = list.data + indices.offset(list, entry % indices.count());
      const int64_t index = list.dtype == DType::i32 ? *reinterpret_cast<const int32_t*>(at)
                                                     : *reinterpret_cast<const int64_t*>(at);
      Image source = sources.image(x, source_axes, entry / indices.count());
      source.origin +=
          resolve_index(index, axis, x.sizes[axis]) * x.strides[axis] * size_of(x.dtype);
      const Image target = targets.image(call.output, target_axes, entry);
      for (int64_t y = 0; y < slice.rows.size(); ++y) {
        copy_pixels(source.run(0, y, {}), target.run(0, y, {}), slice.columns.size(),
                    slice.channels.size(), x.dtype);
      }
    }
  };
  return proposal;
}

}  // namespace inlay::ops::cpu
