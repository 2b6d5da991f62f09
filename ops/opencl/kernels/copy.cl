// Moves elements: between layouts, or for a Pad, a Slice or an InsertZeros.
//
// FOLLOW_SOURCES sets `from` along the axes that have a table of sources. A negative source means
// `fill`. An f32 tensor may be stored as f16 on either side, so it goes BY_VALUE.

#include "common.cl"

#if BY_VALUE
#define MOVE(t, from, to) STORE(output, to, LOAD(t, from))
#else
#define MOVE(t, from, to) WRITE(output, to, READ(t, from))
#endif

INLINE void copy(PARAMETERS) {
  CLAIM(place);
  Place from = place;
  FOLLOW_SOURCES
#if FILLS
#pragma unroll
  for (int axis = 0; axis < RANK; ++axis) {
    if (from.at[axis] >= 0) continue;
    MOVE(fill, place, place);
    return;
  }
#endif
  MOVE(input, from, place);
}
