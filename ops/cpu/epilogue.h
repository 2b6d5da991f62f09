// The CPU's side of ops/stages.h: the stages as the kernels read them, the layouts of the tensors
// that they need, and the Sink that brings it all together when a kernel runs.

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
  void add_operand(graph::ValueId id, const Sizes& sizes);
  LaneStage write_out(const Stage& stage) const;
  int64_t channels() const { return options_.axes.whole(sizes_).channels.size(); }

  Options options_;
  Sizes sizes_;
  size_t nodes_;
  Element element_;
  std::vector<LaneStage> stages_;
  std::vector<Operand> operands_;
  std::vector<Axes> operand_axes_;
  std::vector<bool> spread_;
};

}  // namespace inlay::ops::cpu
