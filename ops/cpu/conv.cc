// The methods of Conv, and of a MatMul by constant weights, which is a pointwise convolution.

#include <fmt/format.h>

#include <memory>
#include <string>
#include <utility>

#include "graph/geometry.h"
#include "ops/cpu/convolution.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/tiling.h"
#include "ops/cpu/winograd.h"
#include "ops/rules.h"

namespace inlay::ops::cpu {
namespace {

// Past this, a tap's own channels already make a long inner loop, and a patch only adds a copy.
constexpr int64_t kMaxDirectChannels = 32;

struct Design {
  std::string reason;
  std::shared_ptr<const Convolution> convolution;
  Epilogue::Options output;
  Order input_order = output.order;
};

Proposal propose(const Kernels& kernels, const Request& request, Design design) {
  const Epilogue epilogue(request, design.output);
  const Convolution& convolution = *design.convolution;
  Proposal proposal = epilogue.propose(kernels, {request.node().inputs[0], design.input_order});
  proposal.reason = std::move(design.reason);
  proposal.cycles += convolution.cycles();
  proposal.scratch_bytes = convolution.scratch_bytes();
  proposal.weights = {convolution.packing()};
  proposal.tiling.row_granule = convolution.grain().rows;
  proposal.tiling.column_granule = convolution.grain().columns;
  if (graph::is_any_of<graph::Conv>(request.node().op)) {
    proposal.bands = {.tile_rows = convolution.grain().rows};
  }
  share_out(proposal, weighted_sharing(request, proposal, convolution.matrix().granule()));
  proposal.kernel = [epilogue, convolution = std::move(design.convolution),
                     axes = design.output.axes](const Call& call) {
    convolution->run({Image::of(call.inputs[0], axes), epilogue.sink(call), call.box,
                      call.weights[0], call.scratch});
  };
  return proposal;
}

}  // namespace

Answer propose_pointwise(const Kernels& kernels, const Request& request) {
  if (const auto declined = decline_pointwise(graph::geometry_of(request.graph, request.node()))) {
    return *declined;
  }
  return propose(
      kernels, request,
      {"1x1, stride 1, unpadded: the NHWC input already is the matrix, so im2col is skipped",
       table_convolution(kernels, Layer::of(request)), Epilogue::spatial(request)});
}

Answer propose_depthwise(const Kernels& kernels, const Request& request) {
  const Layer layer = Layer::of(request);
  if (const auto declined = decline_depthwise(layer.filter)) return *declined;
  if (layer.filter.input.is_byte() && layer.filter.rows() > kMaxExactTaps) {
    return Decline{fmt::format("the sum of more than {} taps might not be exact", kMaxExactTaps)};
  }
  return propose(kernels, request,
                 {"each channel has its own filter, so vectors run across channels",
                  depthwise_convolution(kernels, layer), Epilogue::spatial(request)});
}

Answer propose_im2col(const Kernels& kernels, const Request& request) {
  const Layer layer = Layer::of(request);
  return propose(
      kernels, request,
      {fmt::format("a GEMM of depth {}, with im2col done a tile at a time", layer.filter.rows()),
       table_convolution(kernels, layer), Epilogue::spatial(request)});
}

Answer propose_direct(const Kernels& kernels, const Request& request) {
  const Layer layer = Layer::of(request);
  const int64_t channels = layer.filter.depth;
  if (layer.filter.groups > 1) return Decline{"the channels are in groups"};
  if (channels > kMaxDirectChannels) {
    return Decline{fmt::format("{} input channels are more than {}", channels, kMaxDirectChannels)};
  }
  for (const graph::Axis& axis : {layer.geometry.y, layer.geometry.x}) {
    if (axis.extent() > axis.kernel) return Decline{"the kernel is dilated"};
  }
  return propose(
      kernels, request,
      {.reason = fmt::format(
           "with {} input channels, whole kernel rows are read from a small patch", channels),
       .convolution = patch_convolution(kernels, layer),
       .output = Epilogue::spatial(request),
       .input_order = request.orders[request.node().inputs[0]]});
}

Answer propose_winograd(const Kernels& kernels, const Request& request) {
  const Layer layer = Layer::of(request);
  if (const auto declined = decline_winograd(layer)) return *declined;
  auto convolution = winograd_convolution(kernels, layer, request);
  std::string reason = describe_winograd(*convolution, layer.geometry);
  return propose(kernels, request,
                 {std::move(reason), std::move(convolution), Epilogue::spatial(request)});
}

Answer propose_dense(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  if (request.graph.sizes(node.inputs[graph::kWeights]).size() != 2) {
    return Decline{"the weights are a batch of matrices"};
  }
  if (sizes.size() > Axes::kMost) return Decline{"the input has more than four axes"};

  const Order order = row_major(sizes.size());
  const Axes axes = Axes::innermost(order);
  const Box whole = axes.whole(sizes);
  const int64_t height = axes.height(sizes);
  const int64_t width = whole.columns.size();
  const Layer layer = {{{height, height}, {width, width}},
                       Filter::of(request.graph, node),
                       whole.rows.size() / height};
  return propose(kernels, request,
                 {"the weights are constant, so they are packed once",
                  table_convolution(kernels, layer),
                  {order, axes}});
}

}  // namespace inlay::ops::cpu
