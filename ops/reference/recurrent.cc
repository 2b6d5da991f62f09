// Recurrent. The result holds every step's state, so each step reads the one before it there.

#include <algorithm>
#include <bitset>
#include <cmath>

#include "base/fail.h"
#include "ops/activation.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Recurrent;
using enum Recurrent::Position;
using Activation = graph::Unary::Kind;

// Which operands a node has.
using Present = std::bitset<kLengths + 1>;

// One of the batch, taken through its steps.
class Sequence {
 public:
  Sequence(const Recurrent& layer, Present present, Inputs inputs, const Strided& result,
           int64_t item)
      : layer_(layer),
        present_(present),
        inputs_(inputs),
        shares_(Strided(inputs[kShares]).picked(1, item)),
        weights_(inputs[kStateWeights]),
        result_(result.picked(2, item)),
        item_(item),
        size_(result.sizes[3]) {}

  void run() {
    const int64_t steps = shares_.sizes[0];
    const double length = given(kLengths, {item_}, static_cast<double>(steps));
    require(length >= 0 && length <= static_cast<double>(steps),
            "a length is {}, but there are {} steps", length, steps);
    for (int64_t i = 0; i < steps; ++i, previous_ = step_) {
      step_ = layer_.reverse ? steps - 1 - i : i;
      if (static_cast<double>(step_) >= length) {
        carry();
      } else if (layer_.kind == Recurrent::Kind::lstm) {
        step_lstm();
      } else if (layer_.kind == Recurrent::Kind::gru) {
        step_gru();
      } else {
        step_simple();
      }
    }
  }

 private:
  static constexpr int64_t kStart = -1;

  double given(Recurrent::Position operand, const Index& at, double absent = 0) const {
    return present_[operand] ? Strided(inputs_[operand]).read(at) : absent;
  }

  double before(int64_t plane, int64_t unit) const {
    if (previous_ == kStart) return given(plane == 0 ? kHidden : kCell, {item_, unit});
    return result_.read(Index{plane, previous_, unit});
  }

  double now(int64_t plane, int64_t unit) const { return result_.read(Index{plane, step_, unit}); }

  void set(int64_t plane, int64_t unit, double value) const {
    result_.write(result_.at({plane, step_, unit}), value);
  }

  double input_share(int64_t gate, int64_t unit) const {
    return shares_.read(Index{step_, gate * size_ + unit});
  }

  // With `reset`, of the state times a GRU's reset gate.
  double state_share(int64_t gate, int64_t unit, bool reset = false) const {
    const int64_t row = gate * size_ + unit;
    double sum = given(kStateBias, {row});
    for (int64_t i = 0; i < size_; ++i) {
      sum += weights_.read(Index{row, i}) * before(0, i) * (reset ? now(1, i) : 1);
    }
    return sum;
  }

  double shares(int64_t gate, int64_t unit) const {
    return input_share(gate, unit) + state_share(gate, unit);
  }

  double activated(Activation kind, double sum) const {
    return activate(graph::Unary{kind}, std::clamp<double>(sum, -layer_.clip, layer_.clip));
  }

  void carry() const {
    for (int64_t unit = 0; unit < size_; ++unit) {
      set(0, unit, before(0, unit));
      if (layer_.planes() > 1)
        set(1, unit, layer_.kind == Recurrent::Kind::lstm ? before(1, unit) : 0);
    }
  }

  void step_simple() const {
    const Activation kind =
        layer_.kind == Recurrent::Kind::relu ? Activation::relu : Activation::tanh;
    for (int64_t unit = 0; unit < size_; ++unit) set(0, unit, activated(kind, shares(0, unit)));
  }

  void step_lstm() const {
    enum Gate : uint8_t { input, output, forget, candidate };
    for (int64_t unit = 0; unit < size_; ++unit) {
      const auto opening = [&](Gate gate, double cell) {
        const double peephole = given(kPeepholes, {gate * size_ + unit});
        return activated(Activation::sigmoid, shares(gate, unit) + peephole * cell);
      };
      const double old = before(1, unit);
      const double cell =
          opening(forget, old) * old +
          opening(input, old) * activated(Activation::tanh, shares(candidate, unit));
      set(1, unit, cell);
      set(0, unit, opening(output, cell) * std::tanh(cell));
    }
  }

  void step_gru() const {
    enum Gate : uint8_t { update, reset, candidate };
    for (int64_t unit = 0; unit < size_; ++unit) {
      set(1, unit, activated(Activation::sigmoid, shares(reset, unit)));
    }
    for (int64_t unit = 0; unit < size_; ++unit) {
      const double share = layer_.reset_after ? now(1, unit) * state_share(candidate, unit)
                                              : state_share(candidate, unit, /*reset=*/true);
      const double fresh = activated(Activation::tanh, input_share(candidate, unit) + share);
      const double kept = activated(Activation::sigmoid, shares(update, unit));
      set(0, unit, (1 - kept) * fresh + kept * before(0, unit));
    }
  }

  const Recurrent& layer_;
  Present present_;
  Inputs inputs_;
  Strided shares_;   // [steps, gates * size]
  Strided weights_;  // [gates * size, size]
  Strided result_;   // [planes, steps, size]
  int64_t item_;
  int64_t size_;
  int64_t step_ = kStart;
  int64_t previous_ = kStart;
};

}  // namespace

Function kernel_for(const Recurrent& layer, const Site& site) {
  Present present;
  for (size_t operand = 0; operand < present.size(); ++operand)
    present[operand] = site.has(operand);
  return [layer, present](Inputs inputs, const View& output) {
    const Strided y(output);
    for (int64_t item = 0; item < y.sizes[2] && !y.empty(); ++item) {
      Sequence(layer, present, inputs, y, item).run();
    }
  };
}

}  // namespace inlay::ops::reference
