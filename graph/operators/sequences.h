// The operators for which the order of the elements along an axis matters.

#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;

// (q [..., m, d], k [..., n, d], v [..., n, e], mask?), in floating point. Gives
// `softmax(scale * q * transpose(k) + mask) * v`. Leading axes broadcast, and the mask broadcasts
// to
// [..., m, n]. A row whose scores are all -infinity gives zeros.
struct Attention {
  float scale = 1;

  static constexpr std::string_view kName = "attention";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("scale", self.scale); }
};

// (x [steps, batch, gates * size], weights [gates * size, size], bias?, hidden?, cell?, peepholes?,
// lengths?), in f32. The part of a recurrent layer that must go step by step, in one direction:
// x is the input's share of each gate, which one MatMul gives for all steps.
//
// The state's share is `weights * hidden + bias`. `hidden` and `cell` are [batch, size], and start
// at zero if absent. Only an LSTM has a cell, and peepholes: [3 * size], for its first three gates.
// `lengths` has an integer for each of the batch; the steps beyond it leave the state as it is.
//
// The result is [planes, steps, batch, size]. Plane 0 is the hidden state after each step. Plane 1
// is an LSTM's cell, or a GRU's reset gate, which is 0 beyond the length.
struct Recurrent {
  enum class Kind : uint8_t {
    lstm,  // The gates are input, output, forget and candidate.
    gru,   // The gates are update, reset and candidate.
    tanh,  // One gate, and one plane.
    relu,  // The same.
  };

  Kind kind = Kind::lstm;
  bool reverse = false;
  bool reset_after = false;  // Whether a GRU resets the state's share, rather than the state.
  float clip = std::numeric_limits<float>::infinity();  // Bounds each gate before its activation.

  int64_t gates() const { return kind == Kind::lstm ? 4 : kind == Kind::gru ? 3 : 1; }
  int64_t planes() const { return gates() > 1 ? 2 : 1; }

  enum Position : uint8_t {
    kShares,
    kStateWeights,
    kStateBias,
    kHidden,
    kCell,
    kPeepholes,
    kLengths
  };

  static constexpr std::string_view kName = "recurrent";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("reverse", self.reverse);
    field("reset_after", self.reset_after);
    field("clip", self.clip);
  }
};

// (x), in floating point, i32 or i64. Each element is the sum of those up to it along `axis`.
struct RunningSum {
  int64_t axis = 0;
  bool exclusive = false;  // Without the element itself.
  bool reverse = false;    // From the end.

  static constexpr std::string_view kName = "running_sum";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("axis", self.axis);
    field("exclusive", self.exclusive);
    field("reverse", self.reverse);
  }
};

// (x, count). The i64 positions along `axis` of the `count` largest elements, in order. With a
// count of 1 it is an arg-max. A NaN is above every number.
struct TopIndices {
  int64_t axis = -1;
  bool smallest = false;     // Of the smallest instead.
  bool later_first = false;  // Of two that are equal.

  static constexpr std::string_view kName = "top_indices";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) {
    field("axis", self.axis);
    field("smallest", self.smallest);
    field("later_first", self.later_first);
  }
};

// (count), with one element. Gives 0, 1 and so on, as a vector of i64.
struct Iota {
  static constexpr std::string_view kName = "iota";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

}  // namespace inlay::graph
