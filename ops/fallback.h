// The reference kernels, offered as a method: the whole of the reference back end, and every other
// back end's last resort.

#pragma once

#include "ops/method.h"

namespace inlay::ops {

// Serves every operator and never declines.
Method reference_method();

Proposal reference_copy(const TensorType& type, const Order& to);

// Copies a dense tensor to one of the same layout.
Proposal byte_copy(int64_t bytes);

Backend reference_backend();

// A constant as a dense tensor in the given order.
Packing plain_packing(const graph::Constant& constant, const Order& order);

}  // namespace inlay::ops
