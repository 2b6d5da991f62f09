// The method that takes tiles of a picture through several layers, and keeps the results between
// them in local memory. With a single layer it is a direct convolution.

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "ops/opencl/gemm.h"
#include "ops/opencl/matrix.h"
#include "ops/opencl/methods.h"
#include "ops/opencl/patches.h"
#include "ops/rules.h"

namespace inlay::ops::opencl {
namespace {

// A layer's depth and its window are spelled out in its code, which has to stay in the cache.
constexpr int64_t kMostDepth = 1280;
constexpr int64_t kMostWindowTaps = 49;

// Each is an argument of the kernel.
constexpr size_t kMostLayerOperands = 2;

// One layer of a block, with the nodes that follow it.
struct Member {
  Request request;
  Stages stages;
  graph::Geometry window;
  std::optional<Product> product;  // Otherwise it is depthwise, or a max pool.

  bool is_pool() const { return graph::is_any_of<graph::Pool>(request.node().op); }
  Sizes sizes() const { return request.graph.sizes(request.node().output); }
};

// Fills in the member's window and product, or says why it cannot be in a block.
std::optional<std::string> examine(const Target& target, bool is_last, Member& member) {
  const Request& request = member.request;
  const graph::Node& node = request.node();
  if (!graph::is_any_of<graph::Conv, graph::Deconv, graph::Pool>(node.op)) return "has no window";
  if (const auto declined = decline_any(request)) return "cannot run: " + declined->reason;
  if (size_of(target.factor_type(request.graph.value(node.inputs[0]).type.dtype)) != 2) {
    return "is computed in neither f16 nor bf16";
  }
  member.stages = stages_after(request.graph, request.chain, {1, kMostLayerOperands});
  if (member.stages.nodes < request.chain.size()) return "has followers that cannot be fused";
  member.window = graph::geometry_of(request.graph, node);

  if (member.is_pool()) {
    if (std::get<graph::Pool>(node.op).kind != graph::Pool::Kind::max) return "is no max pool";
  } else if (graph::is_any_of<graph::Deconv>(node.op)) {
    if (!is_last) return "is a deconvolution before the end";
    member.product = only_product_of_phases(request);
    if (!member.product) return "has phases with different windows";
  } else if (Product product = whole_product(request); !product.filter.is_depthwise()) {
    member.product = std::move(product);
  }

  if (!member.product) {
    if (member.window.y.kernel * member.window.x.kernel <= kMostWindowTaps) return std::nullopt;
    return fmt::format("has more than {} taps", kMostWindowTaps);
  }
  member.window = member.product->window;
  const Filter& filter = member.product->filter;
  if (filter.groups > 1) return "has groups";
  const int64_t depth = std::ssize(filter.taps) * round_up(filter.depth, kChunkDepth);
  if (depth > 0 && depth <= kMostDepth) return std::nullopt;
  return fmt::format("has a depth of {}, and the limit is {}", depth, kMostDepth);
}

std::vector<Member> members_of(const Request& request) {
  std::vector<Member> members;
  for (std::span rest = request.chain; !rest.empty();) {
    const auto next = std::find_if_not(rest.begin() + 1, rest.end(), [](const graph::Node* node) {
      return graph::is_elementwise(node->op);
    });
    members.push_back({request});
    members.back().request.chain = {rest.begin(), next};
    rest = {next, rest.end()};
  }
  return members;
}

BlockShape shape_of(const Target& target, const Request& request,
                    const std::vector<Member>& members) {
  const graph::ValueId input = request.node().inputs[0];
  const Sizes sizes = request.graph.sizes(input);
  BlockShape shape = {
      .images = sizes[0],
      .channels = sizes[1],
      .unit = usual_unit(target, DType::f16),
      .memory_bytes = 2 * (element_count(sizes) + element_count(members.back().sizes()))};
  if (members.front().product && members.front().window.x.kernel > 1) {
    const auto depth = static_cast<int64_t>(std::bit_ceil<uint64_t>(shape.channels));
    shape.fold = std::max<int64_t>(kChunkDepth / depth, 1);
  }
  shape.gathers = request.orders[input].back() != 1 || shape.channels % 2 != 0 || shape.fold > 1;
  for (const Member& member : members) {
    shape.layers.push_back(
        {member.window,
         member.product ? std::ssize(member.product->filter.columns) : member.sizes()[1],
         member.product.has_value()});
  }
  return shape;
}

// Writes a block's parts.
class Parts {
 public:
  Parts(const Target& target, const std::vector<Member>& members, const BlockShape& shape,
        const BlockTiling& tiling, Proposal& proposal)
      : target_(target), members_(members), shape_(shape), tiling_(tiling), proposal_(proposal) {}

  Part input() const {
    const Request& request = members_.front().request;
    const graph::ValueId value = request.node().inputs[0];
    const Space space = Space::of_image(request.graph.sizes(value));
    Builder builder(target_, proposal_, "block_input", space, 1);
    builder.source(request, request.orders[value], space.axes);
    add_patch(builder, 0);
    builder.define("DEPTH_RUN", std::gcd(shape_.channels, kChunkDepth));
    builder.define("FOLD", shape_.fold);
    builder.define("FOLD_STEP", members_.front().window.x.dilation);
    return std::move(builder).part();
  }

