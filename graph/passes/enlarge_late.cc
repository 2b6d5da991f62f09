// A resize mixes pixels with weights that add up to 1, and treats each channel alike. A pointwise
// convolution mixes channels, and treats each pixel alike. So the two commute, bias and all.

#include <optional>
#include <string>
#include <utility>

#include "graph/geometry.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewriter.h"

namespace inlay::graph {
namespace {

bool is_pointwise(const Graph& graph, const Node& node) {
  const auto [y, x] = geometry_of(graph, node);
  const auto is_plain = [](const Axis& axis) { return axis == Axis{axis.input, axis.input}; };
  return is_plain(y) && is_plain(x);
}

// Whether the node adds pixels, and leaves the images and the channels as they are.
bool enlarges_pictures(const Graph& graph, const Node* node) {
  const auto* resize = op_if<Resize>(node);
  if (resize == nullptr || !resize->has_two_taps()) return false;
  const Sizes from = graph.sizes(node->inputs[0]);
  const Sizes to = graph.sizes(node->output);
  const Constant* scales = graph.constant(node->input(1));
  if (scales != nullptr && (scales->at<float>(0) != 1 || scales->at<float>(1) != 1)) return false;
  return resize->coordinates != Resize::Coordinates::pixel_centres && from[0] == to[0] &&
         from[1] == to[1] && element_count(from) < element_count(to);
}

std::optional<ValueId> convolve_first(Rewriter& rewriter, const Node& node) {
  Graph& graph = rewriter.graph();
  const auto* op = op_if<Conv>(&node);
  if (op == nullptr || op->window.layout != Layout::nchw) return std::nullopt;
  const ValueId large = node.inputs[kInput];
  const Sizes sizes = graph.sizes(node.output);
  if (!enlarges_pictures(graph, graph.producer(large)) || rewriter.is_shared(large) ||
      graph.value(large).type.dtype != DType::f32 || !is_pointwise(graph, node) ||
      sizes[1] > graph.sizes(large)[1]) {
    return std::nullopt;
  }
  Node resize = *graph.producer(large);
  const std::string output_name = graph.value(node.output).name;
  Node conv = node;
  conv.inputs[kInput] = resize.inputs[0];
  resize.inputs[0] = graph.add_node(std::move(conv));
  if (resize.input(2) != kAbsent) {
    resize.inputs[2] =
        graph.add_constant(resize.name + "/sizes", Constant::of({std::ssize(sizes)}, sizes));
  }
  return graph.add_node(std::move(resize), output_name);
}

}  // namespace

Graph enlarge_late(Graph graph) { return Rewriter::apply(std::move(graph), convolve_first); }

}  // namespace inlay::graph
