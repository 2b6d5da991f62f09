#include "ops/cpu/epilogue.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace inlay::ops::cpu {
namespace {

using Kind = Stage::Kind;

// For each vector of results: its store, and each stage.
constexpr double kStoreCycles = 2;
constexpr double kStageCycles = 1;

// A list of one number stands for all channels.
float of_channel(const std::vector<float>& values, size_t channel) {
  return values[channel % values.size()];
}

// `axis` of the output, as an axis of an operand that broadcasts to it.
int64_t align(int64_t axis, size_t output_rank, size_t operand_rank) {
  return std::max(axis - static_cast<int64_t>(output_rank - operand_rank), Axes::kNone);
}

}  // namespace

Epilogue::Options Epilogue::spatial(const Request& request) {
  const size_t rank = request.graph.sizes(request.node().output).size();
  return {.order = channels_last(rank), .axes = Axes::spatial(rank)};
}

Epilogue::Epilogue(const Request& request, Options options)
    : options_(std::move(options)), sizes_(request.graph.sizes(request.node().output)) {
  graph::ValueId running = options_.source;
  if (running == graph::kAbsent) running = request.chain[nodes_++]->output;
  while (nodes_ < request.chain.size() && take(request.graph, *request.chain[nodes_], running)) {
    running = request.chain[nodes_++]->output;
  }
  for (Stage& stage : stages_) expand(stage);
}

bool Epilogue::take(const graph::Graph& graph, const graph::Node& node, graph::ValueId running) {
  if (!graph::is_any_of<graph::Unary, graph::Clamp, graph::Binary>(node.op)) return false;
  if (const auto* clamp = std::get_if<graph::Clamp>(&node.op)) {
    stages_.push_back({.kind = Kind::clamp, .low = clamp->low, .high = clamp->high});
    return true;
  }
  if (const auto* unary = std::get_if<graph::Unary>(&node.op)) {
    take_unary(*unary);
    return true;
  }
  const auto& op = std::get<graph::Binary>(node.op);
  const bool swapped = node.inputs[0] != running;
  const graph::ValueId other = node.inputs[swapped ? 0 : 1];
  const Sizes sizes = graph.sizes(other);
  if (const graph::Constant* constant = graph.constant(other)) {
    const int64_t axis = align(options_.axes.channel, sizes_.size(), sizes.size());
    const bool per_channel = constant->count() == (axis == Axes::kNone ? 1 : sizes[axis]);
    if (per_channel && take_constant(op, swapped, constant->floats())) return true;
  }
  return take_tensor(op, swapped, other, sizes);
}

void Epilogue::take_unary(const graph::Unary& op) {
  switch (op.kind) {
    using enum graph::Unary::Kind;
    case relu:
      return stages_.push_back({.low = 0, .high = std::numeric_limits<float>::infinity()});
    case leaky_relu:
      return stages_.push_back({.kind = Kind::prelu, .slope = {op.alpha}});
    case hard_sigmoid:
      add_affine({op.alpha}, {op.beta});
      return stages_.push_back({.low = 0, .high = 1});
    case hard_swish:
      return stages_.push_back({.kind = Kind::hard_swish});
    case sigmoid:
      return stages_.push_back({.kind = Kind::sigmoid});
    case silu:
      return stages_.push_back({.kind = Kind::silu});
    case tanh:
      return stages_.push_back({.kind = Kind::tanh});
    case sqrt:
      return stages_.push_back({.kind = Kind::sqrt});
    case floor:
      return stages_.push_back({.kind = Kind::floor});
  }
}

bool Epilogue::take_constant(const graph::Binary& op, bool swapped, std::vector<float> values) {
  switch (op.kind) {
    using enum graph::Binary::Kind;
    case add:
      add_affine({1}, values);
      return true;
    case multiply:
      add_affine(values, {0});
      return true;
    case subtract:
      if (!swapped) std::ranges::transform(values, values.begin(), std::negate());
      add_affine({swapped ? -1.0F : 1.0F}, values);
      return true;
    case divide:
      return false;  // A reciprocal would round twice, which a `floor` after it would show.
    case prelu:
      if (!swapped) stages_.push_back({.kind = Kind::prelu, .slope = std::move(values)});
      return !swapped;
  }
  return false;
}

bool Epilogue::take_tensor(const graph::Binary& op, bool swapped, graph::ValueId id,
                           const Sizes& sizes) {
  if (operands_.size() == kMaxOperands || !options_.reads_tensors) return false;
  Stage stage = {.operand = static_cast<int>(operands_.size())};
  switch (op.kind) {
    using enum graph::Binary::Kind;
    case add:
      stage.kind = Kind::add;
      break;
    case multiply:
      stage.kind = Kind::multiply;
      break;
    case subtract:
      stage.kind = swapped ? Kind::subtract_from : Kind::subtract;
      break;
    case divide:
      stage.kind = swapped ? Kind::divide_into : Kind::divide;
      break;
    case prelu:
      return false;
  }

  const auto own = [&](int64_t axis) { return align(axis, sizes_.size(), sizes.size()); };
  const Axes& out = options_.axes;
  const Axes axes = {own(out.image), own(out.y), own(out.x), own(out.channel)};
  stage.spread = axes.whole(sizes).channels.size() < channels();

  Order order;
  for (const int64_t axis : options_.order) {
    if (own(axis) != Axes::kNone) order.push_back(own(axis));
  }
  stages_.push_back(stage);
  operands_.push_back({id, order, /*may_overwrite=*/sizes == sizes_});
  operand_axes_.push_back(axes);
  return true;
}

void Epilogue::add_affine(const std::vector<float>& slope, const std::vector<float>& offset) {
  // A multiply and the add after it make one stage.
  const auto all_are = [](const std::vector<float>& values, float value) {
    return values == std::vector<float>{value};
  };
  if (!stages_.empty() && stages_.back().kind == Kind::affine &&
      all_are(stages_.back().offset, 0) && all_are(slope, 1)) {
    stages_.back().offset = offset;
  } else {
    stages_.push_back({.kind = Kind::affine, .slope = slope, .offset = offset});
  }
}

// Writes a stage's parameters out as the kernels read them: any tile finds a number for each lane.
void Epilogue::expand(Stage& stage) const {
  stage.step = std::max(stage.slope.size(), stage.offset.size()) > 1 ? 1 : 0;
  const int64_t length = stage.step * channels() * options_.pixels_abreast + kMaxTileWidth;
  for (std::vector<float>* values : {&stage.slope, &stage.offset}) {
    if (values->empty()) continue;
    std::vector<float> expanded(length);
    for (int64_t i = 0; i < length; ++i) expanded[i] = of_channel(*values, i);
    *values = std::move(expanded);
  }
}

Proposal Epilogue::propose(const Kernels& kernels, Operand input) const {
  const Box whole = options_.axes.whole(sizes_);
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
    proposal.table_bytes += std::ssize(stage.slope) * size_of(DType::f32);
    proposal.table_bytes += std::ssize(stage.offset) * size_of(DType::f32);
  }
  return proposal;
}

Sink Epilogue::sink(const Call& call) const {
  Sink sink = {Image::of(call.output, options_.axes), options_.axes.height(sizes_), stages_};
  for (size_t i = 0; i < operands_.size(); ++i) {
    sink.operands[i] = Image::of(call.inputs[1 + i], operand_axes_[i]);
  }
  return sink;
}

}  // namespace inlay::ops::cpu
