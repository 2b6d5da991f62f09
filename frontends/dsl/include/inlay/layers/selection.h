// The layers that compare tensors, and pick or place elements by the values of others.
// inlay/layers.h has the common options.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

// Booleans, from two tensors of one type that broadcast.
struct Compare {
  enum class Relation : uint8_t { equal, not_equal, less, less_equal };

  std::string name{};
  Relation relation = Relation::equal;

  Tensor operator()(const Tensor& a, const Tensor& b) const;
};

// Each element is a's where the condition holds, and otherwise b's. All three broadcast.
struct Select {
  std::string name{};

  Tensor operator()(const Tensor& condition, const Tensor& a, const Tensor& b) const;
};

// a or b whole, by one boolean that follows from ShapeOf. A plan computes only the one it takes.
struct Choose {
  std::string name{};

  Tensor operator()(const Tensor& condition, const Tensor& a, const Tensor& b) const;
};

// NumPy's `x[i, j]`, with a tensor of indices for each of x's leading axes.
struct Lookup {
  std::string name{};

  Tensor operator()(const Tensor& x, const std::vector<Tensor>& indices) const;
};

// A copy of x, with updates where a Lookup would read.
struct Scatter {
  enum class Update : uint8_t { replace, add, multiply, minimum, maximum };

  std::string name{};
  Update update = Update::replace;

  Tensor operator()(const Tensor& x, const std::vector<Tensor>& indices,
                    const Tensor& updates) const;
};

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
