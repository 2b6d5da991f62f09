// The layers that move elements without changing them. They take any type, and number the axes as
// the tensor has them, whatever its layout. inlay/layers.h has the common options.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inlay/layers/window.h"
#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

// Quantised parts are first brought to one encoding: this one, or else the first part's.
struct Concat {
  std::string name{};
  std::optional<int64_t> axis{};  // By default, the channels.
  std::optional<Encoding> encoding{};

  Tensor operator()(const std::vector<Tensor>& parts) const;
};

inline Tensor concat(const std::vector<Tensor>& parts, std::optional<int64_t> axis = {}) {
  return Concat{.axis = axis}(parts);
}

// The amounts of `padding`, `before` and `after` add up. A negative one crops.
struct Pad {
  enum class Mode : uint8_t { constant, reflect, edge, wrap };

  std::string name{};
  Padding padding{};  // Of the spatial axes.
  Sizes before{};     // Of every axis.
  Sizes after{};
  Mode mode = Mode::constant;
  double value = 0;  // A real number, even where the tensor is quantised.
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// Python's `start:end:step` along each of `axes`. A list that is left out has Python's default.
struct Slice {
  std::string name{};
  Sizes axes{};
  Sizes starts{};
  Sizes ends{};
  Sizes steps{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// Picks `indices` along an axis. They may be a tensor instead: `Gather{}(table, indices)`.
struct Gather {
  std::string name{};
  int64_t axis = 0;
  Sizes indices{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
  Tensor operator()(const Tensor& x, const Tensor& positions) const;
};

// Repeats the input to fill the shape that it and `shape` broadcast to.
struct Expand {
  std::string name{};
  Sizes shape{};

  Tensor operator()(const Tensor& x) const;
};

// One size may be -1, for what is left. A 0 copies the input's size, unless `literal_zero`.
// The shape may be a tensor instead, computed from ShapeOf: `Reshape{}(x, sizes)`.
struct Reshape {
  std::string name{};
  Sizes shape{};
  bool literal_zero = false;

  Tensor operator()(const Tensor& x) const;
  Tensor operator()(const Tensor& x, const Tensor& sizes) const;
};

// A matrix, whose rows run over the axes before `axis`.
struct Flatten {
  std::string name{};
  int64_t axis = 1;

  Tensor operator()(const Tensor& x) const;
};

// Removes axes of size 1.
struct Squeeze {
  std::string name{};
  Sizes axes{};

  Tensor operator()(const Tensor& x) const;
};

// Inserts axes of size 1, which `axes` numbers as in the result.
struct Unsqueeze {
  std::string name{};
  Sizes axes{};

  Tensor operator()(const Tensor& x) const;
};

// Axis i of the result is the input's axis `axes[i]`.
struct Transpose {
  std::string name{};
  Sizes axes{};

  Tensor operator()(const Tensor& x) const;
};

// Moves the channel axis to where `layout` has it, if it is not there.
struct ToLayout {
  std::string name{};
  Layout layout = Layout::nchw;

  Tensor operator()(const Tensor& x) const;
};

// The input's sizes, as a vector of i64.
struct ShapeOf {
  std::string name{};

  Tensor operator()(const Tensor& x) const;
};

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
