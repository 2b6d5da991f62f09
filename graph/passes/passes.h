// Graph-to-graph transformations. Each keeps the inputs, the outputs and (to rounding) the results,
// takes time in step with the graph's size, and drops whatever no output needs.
//
// A node that absorbs others keeps its own name, so that users can still find it in a plan.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace inlay::graph {

// Computes a node whose operands are all constants. The caller supplies it: this layer has no
// kernels.
using Evaluator = std::function<Constant(const Graph&, const Node&)>;

// The part of the graph that these outputs need, with them in place of its own.
Graph with_outputs(Graph graph, const std::vector<Output>& outputs);

// Replaces each node that depends only on constants and known shapes by its result, unless that
// would be vastly larger than its operands.
Graph fold_constants(const Graph& graph, const Evaluator& evaluate);

// Has the float nodes that stand between Dequantize and Quantize nodes compute on the quantised
// tensors instead, where quantized_forms.h finds no obstacle. A result may move by one step. It
// must come before fold_constants, which turns dequantised weights into floats.
Graph make_integer(const Graph& graph, const Evaluator& evaluate);

// Gives the inputs concrete sizes, checks every node against them and folds constants. Afterwards
// every shape is known. Throws if sizes are missing, contradict the model, or depend on the values
// of a tensor. An input needs no entry if other inputs settle its named dimensions, or if only its
// first dimension is open: that batch is then 1.
Graph specialize(const Graph& graph, const std::map<std::string, Sizes>& shapes,
                 const Evaluator& evaluate);

// Leaves only channels-first windows, by wrapping the others in transposes and cancelling those
// that meet, also across elementwise nodes, Concat, Pad, Slice, Resize, Reduce and Softmax. Kernels
// then know one order of axes. It costs nothing at run time: the planner makes a transpose a view.
Graph lower_layouts(Graph graph);

// Turns what an exporter spelled out into one node: an activation such as GELU, or
// x * clamp(x + 3, 0, 6) / 6; a layer, RMS or group normalisation; and attention, which then gives
// zeros rather than NaNs for a query that is wholly masked. Drops nodes that change nothing.
Graph recognize_idioms(Graph graph);

// Turns an average Pool whose window is its whole input into a Reduce. Shapes must be known.
Graph recognize_global_pools(Graph graph);

// Turns x + x * gate, as in a squeeze-and-excite block with a shortcut, into x * (gate + 1) where
// the gate is smaller than x. That saves a sweep over x.
Graph factor_shortcuts(Graph graph);

// Turns each batch norm with constant statistics into a multiply and an add. Then folds constant
// per-channel multiplies, divides, adds and subtracts into the scale and bias of the Conv, Deconv
// or MatMul before them. Weights are neither read nor copied. Quantised layers stay as they are.
Graph fold_scales(Graph graph);

// The same, for just the nodes that follow a Conv or Deconv.
Graph fold_scales_into_windows(Graph graph);

// Folds a Pad of the spatial axes with real zeros into the Conv after it.
Graph fold_padding(Graph graph);

// Moves a pointwise Conv that adds no channels in front of the Resize that enlarges its input,
// where it has fewer pixels to compute. Shapes must be known.
Graph enlarge_late(Graph graph);

// The passes above, which make a specialised graph cheaper to run.
Graph simplify(Graph graph);

// As much of that as needs no sizes, and can hide nothing from the rest. Done once for a model, it
// leaves less to do for each shape.
Graph simplify_early(Graph graph);

// A node, and the elementwise nodes after it that can be applied to its result before it is stored:
// activations, scales and residuals. Each follower is the only user of the result before it, uses
// it once, and keeps its shape. Its other operand, if any, is ready before the chain starts.
using Chain = std::vector<const Node*>;

// Puts every node in one chain, and the chains in an order that can run. Shapes must be known.
std::vector<Chain> fuse_chains(const Graph& graph);

}  // namespace inlay::graph
