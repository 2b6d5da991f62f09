// The maximum, or the sum times `scale`, over any axes.

#include "team.cl"

KERNEL reduce(PARAMETERS) {
  const Place place = team_place(ARGUMENTS);
#if MAXIMUM
  local Floats shares[THREADS];
  const Floats result = maximum_at(ARGUMENTS, shares, place);
#else
  local Total shares[THREADS];
  Total share = 0;
#pragma unroll 4
  for (Index i = member(); i < span; i += MEMBERS) {
    const Floats value = LOAD(input, element_of(ARGUMENTS, place, i));
#if QUANTIZED
    share += CONVERT(long, value);
#else
    share += value;
#endif
  }
  const Floats result = CONVERT(float, team_sum(shares, share)) * scale;
#endif
  if (member() == 0 && task() < tasks) finish(ARGUMENTS, result, place);
}
