// Where a product's result belongs. Each position of its window has a block of phases, and each
// phase has `channels` columns.

#include "common.cl"

// A result that is cropped, or beyond the matrix, gets some other place in the output, and false.
INLINE bool output_place(PARAMETERS, Place position, Count column, Place* place) {
  const Count phase = column / (Count)channels % (Count)(phases_x * phases_y);
  const Index x = first_x + position.at[X] * step_x + phase % (Count)phases_x;
  const Index y = first_y + position.at[Y] * step_y + phase / (Count)phases_x;
  const Index left = BAND(kept_left, 0);
  const Index top = BAND(kept_top, 0);
  const bool kept = (Count)(x - left) < (Count)BAND(kept_width, size1) &
                    (Count)(y - top) < (Count)BAND(kept_height, size2);
  *place = position;
  place->at[C] += column % (Count)channels;
  place->at[X] = kept ? x : left;
  place->at[Y] = kept ? y : top;
  return kept & column < columns;
}
