#include "ops/stages.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include "graph/encoding.h"
#include "ops/quantization.h"

namespace inlay::ops {
namespace {

using graph::ValueId;
using Kind = Stage::Kind;
using Floats = std::vector<float>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Stage bounded(Kind kind, const Bounds& bounds, Floats slope = {}) {
  return {.kind = kind,
          .low = static_cast<float>(bounds.low - bounds.zero_point),
          .high = static_cast<float>(bounds.high - bounds.zero_point),
          .slope = std::move(slope)};
}

// Each `take` either adds all of a node's stages, or returns false having added none.
class Builder {
 public:
  Builder(const graph::Graph& graph, StageLimits limits) : graph_(graph), limits_(limits) {}

  // What the kernel leaves undone of its own node: a Normalize's scale and bias, or the rounding of
  // a quantised node.
  void take_head(const graph::Node& node) {
    if (graph::is_any_of<graph::Normalize>(node.op)) {
      if (node.input(1) != graph::kAbsent) add_factor(node.input(1), node);
      if (node.input(2) != graph::kAbsent) add_term(node.input(2), node);
    }
    if (!type(node.inputs[0]).quantization) return;
    const auto* pool = std::get_if<graph::Pool>(&node.op);
    const auto* reduce = std::get_if<graph::Reduce>(&node.op);
    const auto* resize = std::get_if<graph::Resize>(&node.op);
    if (graph::is_any_of<graph::Conv, graph::Deconv, graph::MatMul>(node.op)) {
      if (const std::optional<OutputStage> stage = output_stage(graph_, node)) add(*stage);
    } else if (pool != nullptr && pool->kind == graph::Pool::Kind::average) {
      add(Rescale{1, rescale_of(graph_, node).bounds});
    } else if (reduce != nullptr && reduce->kind != graph::Reduce::Kind::max) {
      const int64_t count =
          element_count(graph_.sizes(node.inputs[0])) / element_count(graph_.sizes(node.output));
      add(rescale_of(graph_, node, reduce->kind == graph::Reduce::Kind::mean ? count : 1));
    } else if (resize != nullptr && resize->mode == graph::Resize::Mode::linear) {
      add(rescale_of(graph_, node));
    }
  }

  // Takes nodes from `chain[done]` on.
  Stages take_rest(std::span<const graph::Node* const> chain, size_t done, ValueId running) && {
    for (; done < chain.size(); running = chain[done++]->output) {
      const graph::Node& node = *chain[done];
      const auto take_op = [&](const auto& op) { return this->take(op, node, running); };
      if (!std::visit(take_op, node.op)) break;
    }
    stages_.nodes = done;
    stages_.result = element_of(type(running));
    return std::move(stages_);
  }

 private:
  const TensorType& type(ValueId id) const { return graph_.value(id).type; }

  bool take(const auto& /*op*/, const graph::Node& /*node*/, ValueId /*running*/) { return false; }

  bool take(const graph::Clamp& op, const graph::Node& node, ValueId running) {
    if (type(running).quantization) return take_table(node);
    return add({.kind = Kind::clamp, .low = op.low, .high = op.high});
  }

  bool take(const graph::Unary& op, const graph::Node& node, ValueId running) {
    if (type(running).quantization) return take_table(node);
    switch (op.kind) {
      using enum graph::Unary::Kind;
      case relu:
        return add({.kind = Kind::clamp, .low = 0, .high = kInfinity});
      case leaky_relu:
        return add({.kind = Kind::prelu, .slope = {op.alpha}});
      case hard_sigmoid:
        return add_affine({op.alpha}, {op.beta}) && add({.kind = Kind::clamp, .low = 0, .high = 1});
      case hard_swish:
        return add({Kind::hard_swish});
      case sigmoid:
        return add({Kind::sigmoid});
      case silu:
        return add({Kind::silu});
      case tanh:
        return add({Kind::tanh});
      case sqrt:
        return add({Kind::sqrt});
      case floor:
        return add({Kind::floor});
      case gelu:
        return add({Kind::gelu});
      case gelu_tanh:
        return add({Kind::gelu_tanh});
      case erf:
        return add({Kind::erf});
      case exp:
        return add({Kind::exp});
      case log:
        return add({Kind::log});
      case softplus:
        return add({Kind::softplus});
      case abs:
        return add({Kind::abs});
      case elu:
        return add({.kind = Kind::elu, .slope = {op.alpha}});
      default:
        return false;
    }
  }

