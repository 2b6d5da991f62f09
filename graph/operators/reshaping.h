// The operators that keep every element and change only the axes, and ShapeOf, which reads them.

#pragma once

#include <cstdint>
#include <string_view>

#include "inlay/types.h"

namespace inlay::graph {

class Operands;

// (x, shape). One entry may be -1, for what is left. A 0 copies x's size unless `literal_zero`.
struct Reshape {
  bool literal_zero = false;

  static constexpr std::string_view kName = "reshape";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("literal_zero", self.literal_zero); }
};

// (x). A matrix whose rows run over the axes before `axis`.
struct Flatten {
  int64_t axis = 1;

  static constexpr std::string_view kName = "flatten";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axis", self.axis); }
};

// (x). Removes axes of size 1.
struct Squeeze {
  Sizes axes;

  static constexpr std::string_view kName = "squeeze";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axes", self.axes); }
};

// (x). Inserts axes of size 1, which `axes` numbers as in the output.
struct Unsqueeze {
  Sizes axes;

  static constexpr std::string_view kName = "unsqueeze";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axes", self.axes); }
};

// (x). Output axis i is x's axis `axes[i]`.
struct Transpose {
  Sizes axes;

  static constexpr std::string_view kName = "transpose";
  TensorType infer(const Operands& in) const;
  static void fields(auto& self, auto&& field) { field("axes", self.axes); }
};

// (x). Its sizes, as i64.
struct ShapeOf {
  static constexpr std::string_view kName = "shape_of";
  TensorType infer(const Operands& in) const;
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

}  // namespace inlay::graph
