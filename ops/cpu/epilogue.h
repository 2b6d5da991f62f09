// The CPU's side of ops/stages.h: the stages as the kernels read them, the layouts of the tensors
// that they need, and the Sink that brings it all together when a kernel runs.

#pragma once

#include <cstdint>
#include <vector>

#include "ops/cpu/batch.h"
#include "ops/cpu/image.h"
#include "ops/cpu/kernels/kernels.h"
#include "ops/cpu/sink.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

// Writes out a stage's lists, for results with this many channels.
LaneStage for_lanes(const Stage& stage, int64_t channels);

class Epilogue {
 public:
  struct Options {
    Order order;  // Of the output.
    Axes axes;
    Batch batch;

    // The value that the stages start from. If absent, the result of the chain's first node.
    graph::ValueId source = graph::kAbsent;

    // The kernel computes this many output pixels side by side, as if they were channels.
    int64_t pixels_abreast = 1;

    // Whether the kernel can give stages other tensors, such as a residual.
    bool reads_tensors = true;

    // For a result of any rank. The innermost axis plays the channels, and `channel` has to be it
    // but for axes of size 1.
    static Options of(const Sizes& sizes, const Order& order, int64_t channel = Axes::kNone);
  };

  // For a 1-D or 2-D layer with a channels-last output.
  static Options spatial(const Request& request);

  // Takes as much of the chain as it can.
  Epilogue(const Request& request, Options options);

  // How many of the chain's nodes the kernel computes with these stages.
  size_t nodes() const { return nodes_; }

  // A proposal with all filled in that follows from the stages. `input` is the kernel's own.
  Proposal propose(const Kernels& kernels, Operand input) const;

  const Axes& axes() const { return options_.axes; }
  const Batch& batch() const { return options_.batch; }

  // For one entry of the batch.
  Sink sink(const Call& call, int64_t entry = 0) const;

  // The same of the kernel's own input, if it has the result's axes.
  Image input(const Call& call, int64_t entry) const {
    return batch().image(call.inputs[0], axes(), entry);
  }

  // Calls `visit(entry, sink, part)` for each entry of the batch that the call's box touches.
  template <class Visit>
  void for_each_entry(const Call& call, const Visit& visit) const {
    for_each_image(call.box, axes().whole(sizes_).rows.size(),
                   [&](int64_t entry, const Box& part) { visit(entry, sink(call, entry), part); });
  }

 private:
  void add_operand(graph::ValueId id, const Sizes& sizes);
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
