#include "ops/opencl/gemm.h"

#include <numeric>
#include <utility>

#include "ops/opencl/matrix.h"
#include "ops/opencl/tiles.h"

namespace inlay::ops::opencl {
namespace {

bool reads_padding(const graph::Axis& axis) {
  return axis.begin > 0 ||
         (axis.output - 1) * axis.stride + axis.extent() - axis.begin > axis.input;
}

ProductShape shape_of(const Target& target, const Request& request, const Layer& layer,
                      const Product& product, const Stages& stages) {
  const Filter& filter = product.filter;
  const DType factors = target.factor_type(filter.input.dtype);
  const bool batched = layer.weight_axes.has_value();
  const int64_t rows =
      layer.space.sizes[kImage] * product.window.y.output * product.window.x.output;
  const int64_t groups = batched ? rows / product.window.x.output : filter.groups;
  const int64_t results = rows * std::ssize(filter.columns);
  const int64_t elements = element_count(request.graph.sizes(request.node().inputs[0])) +
                           filter.rows() * std::ssize(filter.columns) +
                           results * (1 + std::ssize(stages.operands));
  return {.rows = batched ? rows / groups : rows,
          .columns = std::ssize(filter.columns) / filter.groups,
          .groups = groups,
          .depth = filter.rows(),
          .taps = std::ssize(filter.taps),
          .factors = factors,
          .gathers = layer.input_order.back() != layer.input_axes[kChannel] || filter.depth == 1 ||
                     filter.depth * size_of(factors) % 4 != 0,
          .batched = batched,
          .row_sums = filter.input.is_byte() && !filter.is_symmetric(),
          .memory_bytes = elements * size_of(factors)};
}

void add_geometry(Builder& builder, const Product& product, const ProductShape& shape) {
  const auto& [y, x] = product.window;
  builder.window(product.window);
  add_scatter(builder, product);
  builder.number("rows", shape.rows);
  builder.number("groups", shape.groups);
  builder.number("depth", product.filter.depth);
  builder.number("taps", shape.taps);
  builder.number("unpadded", product.transposed || reads_padding(y) || reads_padding(x) ? 0 : 1);
  builder.define("DEPTH_RUN", std::gcd(product.filter.depth, kChunkBytes / size_of(shape.factors)));
  builder.flag("TRANSPOSED", product.transposed);
  builder.flag("BATCHED", shape.batched);
  builder.flag("ROW_SUMS", shape.row_sums);
}

void add_tile(Builder& builder, const Tile& tile) {
  builder.define("TILE_ROWS", tile.rows);
  builder.define("TILE_COLUMNS", tile.columns);
  builder.define("WARPS_DOWN", tile.warps_down);
  builder.define("WARPS_ACROSS", tile.warps_across);
  builder.define("SLICES", tile.slices);
  builder.define("CHUNKS", tile.chunks);
  builder.define("BUFFERS", tile.buffers);
  builder.define("AHEAD", tile.ahead);
  builder.number("steps", tile.steps);
}

}  // namespace

void add_scatter(Builder& builder, const Product& product) {
  const int64_t columns = std::ssize(product.filter.columns) / product.filter.groups;
  builder.number("columns", columns);
  builder.number("channels", columns / product.y.phases / product.x.phases);
  for (const auto& [suffix, scatter] : {std::pair("x", product.x), std::pair("y", product.y)}) {
    builder.number(std::string("first_") + suffix, scatter.outputs.first);
    builder.number(std::string("step_") + suffix, scatter.outputs.step);
    builder.number(std::string("phases_") + suffix, scatter.phases);
  }
}

Answer propose_products(const Target& target, const Request& request, std::string reason,
                        const Layer& layer, std::span<const Product> products) {
  const int64_t channel_axis = layer.space.axes[kChannel];
  const Stages stages = stages_after(request.graph, request.chain, {channel_axis, kMostOperands});
  Proposal proposal = {.reason = std::move(reason),
                       .output_order = result_order(request, stages, layer.output_order)};

  for (const Product& product : products) {
    const Filter& filter = product.filter;
    const ProductShape shape = shape_of(target, request, layer, product, stages);
    const std::optional<TileChoice> choice = choose_tile(target, shape);
    if (!choice) return Decline{"the device's work-groups are too small for any tile"};
    const auto& [tile, verdict] = *choice;

    const int64_t channels = layer.space.sizes[kChannel] / filter.groups;
    Builder builder(target, proposal, "gemm", layer.space, lanes_for(channels));
    builder.source(request, layer.input_order, layer.input_axes);
    builder.flag("CHANNELS_LAST", proposal.output_order.back() == channel_axis);
    add_geometry(builder, product, shape);
    add_tile(builder, tile);
    add_fragments(builder, tile.unit, filter.input.dtype, shape.factors,
                  tile.columns / tile.warps_across);
    if (layer.weight_axes) {
      const graph::ValueId weights = request.node().inputs[graph::kWeights];
      builder.input("weights", {weights, request.orders[weights]}, *layer.weight_axes);
    } else {
      const int64_t depth = tile.steps * tile.chunks * kChunkBytes / size_of(shape.factors);
      add_matrix(builder, filter, {shape.factors, channels, depth});
    }
    builder.epilogue(request, stages, channel_axis);
    if (!graph::is_any_of<graph::MatMul>(request.node().op)) {
      builder.offer_bands({.y = {product.window.y.output, product.y.outputs, product.y.phases},
                           .x = {product.window.x.output, product.x.outputs, product.x.phases},
                           .group_items = tile.rows,
                           .repeats = ceil_div(shape.columns, tile.columns) * shape.groups});
    }
    std::move(builder).launch(tile.grid, verdict.cycles, verdict.decision);
    if (&product == &products.front()) proposal.reason += "; " + verdict.decision.variant;
  }
  return proposal;
}

}  // namespace inlay::ops::opencl
