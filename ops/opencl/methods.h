// The OpenCL back end's methods. backend.cc lists them, and has already declined what none can do:
// empty tensors, and weights that are not constant.

#pragma once

#include "ops/method.h"
#include "ops/opencl/target.h"

namespace inlay::ops::opencl {

// linear.cc
Answer propose_pointwise(const Target& target, const Request& request);
Answer propose_im2col(const Target& target, const Request& request);
Answer propose_direct(const Target& target, const Request& request);
Answer propose_gemm_deconv(const Target& target, const Request& request);
Answer propose_direct_deconv(const Target& target, const Request& request);
Answer propose_dense(const Target& target, const Request& request);
Answer propose_batched(const Target& target, const Request& request);

// block.cc
Answer propose_block(const Target& target, const Request& request);

// windows.cc
Answer propose_depthwise(const Target& target, const Request& request);
Answer propose_pool(const Target& target, const Request& request);

// reductions.cc
Answer propose_reduce(const Target& target, const Request& request);
Answer propose_softmax(const Target& target, const Request& request);
Answer propose_normalize(const Target& target, const Request& request);

// attention.cc
Answer propose_attention(const Target& target, const Request& request);

// resize.cc and elementwise.cc
Answer propose_resize(const Target& target, const Request& request);
Answer propose_elementwise(const Target& target, const Request& request);

// movement.cc
Answer propose_movement(const Target& target, const Request& request);
Answer propose_gather(const Target& target, const Request& request);
Proposal propose_copy(const Target& target, const TensorType& type, const Order& to);

}  // namespace inlay::ops::opencl
