// What dispatch.cc finds for this instruction set.

#include "ops/cpu/kernels/simd.h"

namespace inlay::ops::cpu::HWY_NAMESPACE {

static_assert(kMaxPanelVectors * kLanes <= kMaxTileWidth);

extern constexpr Kernels kKernels = {
    .name = INLAY_INSTRUCTION_SET,
    .lanes = kLanes,
    .panel_vectors = kPanelVectors,
    .max_panel_vectors = kMaxPanelVectors,
    .gemm = gemm,
    .widen = widen,
    .depthwise = depthwise,
    .filter_to_points = filter_to_points,
    .to_points = to_points,
    .from_points = from_points,
    .gather = gather,
    .sum = sum,
    .fold = fold,
};

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
