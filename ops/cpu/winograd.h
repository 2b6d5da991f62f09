// Winograd's convolution: a tile of outputs for about one multiplication each, whatever the size of
// the filter. kernels/toom_cook.h has the algebra.
//
// A chunk of tiles is taken to its points, multiplied there by one small GEMM for each point, and
// brought back, all within the cache. winograd_design.h picks the sizes.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ops/cpu/convolution.h"

namespace inlay::ops::cpu {

std::optional<Decline> decline_winograd(const Layer& layer);

// With the size of tile that is the cheapest, at the request's price for a byte.
std::unique_ptr<Convolution> winograd_convolution(const Kernels& kernels, const Layer& layer,
                                                  const Request& request);

// What one of those saves, as a proposal's reason.
std::string describe_winograd(const Convolution& convolution, const graph::Geometry& geometry);

}  // namespace inlay::ops::cpu
