// Centres and scales each span by its own mean and variance. The scale and bias are stages.

#include "team.cl"

INLINE float mean_of(PARAMETERS, local Floats* shares, Floats share) {
  const Floats sums = OWN(team_sum)(shares, share);
  return dot(sums, (Floats)1) / (float)(span * LANES);
}

INLINE void normalize_span(PARAMETERS) {
  local Floats* shares = (local Floats*)work.memory;
  const Place first = team_place(ARGUMENTS);

  float mean = 0;
  if (CENTRED_SPAN) {
    Floats sum = 0;
    FOR_EACH_SHARE(i) sum += LOAD(input, element_of(ARGUMENTS, first, i));
    mean = mean_of(ARGUMENTS, shares, sum);
  }

  Floats squares = 0;
  FOR_EACH_SHARE(i) {
    const Floats deviation = LOAD(input, element_of(ARGUMENTS, first, i)) - mean;
    squares = fma(deviation, deviation, squares);
  }
  const float factor = rsqrt(mean_of(ARGUMENTS, shares + THREADS, squares) + epsilon);

  if (task(work) >= ALL_TEAMS) return;
  FOR_EACH_SHARE(i) {
    const Place place = element_of(ARGUMENTS, first, i);
    finish(ARGUMENTS, (LOAD(input, place) - mean) * factor, place);
  }
}
