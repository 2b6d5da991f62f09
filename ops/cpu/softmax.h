// What Softmax and Attention share.

#pragma once

#include "ops/cpu/sink.h"

namespace inlay::ops::cpu {

// Writes exp(x - largest) for each channel of the chunk's pixels, which is its share of a softmax
// but for a factor, and returns each pixel's total. That is 0 if all its channels are -infinity.
// `terms` is f32, and may be `input`.
PixelFloats exponentiate(const Kernels& kernels, const Image& input, Element element,
                         const Image& terms, int64_t height, const Box& chunk);

}  // namespace inlay::ops::cpu