  bool take(const graph::Cast& op, const graph::Node& /*node*/, ValueId running) {
    if (type(running).dtype == DType::i32) return op.to == DType::f32 && add({Kind::sums_to_float});
    if (!is_stage_type(type(running)) || type(running).quantization) return false;
    return op.to == DType::f16 ? add({Kind::round_to_f16}) : op.to == DType::f32;
  }

  bool take(const graph::Quantize& /*op*/, const graph::Node& node, ValueId running) {
    if (!is_stage_type(type(running)) || !is_stage_type(type(node.output))) return false;
    if (type(running).quantization) return take_table(node);
    if (type(running).dtype == DType::f16) add({Kind::round_to_f16});
    const Rescale rescale = rescale_of(graph_, node);
    return add(bounded(Kind::quantize, rescale.bounds, {rescale.scale}));
  }

  bool take(const graph::Dequantize& op, const graph::Node& node, ValueId running) {
    const auto& [scales, zero_points, axis] = *type(running).quantization;
    if (!graph::is_float(op.to)) return false;
    if (type(running).dtype == DType::i32) {
      const bool centred = std::ranges::count(zero_points, 0) == std::ssize(zero_points);
      if (!centred || (scales.size() > 1 && !is_channel_axis(axis, node))) return false;
      add({Kind::sums_to_float});
    } else if (scales.size() > 1) {
      return false;
    }
    return add_affine(scales, {0});
  }

  bool take(const graph::Requantize& op, const graph::Node& node, ValueId /*running*/) {
    const OutputStage stage = *output_stage(graph_, node);
    const size_t longest =
        std::max({stage.bias.size(), stage.multipliers.size(), stage.scales.size()});
    return (longest == 1 || is_channel_axis(op.axis, node)) && add(stage);
  }

  bool take(const graph::Binary& op, const graph::Node& node, ValueId running) {
    const bool swapped = node.inputs[0] != running;
    const ValueId other = node.inputs[swapped ? 0 : 1];
    if (!is_stage_type(type(running)) || !is_stage_type(type(other))) return false;
    if (type(running).quantization) return take_quantized(op, node, other, swapped);
    if (!graph::is_float(type(running).dtype)) return false;

    std::optional<Floats> values = per_channel(other, node);
    switch (op.kind) {
      using enum graph::Binary::Kind;
      case add:
        return add_term(other, node);
      case multiply:
        return add_factor(other, node);
      case subtract:
        if (!values) return add_reading(other, {swapped ? Kind::subtract_from : Kind::subtract});
        if (!swapped) std::ranges::transform(*values, values->begin(), std::negate());
        return add_affine({swapped ? -1.0F : 1.0F}, *values);
      case divide:  // A constant's reciprocal would round twice, which a `floor` after it shows.
        return add_reading(other, {swapped ? Kind::divide_into : Kind::divide});
      case prelu:
        return values && !swapped && this->add({.kind = Kind::prelu, .slope = *values});
      case power:
        return !swapped && values == Floats{2} && this->add({Kind::square});
      case minimum:
        return add_reading(other, {Kind::minimum});
      case maximum:
        return add_reading(other, {Kind::maximum});
      default:
        return false;
    }
  }

  bool take_quantized(const graph::Binary& op, const graph::Node& node, ValueId other,
                      bool swapped) {
    if (op.kind == graph::Binary::Kind::multiply) {
      return add_reading(other, {Kind::multiply}) && add(rescale_of(graph_, node));
    }
    if (op.kind == graph::Binary::Kind::prelu) {
      const std::optional<Floats> slopes = per_channel(other, node);
      return slopes && !swapped && add({.kind = Kind::prelu, .slope = *slopes}) &&
             add(rescale_of(graph_, node));
    }
    WeightedSum sum = weighted_sum_of(graph_, node);
    if (swapped) std::swap(sum.first, sum.second);
    return add_reading(
               other, {.kind = Kind::weighted_add, .slope = {sum.first}, .offset = {sum.second}}) &&
           add(sum.rescale);
  }

