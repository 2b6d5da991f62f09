// Converts inputs to what a GEMM core multiplies. It is done once for a chunk of pixels, and all
// the panels then read the result.

#include "ops/cpu/kernels/formats.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

// Uses the widest vector that a segment fills. The last one overlaps the one before it, so that
// nothing is read beyond the segment. `convert(tag, vector)` gives a vector of the tag's type.
template <class From, class Tag, class Convert>
HWY_INLINE void convert_rows(const WidenTask& task, const Convert& convert) {
  constexpr int64_t kCount = hn::MaxLanes(Tag());
  const int64_t depth = task.depth.size();
  if constexpr (kCount > 1) {
    if (depth < kCount) return convert_rows<From, hn::Half<Tag>>(task, convert);
  }
  const WidenTask own = task;  // Stores of bytes might alias the original.
  for (int64_t p = 0; p < own.pixels; ++p) {
    auto* to = reinterpret_cast<hn::TFromD<Tag>*>(own.rows[p]);
    for (int64_t segment = 0; segment < own.segments; ++segment, to += depth) {
      const From* from =
          reinterpret_cast<const From*>(own.inputs[segment * own.pixels + p]) + own.depth.begin;
      const auto convert_at = [&](int64_t i) HWY_ATTR {
        hn::StoreU(convert(Tag(), hn::LoadU(hn::Rebind<From, Tag>(), from + i)), Tag(), to + i);
      };
      for (int64_t i = 0; i < depth - kCount; i += kCount) convert_at(i);
      convert_at(depth - kCount);
    }
  }
}

}  // namespace

HWY_FLATTEN void widen(const WidenTask& task) {
  const auto centre = [zero_point = task.input.zero_point](auto tag, auto bytes) HWY_ATTR {
    return hn::Sub(hn::PromoteTo(tag, bytes), hn::Set(tag, zero_point));
  };
  if (task.core == Core::floats) {
    convert_rows<hwy::float16_t, Floats>(
        task, [](auto tag, auto halves) HWY_ATTR { return convert_halves(tag, halves); });
  } else if (task.core == Core::quads) {
    const uint8_t flip = task.input.dtype == dtype_of<QuadInput> ? 0 : 0x80;
    convert_rows<uint8_t, hn::ScalableTag<uint8_t>>(
        task, [flip](auto tag, auto bytes) HWY_ATTR { return hn::Xor(bytes, hn::Set(tag, flip)); });
  } else if (task.input.dtype == DType::u8) {
    convert_rows<uint8_t, hn::ScalableTag<int16_t>>(task, centre);
  } else {
    convert_rows<int8_t, hn::ScalableTag<int16_t>>(task, centre);
  }
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
