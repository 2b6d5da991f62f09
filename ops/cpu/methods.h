// The CPU back end's methods. backend.cc lists them, and has already declined empty tensors.
// For most it has also declined types other than f32, f16 and bytes, and computed weights.

#pragma once

#include "ops/cpu/kernels/kernels.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

// conv.cc
Answer propose_pointwise(const Kernels& kernels, const Request& request);
Answer propose_depthwise(const Kernels& kernels, const Request& request);
Answer propose_im2col(const Kernels& kernels, const Request& request);
Answer propose_direct(const Kernels& kernels, const Request& request);
Answer propose_winograd(const Kernels& kernels, const Request& request);
Answer propose_dense(const Kernels& kernels, const Request& request);

// matmul.cc
Answer propose_batched(const Kernels& kernels, const Request& request);
Answer propose_attention(const Kernels& kernels, const Request& request);

// normalize.cc, reduce.cc, recurrent.cc and pick.cc
Answer propose_normalize(const Kernels& kernels, const Request& request);
Answer propose_reduce(const Kernels& kernels, const Request& request);
Answer propose_recurrent(const Kernels& kernels, const Request& request);
Answer propose_pick(const Kernels& kernels, const Request& request);

// deconv_gemm.cc and deconv_direct.cc
Answer propose_gemm_deconv(const Kernels& kernels, const Request& request);
Answer propose_direct_deconv(const Kernels& kernels, const Request& request);

// pool.cc, resize.cc, softmax.cc, embed.cc and elementwise.cc
Answer propose_pool(const Kernels& kernels, const Request& request);
Answer propose_global_pool(const Kernels& kernels, const Request& request);
Answer propose_resize(const Kernels& kernels, const Request& request);
Answer propose_softmax(const Kernels& kernels, const Request& request);
Answer propose_shuffle(const Kernels& kernels, const Request& request);
Answer propose_embed(const Kernels& kernels, const Request& request);
Answer propose_elementwise(const Kernels& kernels, const Request& request);

Proposal propose_copy(const TensorType& type, const Order& from, const Order& to, int threads);

}  // namespace inlay::ops::cpu
