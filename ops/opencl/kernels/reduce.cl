// The maximum, or the sum times `scale`, over any axes.

#include "team.cl"

INLINE void reduce(PARAMETERS) {
  const Place place = team_place(ARGUMENTS);
#if MAXIMUM
  local Floats* shares = (local Floats*)work.memory;
  const Floats result = maximum_at(ARGUMENTS, shares, place);
#else
  local Total* shares = (local Total*)work.memory;
  Total share = 0;
  FOR_EACH_SHARE(i) {
    const Floats value = LOAD(input, element_of(ARGUMENTS, place, i));
#if QUANTIZED
    share += CONVERT(long, value);
#else
    share += value;
#endif
  }
  const Floats result = CONVERT(float, OWN(team_sum)(shares, share)) * scale;
#endif
  if (member() == 0 && task(work) < ALL_TEAMS) finish(ARGUMENTS, result, place);
}
