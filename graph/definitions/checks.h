// Checks of attributes, which may have come from a damaged or hostile file.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "inlay/types.h"

namespace inlay::graph {

// A tensor has at most 2^44 elements. These limits are far above what any network needs, and keep
// every sum of `size * step` and lengths within 64 bits.
inline constexpr int64_t kMaxStep = int64_t{1} << 16;    // A stride or a dilation.
inline constexpr int64_t kMaxLength = int64_t{1} << 31;  // A kernel, a pad or a count of groups.

// Both bounds are inclusive.
void check_range(std::string_view name, int64_t value, int64_t lowest, int64_t highest);

template <class Enum>
void check_enum(std::string_view name, Enum value, Enum last) {
  check_range(name, static_cast<int64_t>(value), 0, static_cast<int64_t>(last));
}

inline void check_dtype(DType dtype) { check_enum("the element type", dtype, DType::boolean); }

// The positions that `axes` mean among `rank` axes. Throws if one comes twice.
Sizes resolve_axes(const Sizes& axes, size_t rank);

}  // namespace inlay::graph
