// How far a tensor is from what it should be.

#pragma once

#include "tools/cli/files/tensor.h"
#include "tools/cli/reports.h"

namespace inlay::cli {

// The two have one shape. A NaN or an infinity agrees with its like, and is infinitely far from
// anything else.
Difference difference_between(const Tensor& actual, const Tensor& expected);

}  // namespace inlay::cli
