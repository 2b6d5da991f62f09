// A chain of elementwise operators, with no layer before it to fuse into.

#include "stages.cl"

INLINE void elementwise(PARAMETERS) {
  CLAIM(place);
#if FROM_INTEGERS
  finish(ARGUMENTS, CONVERT(float, READ(input, place)), place);
#else
  finish(ARGUMENTS, LOAD(input, place), place);
#endif
}