  Part layer(size_t index) const {
    const Member& member = members_[index];
    const Space space = Space::of_image(member.sizes());
    Builder builder(target_, proposal_, member.product ? "block_product" : "block_window", space,
                    space.lanes());
    add_patch(builder, index + 1);
    const Patch& from = tiling_.patches[index];
    builder.define("FROM", from.start);
    builder.define("FROM_WIDTH", from.x.size);
    builder.define("FROM_CHUNKS", from.chunks);
    builder.define("FROM_PITCH", from.pitch);
    if (member.product) {
      add_product(builder, index);
    } else {
      add_window(builder, index);
    }
    builder.flag("LAST", &member == &members_.back());
    builder.stages(member.request, member.stages, 1);
    if (&member == &members_.back()) builder.output(member.stages.result.zero_point);
    return std::move(builder).part();
  }

 private:
  DType factors() const {
    const Request& request = members_.front().request;
    return target_.factor_type(request.graph.value(request.node().inputs[0]).type.dtype);
  }

  void add_patch(Builder& builder, size_t index) const {
    const Patch& patch = tiling_.patches[index];
    builder.define("TILES_DOWN", tiling_.tiles_down);
    builder.define("TILES_ACROSS", tiling_.tiles_across);
    builder.define("HEIGHT", patch.y.size);
    builder.define("WIDTH", patch.x.size);
    for (const auto& [suffix, extent] : {std::pair("X", patch.x), std::pair("Y", patch.y)}) {
      builder.number(std::string("PATCH_STEP_") + suffix, extent.step);
      builder.number(std::string("PATCH_BEGIN_") + suffix, extent.begin);
    }
    builder.define("CHANNEL_CHUNKS", patch.chunks);
    builder.define("TO", patch.start);
    builder.define("TO_PITCH", patch.pitch);
    const bool pooled = index < members_.size() && members_[index].is_pool();
    builder.define("PADDING", pooled ? "-INFINITY" : "0.0f");
    add_fragments(builder, shape_.unit, factors(), factors());
  }

  void add_product(Builder& builder, size_t index) const {
    const Product& product = *members_[index].product;
    const Patch& patch = tiling_.patches[index + 1];
    const int64_t fold = index == 0 ? shape_.fold : 1;
    graph::Geometry folded = product.window;
    folded.x.kernel = shape_.taps_across(index);
    folded.x.dilation *= fold;
    builder.window(folded);
    builder.define("LAST_TAP_DEPTH",
                   ((product.window.x.kernel - 1) % fold + 1) * kChunkDepth / fold);
    add_scatter(builder, product);

    const int64_t jobs_across = ceil_div(shape_.layers[index].columns, kFragment * patch.across);
    builder.define("DOWN", patch.down);
    builder.define("ACROSS", patch.across);
    builder.define("JOBS_ACROSS", jobs_across);
    builder.define("BITES", patch.bites);
    builder.define("RING", patch.ring);
    add_fragment_matrix(
        builder, product.filter,
        {.factors = factors(),
         .unit = shape_.unit,
         .fragments = jobs_across * patch.across,
         .bites = patch.bites,
         .tap_depth = fold > 1 ? kChunkDepth / fold : tiling_.patches[index].chunks * kChunkDepth,
         .taps_across = product.window.x.kernel,
         .places_across = folded.x.kernel * fold});
  }

  void add_window(Builder& builder, size_t index) const {
    const Member& member = members_[index];
    builder.window(member.window);
    builder.define("STRIP", tiling_.patches[index + 1].strip);
    builder.flag("DEPTHWISE", !member.is_pool());
    if (member.is_pool()) return;
    add_depthwise_weights(builder, Filter::of(member.request.graph, member.request.node()));
  }

  const Target& target_;
  const std::vector<Member>& members_;
  const BlockShape& shape_;
  const BlockTiling& tiling_;
  Proposal& proposal_;
};

}  // namespace

Answer propose_block(const Target& target, const Request& request) {
  if (request.in_bands) return Decline{"it cannot run in bands"};
  if (target.any_shape) return Decline{"its kernel would serve only this shape"};
  std::vector<Member> members = members_of(request);
  const DType dtype = request.graph.value(request.node().inputs[0]).type.dtype;
  for (Member& member : members) {
    const graph::Node& node = member.request.node();
    if (const auto problem = examine(target, &member == &members.back(), member)) {
      return Decline{
          fmt::format("{} {}", members.size() > 1 ? "'" + node.name + "'" : "it", *problem)};
    }
    if (request.graph.value(node.inputs[0]).type.dtype != dtype)
      return Decline{"its layers' types differ"};
    if (&member != &members.front() &&
        node.inputs[0] != (&member - 1)->request.chain.back()->output) {
      return Decline{"its layers do not follow each other"};
    }
  }
  const BlockShape shape = shape_of(target, request, members);
  std::optional<BlockTiling> tiling = choose_tiling(target, shape);
  if (!tiling) return Decline{"the device's work-groups are too small for its patches"};

  const Member& last = members.back();
  Proposal proposal = {
      .reason = fmt::format(
          "{}; {}",
          members.size() > 1
              ? fmt::format("each tile goes through {} layers in local memory", members.size())
              : "windows are read from a patch in local memory",
          tiling->verdict.decision.variant),
      .nodes = request.chain.size(),
      .output_order = result_order(last.request, last.stages, channels_last(last.sizes().size()))};
  const Parts parts(target, members, shape, *tiling, proposal);
  Launch launch = {.parts = {parts.input()},
                   .grid = tiling->grid,
                   .decision = std::move(tiling->verdict.decision),
                   .specialized = true};
  for (size_t i = 0; i < members.size(); ++i) launch.parts.push_back(parts.layer(i));
  add_launch(target, std::move(launch), tiling->verdict.cycles, proposal);

  // Tiles overlap in what they read.
  for (Operand& input : proposal.inputs) input.may_overwrite = false;
  return proposal;
}

}  // namespace inlay::ops::opencl
