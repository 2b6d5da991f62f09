#include "ops/opencl/gemm.h"

#include <numeric>
#include <utility>

#include "ops/opencl/matrix.h"
#include "ops/opencl/tiles.h"

namespace inlay::ops::opencl {
namespace {

DType factor_type(const Target& target, const Filter& filter) {
  if (filter.input.is_byte()) return DType::i8;
  return target.precision == Precision::f16 ? DType::f16 : filter.input.dtype;
}

bool reads_padding(const graph::Axis& axis) {
  return axis.begin > 0 ||
         (axis.output - 1) * axis.stride + axis.extent() - axis.begin > axis.input;
}

void add_geometry(Builder& builder, const Product& product, const ProductShape& shape) {
  const auto& [y, x] = product.window;
  builder.window(product.window);
  builder.number("rows", shape.rows);
  builder.number("columns", shape.columns);
  builder.number("groups", shape.groups);
  builder.number("channels", shape.columns / product.y.phases / product.x.phases);
  builder.number("depth", product.filter.depth);
  builder.number("taps", std::ssize(product.filter.taps));
  builder.number("unpadded", product.transposed || reads_padding(y) || reads_padding(x) ? 0 : 1);
  for (const auto& [suffix, scatter] : {std::pair("x", product.x), std::pair("y", product.y)}) {
    builder.number(std::string("first_") + suffix, scatter.outputs.first);
    builder.number(std::string("step_") + suffix, scatter.outputs.step);
    builder.number(std::string("phases_") + suffix, scatter.phases);
  }
  builder.define("DEPTH_RUN", std::gcd(product.filter.depth, kChunkBytes / shape.factor_bytes));
  builder.flag("TRANSPOSED", product.transposed);
}

void add_tile(Builder& builder, const Target& target, const Tile& tile) {
  builder.define("TILE_ROWS", tile.rows);
  builder.define("TILE_COLUMNS", tile.columns);
  builder.define("WARPS_DOWN", tile.warps_down);
  builder.define("WARPS_ACROSS", tile.warps_across);
  builder.define("SLICES", tile.slices);
  builder.define("CHUNKS", tile.chunks);
  builder.define("BUFFERS", tile.buffers);
  builder.define("LOCAL_CHUNKS", tile.local_chunks());
  const bool all_at_once = target.nvidia && tile.buffers >= tile.steps;
  builder.define("AHEAD", all_at_once ? tile.buffers : tile.buffers - 1);
  builder.number("steps", tile.steps);
}

}  // namespace

Answer propose_products(const Target& target, const Request& request, std::string reason,
                        const Layer& layer, std::span<const Product> products) {
  const int64_t channel_axis = layer.space.axes[kChannel];
  const Stages stages = stages_after(request.graph, request.chain, {channel_axis, kMostOperands});
  Proposal proposal = {.reason = std::move(reason),
                       .output_order = result_order(request, stages, layer.output_order)};

  for (const Product& product : products) {
    const Filter& filter = product.filter;
    const DType factors = factor_type(target, filter);
    const ProductShape shape = {
        .rows = layer.space.sizes[kImage] * product.window.y.output * product.window.x.output,
        .columns = std::ssize(filter.columns) / filter.groups,
        .groups = filter.groups,
        .depth_bytes = filter.rows() * size_of(factors),
        .factor_bytes = size_of(factors),
        .tensor_cores =
            target.nvidia && (factors != DType::f32 || target.precision == Precision::tf32),
        .gathers = layer.input_order.back() != channel_axis || filter.depth == 1 ||
                   filter.depth * size_of(factors) % 4 != 0};
    const std::optional<Tile> tile = choose_tile(target, shape);
    if (!tile) return Decline{"the device's work-groups are too small for any tile"};

    const int64_t channels = layer.space.sizes[kChannel] / filter.groups;
    Builder builder(target, proposal, "gemm", layer.space, lanes_for(channels));
    builder.source(request, layer.input_order, layer.space.axes);
    builder.flag("TENSOR_CORES", shape.tensor_cores);
    builder.flag("CHANNELS_LAST", proposal.output_order.back() == channel_axis);
    add_geometry(builder, product, shape);
    add_tile(builder, target, *tile);
    add_matrix(builder, filter,
               {factors, channels, tile->steps * tile->chunks * kChunkBytes / size_of(factors)});
    builder.epilogue(request, stages, channel_axis);
    std::move(builder).launch(tile->count(shape), tile->threads(), tile->cycles);
    if (&product == &products.front()) {
      proposal.reason += fmt::format("; {}x{} tiles{}", tile->rows, tile->columns,
                                     shape.tensor_cores ? " on tensor cores" : "");
    }
  }
  return proposal;
}

}  // namespace inlay::ops::opencl
