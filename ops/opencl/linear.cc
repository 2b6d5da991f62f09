// The methods of Conv, Deconv and MatMul that are matrix products.

#include <utility>
#include <vector>

#include "ops/opencl/gemm.h"
#include "ops/opencl/methods.h"
#include "ops/phases.h"
#include "ops/rules.h"

namespace inlay::ops::opencl {
namespace {

// Past this, copying whole pieces of a pixel beats gathering elements, even after a change of
// layout.
constexpr int64_t kMostDirectChannels = 32;

// Each pair of runs of phases is a launch, with a kernel of its own.
constexpr size_t kMostRuns = 16;

Layer spatial_layer(const Request& request) {
  const Sizes sizes = request.graph.sizes(request.node().output);
  return {Space::of_image(sizes), channels_last(sizes.size()), channels_last(sizes.size())};
}

Product whole_product(const Request& request) {
  return {graph::geometry_of(request.graph, request.node()),
          Filter::of(request.graph, request.node())};
}

// With one input along an axis the stride means nothing, so it can be one that parts the taps.
graph::Geometry deconv_geometry(const Request& request) {
  graph::Geometry geometry = graph::geometry_of(request.graph, request.node());
  for (graph::Axis* axis : {&geometry.y, &geometry.x}) {
    if (axis->input == 1 && axis->dilation == 1) axis->stride = axis->kernel;
  }
  return geometry;
}

Answer propose_phases(const Target& target, const Request& request, std::string reason) {
  const graph::Geometry geometry = deconv_geometry(request);
  const std::vector<PhaseRun> down = phases_of(geometry.y, /*merged=*/true);
  const std::vector<PhaseRun> across = phases_of(geometry.x, /*merged=*/true);
  if (down.size() * across.size() > kMostRuns) {
    return Decline{fmt::format("its phases would need {} launches, and the limit is {}",
                               down.size() * across.size(), kMostRuns)};
  }
  const Filter filter = Filter::of(request.graph, request.node());
  std::vector<Product> products;
  for (const PhaseRun& y : down) {
    for (const PhaseRun& x : across) {
      products.push_back({{y.window, x.window},
                          phase_filter(filter, geometry.x.kernel, y, x),
                          {y.outputs, y.phases()},
                          {x.outputs, x.phases()}});
    }
  }
  return propose_products(target, request, std::move(reason), spatial_layer(request), products);
}

}  // namespace

Answer propose_pointwise(const Target& target, const Request& request) {
  const Product product = whole_product(request);
  if (auto declined = decline_pointwise(product.window)) return *declined;
  return propose_products(
      target, request,
      "1x1, stride 1, unpadded: the NHWC input already is the matrix, so im2col is skipped",
      spatial_layer(request), {&product, 1});
}

Answer propose_im2col(const Target& target, const Request& request) {
  const Product product = whole_product(request);
  return propose_products(
      target, request,
      fmt::format("a GEMM of depth {}, with im2col done in local memory", product.filter.rows()),
      spatial_layer(request), {&product, 1});
}

Answer propose_direct(const Target& target, const Request& request) {
  const Product product = whole_product(request);
  const int64_t channels = product.filter.depth;
  if (channels > kMostDirectChannels) {
    return Decline{
        fmt::format("{} input channels are more than {}", channels, kMostDirectChannels)};
  }
  Layer layer = spatial_layer(request);
  layer.input_order = request.orders[request.node().inputs[0]];
  return propose_products(
      target, request,
      fmt::format("with {} input channels, windows are gathered from the input as it lies",
                  channels),
      layer, {&product, 1});
}

Answer propose_gemm_deconv(const Target& target, const Request& request) {
  if (taps_tile_the_output(deconv_geometry(request))) {
    return propose_phases(target, request, "taps never overlap, so the GEMM's store scatters them");
  }
  Product product = whole_product(request);
  product.transposed = true;
  return propose_products(target, request,
                          "one GEMM, in which each tile of outputs sums the taps in their order",
                          spatial_layer(request), {&product, 1});
}

Answer propose_direct_deconv(const Target& target, const Request& request) {
  return propose_phases(target, request,
                        "a convolution for each phase of the output; no zero is inserted");
}

Answer propose_dense(const Target& target, const Request& request) {
  const graph::Node& node = request.node();
  const Sizes sizes = request.graph.sizes(node.output);
  if (request.graph.sizes(node.inputs[graph::kWeights]).size() != 2) {
    return Decline{"the weights are a batch of matrices"};
  }
  if (sizes.size() > kLeastRank) return Decline{"the input has more than four axes"};

  const Order order = row_major(sizes.size());
  const Space space = Space::along(sizes, {order.rbegin(), order.rend()});
  const int64_t height = space.sizes[kRow];
  const int64_t width = space.sizes[kColumn];
  const Product product = {{{height, height}, {width, width}}, Filter::of(request.graph, node)};
  return propose_products(target, request, "the weights are constant, so they are packed once",
                          {space, order, order}, {&product, 1});
}

}  // namespace inlay::ops::opencl
