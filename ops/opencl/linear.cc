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
  const Space space = Space::of_image(sizes);
  return {space, space.axes, channels_last(sizes.size()), channels_last(sizes.size())};
}

// With one input along an axis the stride means nothing, so it can be one that parts the taps.
graph::Geometry deconv_geometry(const Request& request) {
  graph::Geometry geometry = graph::geometry_of(request.graph, request.node());
  for (graph::Axis* axis : {&geometry.y, &geometry.x}) {
    if (axis->input == 1 && axis->dilation == 1) axis->stride = axis->kernel;
  }
  return geometry;
}

// None if there would be more than `most`.
std::vector<Product> products_of_phases(const Request& request, size_t most) {
  const graph::Geometry geometry = deconv_geometry(request);
  const std::vector<PhaseRun> down = phases_of(geometry.y, /*merged=*/true);
  const std::vector<PhaseRun> across = phases_of(geometry.x, /*merged=*/true);
  if (down.size() * across.size() > most) return {};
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
  return products;
}

Answer propose_phases(const Target& target, const Request& request, std::string reason) {
  const std::vector<Product> products = products_of_phases(request, kMostRuns);
  if (products.empty()) {
    return Decline{fmt::format("its phases would need more than {} launches", kMostRuns)};
  }
  return propose_products(target, request, std::move(reason), spatial_layer(request), products);
}

}  // namespace

Product whole_product(const Request& request) {
  return {graph::geometry_of(request.graph, request.node()),
          Filter::of(request.graph, request.node())};
}

std::optional<Product> only_product_of_phases(const Request& request) {
  std::vector<Product> products = products_of_phases(request, 1);
  if (products.empty()) return std::nullopt;
  return std::move(products.front());
}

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
                          {space, space.axes, order, order}, {&product, 1});
}

Answer propose_batched(const Target& target, const Request& request) {
  const graph::Graph& graph = request.graph;
  const graph::Node& node = request.node();
  const Sizes sizes = graph.sizes(node.output);
  const Sizes input = graph.sizes(node.inputs[graph::kInput]);
  const Sizes weights = graph.sizes(node.inputs[graph::kWeights]);
  const Element element = element_of(graph.value(node.inputs[graph::kInput]).type);
  if (element.dtype != DType::f32 && element.dtype != DType::f16)
    return Decline{"it takes f32 and f16"};
  if (weights.size() == 2 && graph.constant(node.inputs[graph::kWeights]) != nullptr) {
    return Decline{"the weights are one constant matrix, which can be packed"};
  }
  if (node.input(graph::kBias) != graph::kAbsent || node.input(graph::kScale) != graph::kAbsent) {
    return Decline{"it takes no bias or scale"};
  }
  if (sizes.size() > kLeastRank) return Decline{"the result has more than four axes"};

  const Order order = row_major(sizes.size());
  const Space space = Space::along(sizes, {order.rbegin(), order.rend()});
  Sizes weight_axes = space.broadcast(weights.size(), sizes.size());
  if (std::get<graph::MatMul>(node.op).transpose_b) std::swap(weight_axes[0], weight_axes[1]);
  const int64_t height = space.sizes[kRow];
  const int64_t width = space.sizes[kColumn];
  const Filter outline = {.weights = graph::Constant::of<float>({0}, {}),
                          .input = element,
                          .columns = std::vector<Filter::Column>(sizes.back()),
                          .taps = {0},
                          .depth = input.back()};
  const Product product = {{{height, height}, {width, width}}, outline};
  return propose_products(target, request,
                          "both operands are gathered as they lie, a matrix at a time",
                          {space, space.broadcast(input.size(), sizes.size()),
                           request.orders[node.inputs[graph::kInput]], order, weight_axes},
                          {&product, 1});
}

}  // namespace inlay::ops::opencl
