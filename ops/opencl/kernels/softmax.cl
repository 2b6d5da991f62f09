// Softmax along any axis, with one lane. The quantised form is SoftmaxTable of ops/quantization.h.

#include "team.cl"

INLINE Total share_of(PARAMETERS, Place place, float peak) {
#if QUANTIZED
  const Place distance = {{peak - LOAD(input, place)}};
  return *AT(shares, distance);
#else
  return exp(LOAD(input, place) - peak);
#endif
}

INLINE float result_of(PARAMETERS, Total share, Total total) {
#if QUANTIZED
  const Place first = {{0}};
  const long steps = share * *AT(unit, first) / total;
  return stage_clamp((steps + (1 << (UNIT_BITS - 1))) >> UNIT_BITS, lowest, highest);
#else
  return share / total;
#endif
}

INLINE void softmax(PARAMETERS) {
  local Total* totals = (local Total*)work.memory;
  local float* peaks = (local float*)(totals + THREADS);
  const Place line = team_place(ARGUMENTS);
  const float peak = maximum_at(ARGUMENTS, peaks, line);

  Total total = 0;
  FOR_EACH_SHARE(i) { total += share_of(ARGUMENTS, element_of(ARGUMENTS, line, i), peak); }
  total = OWN(team_sum)(totals, total);

  if (task(work) >= ALL_TEAMS) return;
  FOR_EACH_SHARE(i) {
    const Place place = element_of(ARGUMENTS, line, i);
    finish(ARGUMENTS, result_of(ARGUMENTS, share_of(ARGUMENTS, place, peak), total), place);
  }
}
