// The layers of encoders and recurrent networks. They take their weights as tensors, and number the
// axes as the tensor has them. inlay/layers.h has the common options.

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

// (x - mean) / sqrt(variance + epsilon) * scale + bias, with the statistics taken over `axes`.
struct Normalize {
  std::string name{};
  Sizes axes{-1};
  float epsilon = 1e-5F;
  bool centre = true;             // Otherwise the mean is taken to be 0, as in RMS normalisation.
  std::optional<Tensor> scale{};  // Both broadcast to the input's shape.
  std::optional<Tensor> bias{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// softmax(scale * q * transpose(k) + mask) * v, over the last two axes.
struct Attention {
  std::string name{};
  std::optional<float> scale{};  // By default, 1 / sqrt(the size of q's last axis).
  std::optional<Tensor> mask{};
  std::string method{};

  Tensor operator()(const Tensor& q, const Tensor& k, const Tensor& v) const;
};

// One direction of a recurrent layer, in f32. `shares`, [steps, batch, gates * size], is the
// input's share of each gate, as from a Dense. `weights`, [gates * size, size], gives the state's.
// The result is the hidden state after each step: [steps, batch, size].
struct Recurrent {
  enum class Cell : uint8_t {
    lstm,  // The gates are input, output, forget and candidate, as in ONNX.
    gru,   // The gates are update, reset and candidate.
    tanh,
    relu,
  };

  std::string name{};
  Cell cell = Cell::lstm;
  bool reverse = false;
  bool reset_after = false;  // Whether a GRU resets the state's share, as PyTorch's does.
  float clip = std::numeric_limits<float>::infinity();  // Bounds each gate before its activation.
  std::optional<Tensor> bias{};                         // Of the state's share.
  std::string method{};

  Tensor operator()(const Tensor& shares, const Tensor& weights) const;
};

// Each element is the sum of those up to it along `axis`.
struct RunningSum {
  std::string name{};
  int64_t axis = -1;
  bool exclusive = false;  // Without the element itself.
  bool reverse = false;

  Tensor operator()(const Tensor& x) const;
};

// The i64 positions of the `count` largest elements along `axis`, in order.
struct TopIndices {
  std::string name{};
  int64_t count = 1;
  int64_t axis = -1;
  bool smallest = false;
  bool later_first = false;  // Of two that are equal.

  Tensor operator()(const Tensor& x) const;
};

// 0, 1 and so on, as a vector of i64. `count` is one integer, such as an element of ShapeOf.
struct Iota {
  std::string name{};

  Tensor operator()(const Tensor& count) const;
};

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
