// The operators that join, extend or pick from tensors of any element type.

#pragma once

#include <cstdint>
#include <string_view>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;

// (x...), all of one type and quantisation.
struct Concat {
  int64_t axis = 1;

  static constexpr std::string_view kName = "concat";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

// (x, pads, value?). `pads` has every axis's leading pad, then every axis's trailing one.
// The value has x's element type; without one, it is a real zero.
// A negative pad crops, before the others are filled.
struct Pad {
  enum class Mode : uint8_t { constant, reflect, edge, wrap };

  Mode mode = Mode::constant;

  static constexpr std::string_view kName = "pad";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("mode", self.mode); }
};

// (x, starts, ends, axes?, steps?), with Python's rules for negative and out-of-range bounds.
struct Slice {
  static constexpr std::string_view kName = "slice";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

// (x, shape). Repeats x to fill the shape that the two broadcast to.
struct Expand {
  static constexpr std::string_view kName = "expand";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

// (x, indices)
struct Gather {
  int64_t axis = 0;

  static constexpr std::string_view kName = "gather";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

// (x, index...). NumPy's `x[i, j]`: there is a tensor of indices for each of x's leading axes, and
// they broadcast. The result has their shape, then x's other axes.
struct Lookup {
  static constexpr std::string_view kName = "lookup";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

// (x, updates, index...). A copy of x, with updates where a Lookup would read. They broadcast to
// its result, and are applied in row-major order.
struct Scatter {
  enum class Kind : uint8_t { replace, add, multiply, minimum, maximum };

  Kind kind = Kind::replace;

  static constexpr std::string_view kName = "scatter";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("kind", self.kind); }
};

// (condition, a, b), which all broadcast. Gives a where the boolean condition holds, and else b.
struct Select {
  static constexpr std::string_view kName = "select";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

// (condition, a, b). Gives a or b whole, by one boolean that follows from the sizes of the inputs.
// Only their ranks need agree: planning drops the other one, and all that leads to it, unchecked.
struct Choose {
  static constexpr std::string_view kName = "choose";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

}  // namespace inlay::graph
