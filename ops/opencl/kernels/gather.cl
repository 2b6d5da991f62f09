// Looks up slices of the input along one axis. That is the kernel's last, which the result lacks.

#include "stages.cl"

INLINE void gather(PARAMETERS) {
  CLAIM(place);
  const long index = *AT(indices, place);
  const bool valid = index >= -(long)choices && index < choices;
  Place from = place;
  from.at[RANK - 1] = !valid ? 0 : index < 0 ? index + choices : index;
  finish(ARGUMENTS, valid ? LOAD(input, from) : NAN, place);
}