  // A table that only clamps, as a ReLU's does, joins the bounds of the stage before it.
  bool take_table(const graph::Node& node) {
    const Bounds from = Bounds::of(*graph::encoding_of(type(node.inputs[0])));
    const int32_t zero_point = element_of(type(node.output)).zero_point;
    Stage lookup = bounded(Kind::lookup, from);
    for (const int32_t stored : table_of(graph_, node)) {
      lookup.table.push_back(static_cast<float>(stored - zero_point));
    }
    const auto [low, high] = std::ranges::minmax(lookup.table);
    float input = lookup.low;
    for (const float result : lookup.table) {
      if (result != std::clamp(input++, low, high)) return add(std::move(lookup));
    }
    if (stages_.list.empty() || stages_.list.back().kind != Kind::rescale) {
      return add({.kind = Kind::clamp, .low = low, .high = high});
    }
    Stage& rescale = stages_.list.back();
    rescale.low = std::clamp(rescale.low, low, high);
    rescale.high = std::clamp(rescale.high, low, high);
    return true;
  }

  bool is_channel_axis(int64_t axis, const graph::Node& node) const {
    return graph::resolve_axis(axis, type(node.output).shape.size()) == limits_.channel_axis;
  }

  // The real numbers of a constant that varies along the channels at most.
  std::optional<Floats> per_channel(ValueId id, const graph::Node& node) const {
    const graph::Constant* constant = graph_.constant(id);
    if (constant == nullptr) return std::nullopt;
    const int64_t axis = operand_axis(limits_.channel_axis, type(node.output).shape.size(),
                                      constant->sizes().size());
    if (constant->count() != (axis < 0 ? 1 : constant->sizes()[axis])) return std::nullopt;
    const std::optional<Encoding> encoding = graph::encoding_of(type(id));
    Floats values = floats_of(*constant);
    for (float& value : values) {
      if (encoding) value = (value - static_cast<float>(encoding->zero_point)) * encoding->scale;
    }
    return values;
  }

  bool add(Stage stage) {
    stages_.list.push_back(std::move(stage));
    return true;
  }

  bool add(const Rescale& rescale) {
    return add(bounded(Kind::rescale, rescale.bounds, {rescale.scale}));
  }

  bool add(const OutputStage& output) {
    using enum graph::Requantize::Kind;
    if (!output.bias.empty()) add({.kind = Kind::add_to_sums, .multiplier = output.bias});
    if (output.kind == floating) {
      return add({Kind::sums_to_float}) &&
             add(bounded(Kind::rescale, output.bounds, output.scales));
    }
    Stage stage = bounded(output.kind == integer ? Kind::integer_scale : Kind::fixed_point_scale,
                          output.bounds);
    for (const Multiplier& multiplier : output.multipliers) {
      stage.multiplier.push_back(multiplier.mantissa);
      stage.exponent.push_back(multiplier.exponent);
    }
    stage.addend = output.offset;
    stage.zero_point = output.bounds.zero_point;
    return add(std::move(stage));
  }

  bool add_term(ValueId term, const graph::Node& node) {
    const std::optional<Floats> values = per_channel(term, node);
    return values ? add_affine({1}, *values) : add_reading(term, {Kind::add});
  }

  bool add_factor(ValueId factor, const graph::Node& node) {
    const std::optional<Floats> values = per_channel(factor, node);
    return values ? add_affine(*values, {0}) : add_reading(factor, {Kind::multiply});
  }

  // A multiply and the add after it make one stage.
  bool add_affine(const Floats& slope, const Floats& offset) {
    std::vector<Stage>& list = stages_.list;
    if (list.empty() || list.back().kind != Kind::affine || list.back().offset != Floats{0} ||
        slope != Floats{1}) {
      return add({.kind = Kind::affine, .slope = slope, .offset = offset});
    }
    list.back().offset = offset;
    return true;
  }

  bool add_reading(ValueId operand, Stage stage) {
    if (stages_.operands.size() == limits_.operands) return false;
    stage.operand = static_cast<int>(stages_.operands.size());
    stage.element = element_of(type(operand));
    stages_.operands.push_back(operand);
    return add(std::move(stage));
  }

  const graph::Graph& graph_;
  StageLimits limits_;
  Stages stages_;
};

}  // namespace

Stages stages_after(const graph::Graph& graph, std::span<const graph::Node* const> chain,
                    StageLimits limits) {
  Builder builder(graph, limits);
  builder.take_head(*chain.front());
  return std::move(builder).take_rest(chain, 1, chain.front()->output);
}

Stages stages_from(ValueId source, const graph::Graph& graph,
                   std::span<const graph::Node* const> chain, StageLimits limits) {
  return Builder(graph, limits).take_rest(chain, 0, source);
}

int64_t operand_axis(int64_t axis, size_t result_rank, size_t operand_rank) {
  return std::max<int64_t>(axis - static_cast<int64_t>(result_rank - operand_rank), -1);
}

}  // namespace inlay::ops
