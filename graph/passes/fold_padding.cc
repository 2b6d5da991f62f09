#include <utility>

// Only Conv takes a Pad in. A pool treats its own padding differently from zeros, and a Deconv's
// pads crop.

#include <optional>
#include <span>
#include <vector>

#include "graph/encoding.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

// For a Pad of a type that a Conv takes.
bool fills_with_zeros(const Graph& graph, const Node& pad) {
  if (pad.input(2) == kAbsent) return true;
  const Constant* value = graph.constant(pad.input(2));
  if (value == nullptr) return false;
  if (is_float(value->dtype())) return value->floats()[0] == 0;
  const int32_t zero_point = zero_point_of(graph.value(pad.output).type);
  return value->at<uint8_t>(0) == static_cast<uint8_t>(zero_point);
}

// The amounts of a Pad node, if they are constant and it fills with zeros.
std::optional<Sizes> zero_pads(const Graph& graph, const Node* node) {
  const auto* pad = op_if<Pad>(node);
  if (pad == nullptr || pad->mode != Pad::Mode::constant) return std::nullopt;
  const Constant* pads = graph.constant(node->input(1));
  if (pads == nullptr || !fills_with_zeros(graph, *node)) return std::nullopt;
  return pads->integers();
}

// Adds one side of a Pad to that side of a window. False if the window cannot stand in for it.
bool absorb(std::span<const int64_t> side, size_t first_spatial_axis, Sizes& window_pads) {
  window_pads.resize(side.size() - 2);
  for (size_t axis = 0; axis < side.size(); ++axis) {
    const bool spatial =
        axis >= first_spatial_axis && axis < first_spatial_axis + window_pads.size();
    if (side[axis] < 0 || (side[axis] > 0 && !spatial)) return false;
    if (spatial) window_pads[axis - first_spatial_axis] += side[axis];
  }
  return true;
}

std::optional<ValueId> fold(Rewriter& rewriter, const Node& node) {
  const auto* original = op_if<Conv>(&node);
  if (original == nullptr || original->window.padding != Window::Padding::given)
    return std::nullopt;
  const Node* before = rewriter.graph().producer(node.inputs[kInput]);
  const std::optional<Sizes> pads = zero_pads(rewriter.graph(), before);
  if (!pads) return std::nullopt;

  Conv conv = *original;
  Window& window = conv.window;
  const size_t rank = pads->size() / 2;
  if (!absorb(std::span(*pads).first(rank), window.first_spatial_axis(), window.pads_begin) ||
      !absorb(std::span(*pads).last(rank), window.first_spatial_axis(), window.pads_end)) {
    return std::nullopt;
  }
  std::vector<ValueId> inputs = node.inputs;
  inputs[kInput] = before->inputs[0];
  return rewriter.add_in_place_of(node, conv, inputs);
}

}  // namespace

Graph fold_padding(Graph graph) { return Rewriter::apply(std::move(graph), fold); }

}  // namespace inlay::graph
