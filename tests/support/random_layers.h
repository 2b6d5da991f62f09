// Seeded single layers, over all attributes in combination, for any back end's tests.

#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tests/support/networks.h"

namespace inlay::testing {

inline constexpr std::array kArithmeticTypes = {DType::f32, DType::f16, DType::u8, DType::i8};

// A Conv, or if `transposed` a Deconv, in either layout, with a few elementwise nodes after it.
// Empty if the attributes that it drew leave no output.
std::optional<Network> random_convolution(uint32_t seed, bool transposed, DType dtype);

// Adds a Conv, Deconv or MatMul of `x`, with weights and a bias of x's type. Quantised weights
// are symmetric or not, per tensor or per channel along `channel_axis`.
graph::ValueId add_linear(Network& net, const graph::Op& op, graph::ValueId x, const Sizes& weights,
                          int64_t filters, int64_t channel_axis);

}  // namespace inlay::testing
