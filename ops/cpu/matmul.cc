// The methods for a batch of products of computed matrices: MatMul, and Attention, which is two.
// A box's rows are the entries of the batch, and its columns the rows of a matrix.

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "graph/encoding.h"
#include "ops/cpu/epilogue.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/product.h"
#include "ops/cpu/softmax.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"
#include "ops/rules.h"

namespace inlay::ops::cpu {
namespace {

// A tile of scores stays in the first-level cache, unless the sequence is so long that this would
// leave too few queries to repay a pass over the keys.
constexpr int64_t kTileScores = 6 << 10;
constexpr int64_t kMinTileQueries = 48;

constexpr double kScoreCycles = 1;  // To turn one into a share.

// The value's present layout, with its rows made adjacent.
Operand by_rows(const Request& request, graph::ValueId id) {
  const Order& order = request.orders[id];
  return {id, order.empty() ? order : with_innermost(order, std::ssize(order) - 1)};
}

// Packing reads an f32 matrix in any layout.
Operand for_packing(const Request& request, graph::ValueId id, bool transposed) {
  const Order& order = request.orders[id];
  if (request.graph.value(id).type.dtype == DType::f32) return {id, order};
  return {id, with_innermost(order, matrix_axes(order.size(), transposed).channel)};
}

// The result lies as the first operand does. If heads were cut from tokens by a view, another view
// then joins them again.
Epilogue::Options matrices(const Request& request) {
  const Sizes sizes = request.graph.sizes(request.node().output);
  Order order = by_rows(request, request.node().inputs[0]).order;
  if (order.size() != sizes.size() || request.ends_in_output) order = row_major(sizes.size());
  return {.order = order,
          .axes = matrix_axes(sizes.size()),
          .batch = {sizes, row_major(sizes.size() - 2)}};
}

Image matrix_of(const View& view, const Batch& batch, int64_t entry, bool transposed = false) {
  return batch.image(view, matrix_axes(view.sizes.size(), transposed), entry);
}

std::vector<float> floats_if_given(const graph::Graph& graph, graph::ValueId id) {
  return id == graph::kAbsent ? std::vector<float>() : floats_of(*graph.constant(id));
}

class AttentionKernel {
 public:
  AttentionKernel(const Kernels& kernels, const Request& request)
      : AttentionKernel(kernels, request, request.graph.sizes(request.node().output),
                        request.graph.sizes(request.node().inputs[1])) {}

  Proposal propose(const Request& request) const {
    const graph::Node& node = request.node();
    Proposal proposal = epilogue_.propose(*kernels_, by_rows(request, node.inputs[0]));
    proposal.inputs.push_back(for_packing(request, node.inputs[1], /*transposed=*/true));
    proposal.inputs.push_back(for_packing(request, node.inputs[2], /*transposed=*/false));
    if (!masking_.empty()) proposal.inputs.push_back(by_rows(request, node.inputs[3]));

    const Box& whole = proposal.tiling.whole;
    const int64_t queries = whole.columns.size();
    proposal.reason = "scores exist only for a tile of queries at a time";
    proposal.cycles += static_cast<double>(whole.rows.size()) *
                       (scoring_.cycles(queries) + mixing_.cycles(queries) +
                        kScoreCycles * static_cast<double>(queries * keys_));
    proposal.scratch_bytes = scratch_.bytes();
    share_out(proposal, {.threads = request.threads, .channel_granule = width_});
    return proposal;
  }

  void run(const Call& call) const {
    const Batch& batch = epilogue_.batch();
    const std::span<const View> own = call.inputs.last(masking_.empty() ? 2 : 3);
    epilogue_.for_each_entry(call, [&](int64_t entry, const Sink& sink, const Box& box) {
      scoring_.pack(matrix_of(own[0], batch, entry, /*transposed=*/true), {0, keys_}, call.scratch);
      mixing_.pack(matrix_of(own[1], batch, entry), {0, width_}, call.scratch);
      const Image queries = matrix_of(call.inputs[0], batch, entry);
      const Image mask = masking_.empty() ? Image() : matrix_of(own[2], batch, entry);
      for_each_chunk(box, {std::min(scoring_.chunk_rows(), mixing_.chunk_rows())},
                     [&](const Box& chunk) { attend(queries, mask, chunk, sink, call.scratch); });
    });
  }

 private:
  AttentionKernel(const Kernels& kernels, const Request& request, const Sizes& result,
                  const Sizes& keys)
      : kernels_(&kernels),
        epilogue_(request, matrices(request)),
        keys_(keys.rbegin()[1]),
        width_(result.back()),
        tile_queries_(std::min(std::max(kTileScores / keys_, kMinTileQueries), result.rbegin()[1])),
        scoring_(kernels, {tile_queries_, keys.back(), keys_}, dtype_of(request), dtype_of(request),
                 {.scale = {std::get<graph::Attention>(request.node().op).scale}}, scratch_),
        mixing_(kernels, {tile_queries_, keys_, width_}, DType::f32, dtype_of(request), {},
                scratch_),
        // An odd number of cache lines, so that the rows fall into different sets.
        score_stride_(round_up(keys_, kLineFloats) | kLineFloats),
        scores_(scratch_.reserve<float>(scoring_.chunk_rows() * score_stride_)),
        mixed_(scratch_.reserve<float>(mixing_.chunk_rows() * width_)) {
    const graph::ValueId mask = request.node().input(3);
    if (mask == graph::kAbsent) return;
    const Sizes sizes = request.graph.sizes(mask);
    LaneStage& add =
        masking_.emplace_back(Stage{.kind = Stage::Kind::add,
                                    .operand = 0,
                                    .element = element_of(request.graph.value(mask).type)});
    add.spread = sizes.empty() || sizes.back() < keys_;
  }

