// The method of Recurrent. A step is one GEMM, and then a few passes through short lists of stages.
// The items of the batch are the pixels, and the state's units are the channels.

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <memory>
#include <vector>

#include "ops/cpu/gemm.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/product.h"
#include "ops/cpu/tiling.h"
#include "ops/rules.h"

namespace inlay::ops::cpu {
namespace {

using graph::Recurrent;
using enum Stage::Kind;

constexpr double kGateCycles = 3;  // For each unit.

using Stages = std::vector<LaneStage>;

// Those of them that combine two values read the operands in turn.
Stages stages_of(std::initializer_list<Stage::Kind> kinds) {
  Stages stages;
  int operands = 0;
  for (const Stage::Kind kind : kinds) {
    const bool combines = kind == add || kind == multiply || kind == subtract;
    stages.push_back({{.kind = kind,
                       .high = std::numeric_limits<float>::infinity(),  // A clamp is a ReLU.
                       .operand = combines ? operands++ : -1}});
  }
  return stages;
}

Filter filter_of(const graph::Graph& graph, const graph::Node& node) {
  const graph::Constant& weights = *graph.constant(node.inputs[Recurrent::kStateWeights]);
  const graph::Constant* bias = graph.constant(node.input(Recurrent::kStateBias));
  Filter filter = {.weights = weights, .taps = {0}, .depth = weights.sizes()[1]};
  for (int64_t row = 0; row < weights.sizes()[0]; ++row) {
    filter.columns.push_back(
        {.offset = row * filter.depth, .bias = bias != nullptr ? bias->at<float>(row) : 0});
  }
  return filter;
}

// The matrix of a tensor's last two axes, at these indices of those before.
Image matrix_at(const View& view, std::initializer_list<int64_t> indices = {}) {
  Image image = Image::of(view, matrix_axes(view.sizes.size()));
  size_t axis = 0;
  for (const int64_t index : indices) image.origin += index * view.strides[axis++] * kWordBytes;
  return image;
}

class Cell {
 public:
  Cell(const Kernels& kernels, const Request& request, const Sizes& result)
      : kernels_(kernels),
        layer_(std::get<Recurrent>(request.node().op)),
        steps_(result[1]),
        units_(result[3]),
        gemm_(kernels, filter_of(request.graph, request.node()), {1, units_}, result[2], scratch_),
        gates_(scratch_.reserve<float>(gemm_.chunk_pixels() * layer_.gates() * units_)),
        zeros_(scratch_.reserve<float>(units_)) {}

  void add_to(Proposal& proposal) const {
    const int64_t items = proposal.tiling.whole.columns.size();
    const double gates = kGateCycles * static_cast<double>(items * layer_.gates() * units_);
    proposal.cycles = static_cast<double>(steps_) * (gemm_.cycles(items) + gates);
    proposal.weights = {gemm_.matrix().packing()};
    proposal.scratch_bytes = scratch_.bytes();
  }

  // The inputs are the shares, and the first hidden state and cell, which may be absent.
  void run(const Call& call) const {
    std::fill_n(zeros_.in(call.scratch), units_, 0);
    const auto first = [&](const View& state) {
      return state.data != nullptr ? matrix_at(state) : Image{call.scratch + zeros_.offset};
    };
    for_each_chunk(call.box, {gemm_.chunk_pixels()}, [&](const Box& items) {
      Step step = {.items = {items.rows, items.columns, {0, units_}},
                   .gates = Image::holding(items, 1, layer_.gates() * units_, DType::f32,
                                           gates_.in(call.scratch)),
                   .after = {first(call.inputs[1]), first(call.inputs[2])}};
      for (int64_t i = 0; i < steps_; ++i) {
        const int64_t index = layer_.reverse ? steps_ - 1 - i : i;
        step.shares = matrix_at(call.inputs[0], {index});
        step.before = step.after;
        step.after = {matrix_at(call.output, {0, index}),
                      matrix_at(call.output, {layer_.planes() - 1, index})};
        multiply_state(step, call);
        finish(step);
      }
    });
  }

 private:
  struct State {
    Image hidden;
    Image extra;  // An LSTM's cell, or a GRU's reset gate.
  };

  struct Step {
    Box items;
    Image shares;  // The input's.
    Image gates;   // They start as the state's shares.
    State before;
    State after;
  };

