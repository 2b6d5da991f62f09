// Turns the elementwise nodes of a chain into stages, which a kernel applies to its results while
// they are still in registers. Every CPU method fuses through this one class.

#pragma once

#include <cstdint>
#include <vector>

#include "ops/cpu/image.h"
#include "ops/cpu/kernels/kernels.h"
#include "ops/cpu/sink.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

class Epilogue {
 public:
  struct Options {
    Order order;  // Of the output.
    Axes axes;

    // The value that the stages start from. If absent, the result of the chain's first node.
    graph::ValueId source = graph::kAbsent;

    // The kernel computes this many output pixels side by side, as if they were channels.
    int64_t pixels_abreast = 1;

    // Whether the kernel can give stages other tensors, such as a residual.
    bool reads_tensors = true;
  };

  // For a 1-D or 2-D layer with a channels-last output.
  static Options spatial(const Request& request);

  // Takes as much of the chain as it can.
  Epilogue(const Request& request, Options options);

  // How many of the chain's nodes the kernel computes with these stages.
  size_t nodes() const { return nodes_; }

  // A proposal with all filled in that follows from the stages. `input` is the kernel's own.
  Proposal propose(const Kernels& kernels, Operand input) const;

  Sink sink(const Call& call) const;

 private:
  bool take(const graph::Graph& graph, const graph::Node& node, graph::ValueId running);
  void take_unary(const graph::Unary& op);
  bool take_constant(const graph::Binary& op, bool swapped, std::vector<float> values);
  bool take_tensor(const graph::Binary& op, bool swapped, graph::ValueId id, const Sizes& sizes);

  void add_affine(const std::vector<float>& slope, const std::vector<float>& offset);
  void expand(Stage& stage) const;
  int64_t channels() const { return options_.axes.whole(sizes_).channels.size(); }

  Options options_;
  Sizes sizes_;
  size_t nodes_ = 0;
  std::vector<Stage> stages_;
  std::vector<Operand> operands_;
  std::vector<Axes> operand_axes_;
};

}  // namespace inlay::ops::cpu