  static DType dtype_of(const Request& request) {
    return request.graph.value(request.node().output).type.dtype;
  }

  // Dividing by the total is left until the values are mixed, since there are fewer of those.
  void attend(const Image& queries, const Image& mask, const Box& chunk, const Sink& sink,
              std::byte* scratch) const {
    const Box of_scores = {chunk.rows, chunk.columns, {0, keys_}};
    const Image scores = Image::holding(chunk, 1, score_stride_, DType::f32, scores_.in(scratch));
    scoring_.multiply(queries, of_scores,
                      {.output = scores, .stages = masking_, .operands = {mask}}, scratch);
    PixelFloats weights = exponentiate(*kernels_, scores, {}, scores, 1, of_scores);
    for (float& weight : std::span(weights).first(chunk.pixels())) {
      if (weight != 0) weight = 1 / weight;
    }
    const Image mixed = Image::holding(chunk, 1, width_, DType::f32, mixed_.in(scratch));
    mixing_.multiply(scores, chunk, {mixed}, scratch);
    pass_through(*kernels_, mixed, {}, sink, chunk, {.weights = weights.data()});
  }

  const Kernels* kernels_;
  Epilogue epilogue_;
  int64_t keys_;
  int64_t width_;  // Of a value.
  int64_t tile_queries_;
  ScratchLayout scratch_;
  Product scoring_;
  Product mixing_;
  int64_t score_stride_;
  Region<float> scores_;
  Region<float> mixed_;
  std::vector<LaneStage> masking_;
};

}  // namespace

Answer propose_batched(const Kernels& kernels, const Request& request) {
  const graph::Graph& graph = request.graph;
  const graph::Node& node = request.node();
  const graph::ValueId right = node.inputs[graph::kWeights];
  const DType dtype = graph.value(node.inputs[0]).type.dtype;
  const Sizes sizes = graph.sizes(node.output);
  if (graph.constant(right) != nullptr && graph.sizes(right).size() == 2 &&
      sizes.size() <= Axes::kMost) {
    return Decline{"the weights can be packed once"};
  }
  if (!graph::is_float(dtype)) return Decline{"it takes only floating point"};
  if (const auto declined = decline_computed(request, {graph::kBias, graph::kScale})) {
    return *declined;
  }

  const Product::Shape shape = {sizes.rbegin()[1], graph.sizes(node.inputs[0]).back(),
                                sizes.back()};
  ScratchLayout scratch;
  const auto product = std::make_shared<const Product>(
      kernels, shape, dtype, dtype,
      Product::Columns{floats_if_given(graph, node.input(graph::kScale)),
                       floats_if_given(graph, node.input(graph::kBias))},
      scratch);

  const bool transposed = std::get<graph::MatMul>(node.op).transpose_b;
  const Epilogue epilogue(request, matrices(request));
  Proposal proposal = epilogue.propose(kernels, by_rows(request, node.inputs[0]));
  proposal.inputs.push_back(for_packing(request, right, transposed));
  proposal.reason = "each right-hand matrix is packed as it is needed";
  proposal.cycles += static_cast<double>(epilogue.batch().count()) * product->cycles(shape.rows);
  proposal.scratch_bytes = scratch.bytes();
  const bool wide = epilogue.batch().count() == 1 && shape.columns > shape.rows;
  share_out(proposal, {request.threads, wide, product->granule()});

  proposal.kernel = [=](const Call& call) {
    const Batch& batch = epilogue.batch();
    epilogue.for_each_entry(call, [&](int64_t entry, const Sink& sink, const Box& box) {
      product->pack(matrix_of(call.inputs.back(), batch, entry, transposed), box.channels,
                    call.scratch);
      const Image left = matrix_of(call.inputs[0], batch, entry);
      for_each_chunk(box, {product->chunk_rows()},
                     [&](const Box& chunk) { product->multiply(left, chunk, sink, call.scratch); });
    });
  };
  return proposal;
}

Answer propose_attention(const Kernels& kernels, const Request& request) {
  if (element_count(request.graph.sizes(request.node().inputs[1])) == 0) {
    return Decline{"there are no keys"};
  }
  const auto attention = std::make_shared<const AttentionKernel>(kernels, request);
  Proposal proposal = attention->propose(request);
  proposal.kernel = [attention](const Call& call) { attention->run(call); };
  return proposal;
}

}  // namespace inlay::ops::cpu
