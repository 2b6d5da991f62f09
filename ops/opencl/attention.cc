// Attention, in one kernel that never writes the scores out.

#include <algorithm>
#include <utility>

#include "ops/opencl/fragments.h"
#include "ops/opencl/methods.h"

namespace inlay::ops::opencl {
namespace {

// Few enough that a single short sequence still spreads over the device.
constexpr int64_t kQueries = 32;

// A thread keeps its share of a pass's scores, and of the results, in registers.
constexpr int64_t kMostKeys = 256;
constexpr int64_t kMostColumns = 256;
constexpr int64_t kMostThreads = 512;

// For each product, on tensor cores or without. Attention has no rival method, so this is rough.
constexpr double kProductCycles = 0.004;

// The names are the kernel's.
struct Passes {
  int64_t depth_chunks;
  int64_t value_columns;
  int64_t factor_bytes;
  int64_t keys;

  int64_t local_bytes(int64_t threads) const {
    return bytes_of_lines(kQueries + keys, depth_chunks) +
           bytes_of_lines(kQueries + value_columns, keys * factor_bytes / kChunkBytes) +
           (kQueries * (keys + 5) + threads) * size_of(DType::f32);
  }
};

}  // namespace

Answer propose_attention(const Target& target, const Request& request) {
  const graph::Graph& graph = request.graph;
  const graph::Node& node = request.node();
  const DType dtype = graph.value(node.output).type.dtype;
  if (dtype != DType::f32 && dtype != DType::f16) return Decline{"it takes f32 and f16"};
  const Sizes sizes = graph.sizes(node.output);
  const Sizes key_sizes = graph.sizes(node.inputs[1]);
  const int64_t key_count = key_sizes[key_sizes.size() - 2];
  if (key_count == 0) return Decline{"there are no keys"};
  if (std::max(key_sizes.back(), sizes.back()) > kMostColumns) {
    return Decline{fmt::format("a head is wider than {}", kMostColumns)};
  }

  const Order dense = row_major(sizes.size());
  const Space space = Space::along(sizes, {dense.rbegin(), dense.rend()});
  Sizes tiles = space.sizes;
  tiles[kChannel] = 1;
  tiles[kColumn] = ceil_div(tiles[kColumn], kQueries);

  // The fewest passes that fit, all of one length.
  const DType factors = target.factor_type(dtype);
  Passes passes = {round_up(ceil_div(key_sizes.back() * size_of(factors), kChunkBytes), 2),
                   round_up(sizes.back(), kFragment), size_of(factors)};
  Grid grid = {element_count(tiles), target.nvidia ? kMostThreads : target.usual_threads()};
  if (grid.threads < kQueries) return Decline{"the device's work-groups are too small"};
  for (int64_t most = kMostKeys; passes.keys == 0 || target.groups_together(grid) == 0; most /= 2) {
    if (most < kFragment) return Decline{"the device has too little local memory"};
    passes.keys = round_up(ceil_div(key_count, ceil_div(key_count, most)), kFragment);
    grid.local_bytes = passes.local_bytes(grid.threads);
  }

  // With the heads where the queries had them, joining them up again is usually a view.
  const Order& query_order = request.orders[node.inputs[0]];
  const bool follows = query_order.size() == dense.size() && query_order.back() == dense.back();
  const Stages stages = stages_after(graph, request.chain, {dense.back(), kMostOperands});
  Proposal proposal = {
      .reason = fmt::format("the scores of {} queries and {} keys at a time stay in local memory",
                            kQueries, passes.keys),
      .output_order = result_order(request, stages, follows ? query_order : dense)};

  Builder builder(target, proposal, "attention", space, 1);
  const auto axes_of = [&](graph::ValueId value) {
    return space.broadcast(graph.sizes(value).size(), sizes.size());
  };
  builder.source(request, query_order, axes_of(node.inputs[0]));
  for (const auto& [position, name] : {std::pair(1, "keys"), {2, "values"}, {3, "mask"}}) {
    const graph::ValueId value = node.input(position);
    if (value != graph::kAbsent)
      builder.input(name, {value, request.orders[value]}, axes_of(value));
  }
  builder.flag("MASKED", node.input(3) != graph::kAbsent);
  builder.real("scale", std::get<graph::Attention>(node.op).scale);
  builder.number("depth", key_sizes.back());
  builder.number("key_count", key_count);
  builder.place("TILES", "tile", tiles);
  builder.define("QUERIES", kQueries);
  builder.define("KEYS", passes.keys);
  builder.define("DEPTH_CHUNKS", passes.depth_chunks);
  builder.define("VALUE_COLUMNS", passes.value_columns);
  add_fragments(builder, usual_unit(target, factors), dtype, factors);
  builder.epilogue(request, stages, dense.back());
  const auto products =
      static_cast<double>(kQueries * key_count * (key_sizes.back() + sizes.back()));
  std::move(builder).launch(grid, target.cycles_of(grid, {products * kProductCycles}));
  return proposal;
}

}  // namespace inlay::ops::opencl
