// Seeded networks over pictures, for banded execution: residuals, skips, pooling, resizing, both
// deconvolutions, pads, crops and pixel shuffles, in one or two dimensions, with a few layers that
// need whole tensors.

#pragma once

#include <cstdint>

#include "tests/support/networks.h"

namespace inlay::testing {

// `dtype` is f32, or a byte type for a network that is quantised throughout.
Network random_picture_graph(uint32_t seed, DType dtype = DType::f32);

}  // namespace inlay::testing
