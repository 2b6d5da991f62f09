// Real numbers as operands of a tensor, whatever its type.

#pragma once

#include "inlay/net.h"

namespace inlay::dsl {

// A float constant, in the type of `x`. If that is quantised, so is the result, with a scale that
// just holds `largest`.
Tensor in_type_of(const Tensor& x, const Tensor& constant, double largest);

// A constant of no axes, in the type of `x`. An integer type takes only whole numbers.
Tensor number_like(const Tensor& x, double number);

// The same in the very encoding of `x`, to which it is rounded.
Tensor element_of(const Tensor& x, double number);

}  // namespace inlay::dsl
