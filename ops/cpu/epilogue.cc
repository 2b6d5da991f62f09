#include "ops/cpu/epilogue.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ops/stages.h"

namespace inlay::ops::cpu {
namespace {

// For each vector of results: its store, and each stage.
constexpr double kStoreCycles = 2;
constexpr double kStageCycles = 1;

template <class T>
void repeat_to(int64_t length, std::vector<T>& list) {
  const size_t period = list.size();
  if (period == 0) return;
  list.resize(length);
  for (size_t i = period; i < list.size(); ++i) list[i] = list[i - period];
}

}  // namespace

LaneStage for_lanes(const Stage& stage, int64_t channels) {
  LaneStage lanes = {stage};
  const size_t longest =
      std::max({stage.slope.size(), stage.offset.size(), stage.multiplier.size()});
  lanes.step = longest > 1 ? 1 : 0;
  const int64_t length = lanes.step * channels + kMaxTileWidth;
  repeat_to(length, lanes.slope);
  repeat_to(length, lanes.offset);
  repeat_to(length, lanes.multiplier);
  repeat_to(length, lanes.exponent);
  return lanes;
}

Epilogue::Options Epilogue::Options::of(const Sizes& sizes, const Order& order, int64_t channel) {
  const std::optional<Axes> picture = Axes::of_picture(sizes, order);
  if (picture && (channel == Axes::kNone || channel == picture->channel)) return {order, *picture};
  Order axes = significant_axes(sizes, order);
  if (channel != Axes::kNone) axes = with_innermost(axes, channel);
  return {order, Axes::innermost(axes), Batch::beyond_image(sizes, axes)};
}

Epilogue::Options Epilogue::spatial(const Request& request) {
  const size_t rank = request.graph.sizes(request.node().output).size();
  return {.order = channels_last(rank), .axes = Axes::spatial(rank)};
}

Epilogue::Epilogue(const Request& request, Options options)
    : options_(std::move(options)), sizes_(request.graph.sizes(request.node().output)) {
  const StageLimits limits = {options_.axes.channel, options_.reads_tensors ? kMaxOperands : 0U};
  const Stages stages = options_.source == graph::kAbsent
                            ? stages_after(request.graph, request.chain, limits)
                            : stages_from(options_.source, request.graph, request.chain, limits);
  nodes_ = stages.nodes;
  element_ = stages.result;
  for (const graph::ValueId id : stages.operands) add_operand(id, request.graph.sizes(id));
  for (const Stage& stage : stages.list) {
    stages_.push_back(for_lanes(stage, channels() * options_.pixels_abreast));
    stages_.back().spread = stage.operand >= 0 && spread_[stage.operand];
  }
}

void Epilogue::add_operand(graph::ValueId id, const Sizes& sizes) {
  const auto own = [&](int64_t axis) { return operand_axis(axis, sizes_.size(), sizes.size()); };
  Order order;
  for (const int64_t axis : options_.order) {
    if (own(axis) != Axes::kNone) order.push_back(own(axis));
  }
  operands_.push_back({id, order, /*may_overwrite=*/sizes == sizes_});

  const Axes& out = options_.axes;
  operand_axes_.push_back({own(out.image), own(out.y), own(out.x), own(out.channel)});
  spread_.push_back(operand_axes_.back().whole(sizes).channels.size() < channels());
}

Proposal Epilogue::propose(const Kernels& kernels, Operand input) const {
  const Box whole = batch().whole(axes().whole(sizes_));
  const int64_t vectors = whole.pixels() *
                          ceil_div(channels() * options_.pixels_abreast, kernels.lanes) /
                          options_.pixels_abreast;
  Proposal proposal = {
      .cycles = static_cast<double>(vectors) *
                (kStoreCycles + kStageCycles * static_cast<double>(stages_.size())),
      .nodes = nodes_,
      .inputs = {std::move(input)},
      .output_order = options_.order,
      .tiling = {whole},
  };
  proposal.inputs.insert(proposal.inputs.end(), operands_.begin(), operands_.end());
  for (const Stage& stage : stages_) {
    proposal.table_bytes +=
        kWordBytes * (std::ssize(stage.slope) + std::ssize(stage.offset) + std::ssize(stage.table) +
                      std::ssize(stage.multiplier) + std::ssize(stage.exponent));
  }
  return proposal;
}

Sink Epilogue::sink(const Call& call, int64_t entry) const {
  Sink sink = {batch().image(call.output, axes(), entry), axes().height(sizes_), element_, stages_};
  for (size_t i = 0; i < operands_.size(); ++i) {
    sink.operands[i] = batch().image(call.inputs[1 + i], operand_axes_[i], entry);
  }
  return sink;
}

}  // namespace inlay::ops::cpu
