// Resizes along two axes, DOWN and ACROSS, each with the tables of graph::Sample.

#include "stages.cl"

INLINE Floats load_corner(PARAMETERS, Place place, bool lower, bool right) {
  Place from = place;
  from.at[DOWN] = lower ? *AT(down_high, place) : *AT(down_low, place);
  from.at[ACROSS] = right ? *AT(across_high, place) : *AT(across_low, place);
  return LOAD(input, from);
}

// With no weight the second sample plays no part, even if it is infinite.
INLINE Floats between(Floats low, Floats high, float weight) {
  return weight == 0 ? low : (1 - weight) * low + weight * high;
}

// As in ops/quantization.h.
INLINE float blend_weight(float down, float across) { return rint(down * across * BLEND_UNIT); }

INLINE void resize(PARAMETERS) {
  CLAIM(place);
  Floats result = load_corner(ARGUMENTS, place, false, false);
#if LINEAR
  const Floats right = load_corner(ARGUMENTS, place, false, true);
  const Floats lower = load_corner(ARGUMENTS, place, true, false);
  const Floats lower_right = load_corner(ARGUMENTS, place, true, true);
  const float down = *AT(down_weight, place);
  const float across = *AT(across_weight, place);
#if QUANTIZED
  result = blend_weight(1 - down, 1 - across) * result + blend_weight(1 - down, across) * right +
           blend_weight(down, 1 - across) * lower + blend_weight(down, across) * lower_right;
#else
  result = between(between(result, right, across), between(lower, lower_right, across), down);
#endif
#endif
  finish(ARGUMENTS, result, place);
}