  void multiply_state(const Step& step, const Call& call) const {
    PixelTable hidden;
    point_at_pixels(step.before.hidden, 1, step.items, hidden.data());
    const Sink sink = {step.gates};
    gemm_.run({hidden.data(),
               step.items.pixels(),
               {0, layer_.gates() * units_},
               ChunkStore(sink, step.items).from(),
               call.weights[0],
               call.scratch});
  }

  void finish(const Step& step) const {
    const auto of_gate = [&](Image image, int64_t gate) {
      image.origin += gate * units_ * kWordBytes;
      return image;
    };
    const auto gate = [&](int64_t index) { return of_gate(step.gates, index); };
    const auto share = [&](int64_t index) { return of_gate(step.shares, index); };
    const auto set = [&](const Image& to, const Image& from, const Stages& stages, const Image& a,
                         const Image& b = {}) {
      pass_through(kernels_, from, {}, {.output = to, .stages = stages, .operands = {a, b}},
                   step.items);
    };
    const auto& [hidden, extra] = step.after;

    if (layer_.kind == Recurrent::Kind::lstm) {
      enum Gate : uint8_t { input, output, forget, candidate };
      for (const Gate open : {input, output, forget})
        set(gate(open), gate(open), opening_, share(open));
      set(gate(candidate), gate(candidate), gated_candidate_, share(candidate), gate(input));
      set(extra, step.before.extra, multiply_add_, gate(forget), gate(candidate));
      set(hidden, extra, gated_tanh_, gate(output));
    } else if (layer_.kind == Recurrent::Kind::gru) {
      enum Gate : uint8_t { update, reset, candidate };
      set(gate(update), gate(update), opening_, share(update));
      set(extra, gate(reset), opening_, share(reset));
      set(gate(candidate), gate(candidate), reset_candidate_, extra, share(candidate));
      set(hidden, step.before.hidden, subtract_, gate(candidate));
      set(hidden, hidden, multiply_add_, gate(update), gate(candidate));
    } else {
      set(hidden, step.gates, simple_, step.shares);
    }
  }

  const Kernels& kernels_;
  Recurrent layer_;
  int64_t steps_;
  int64_t units_;
  ScratchLayout scratch_;
  Gemm gemm_;
  Region<float> gates_;
  Region<float> zeros_;

  Stages opening_ = stages_of({add, sigmoid});
  Stages gated_candidate_ = stages_of({add, tanh, multiply});
  Stages reset_candidate_ = stages_of({multiply, add, tanh});
  Stages gated_tanh_ = stages_of({tanh, multiply});
  Stages multiply_add_ = stages_of({multiply, add});
  Stages subtract_ = stages_of({subtract});
  Stages simple_ = stages_of({add, layer_.kind == Recurrent::Kind::relu ? clamp : tanh});
};

}  // namespace

Answer propose_recurrent(const Kernels& kernels, const Request& request) {
  const graph::Node& node = request.node();
  const auto& layer = std::get<Recurrent>(node.op);
  if (auto declined =
          decline_computed(request, {Recurrent::kStateWeights, Recurrent::kStateBias})) {
    return *declined;
  }
  if (node.input(Recurrent::kPeepholes) != graph::kAbsent ||
      node.input(Recurrent::kLengths) != graph::kAbsent || std::isfinite(layer.clip)) {
    return Decline{"it takes no peepholes, lengths or clip"};
  }
  if (layer.kind == Recurrent::Kind::gru && !layer.reset_after) {
    return Decline{"it resets only the state's share, not the state"};
  }

  const Sizes sizes = request.graph.sizes(node.output);
  Proposal proposal = {.reason = "a GEMM for each step, with weights that are packed once",
                       .inputs = {{node.inputs[0], row_major(3)},
                                  {node.input(Recurrent::kHidden), row_major(2)},
                                  {node.input(Recurrent::kCell), row_major(2)}},
                       .output_order = row_major(sizes.size()),
                       .tiling = {.whole = {.columns = {0, sizes[2]}}}};
  const auto cell = std::make_shared<const Cell>(kernels, request, sizes);
  cell->add_to(proposal);
  share_out(proposal, {request.threads});
  proposal.kernel = [cell](const Call& call) { cell->run(call); };
  return proposal;
}

}  // namespace inlay::ops::cpu
