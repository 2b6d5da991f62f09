// A block's first part, which brings a patch of its input into local memory.
//
// A few channels would leave most of a chunk empty, so FOLD pixels then share one: each pixel's
// chunk also holds those that the next taps along the row would read.

#include "block.cl"
#include "common.cl"
#include "fragments.cl"
#include "pieces.cl"

#define PIXELS (WIDTH * HEIGHT)

INLINE bool is_in_picture(PARAMETERS, Place place) {
  return (Count)place.at[X] < (Count)size1 & (Count)place.at[Y] < (Count)size2;
}

#if COPIES_PIECES && FOLD == 1

#define PIECES (CHANNEL_CHUNKS * CHUNK_DEPTH / PIECE_DEPTH)

INLINE void block_input(PARAMETERS) {
  await_inputs(work);
#pragma unroll 4
  for (uint item = thread_index(); item < PIXELS * PIECES; item += THREADS) {
    const uint pixel = item / PIECES;
    Place from = position_in_patch(ARGUMENTS, pixel % WIDTH, pixel / WIDTH);
    from.at[C] = item % PIECES * PIECE_DEPTH;
    copy_piece(ARGUMENTS, (local Piece*)pixel_to(work, pixel) + item % PIECES, from,
               is_in_picture(ARGUMENTS, from) & from.at[C] < size0, factor_of(PADDING) * 0x10001);
  }
  commit_copies();
  AWAIT_COPIES(0);
}

#else

INLINE uint input_factor(PARAMETERS, Place from, uint element) {
  from.at[C] = FOLD == 1 ? element : element % (CHUNK_DEPTH / FOLD);
  from.at[X] += FOLD == 1 ? 0 : element / (CHUNK_DEPTH / FOLD) * FOLD_STEP;
  if (from.at[C] >= size0) return 0;

  // The load does not wait for the test, so that all of a thread's are under way together.
  const bool inside = is_in_picture(ARGUMENTS, from);
  from.at[X] = inside ? from.at[X] : 0;
  from.at[Y] = inside ? from.at[Y] : 0;
  const uint bits = FACTOR_AT(input, from);
  return inside ? bits : factor_of(PADDING);
}

INLINE void block_input(PARAMETERS) {
  await_inputs(work);
#pragma unroll 4
  for (uint turn = 0; turn < (PIXELS * CHANNEL_CHUNKS + THREADS - 1) / THREADS; ++turn) {
    const uint item = min(turn * THREADS + thread_index(), (uint)(PIXELS * CHANNEL_CHUNKS - 1));
    const uint pixel = item % PIXELS;
    const uint chunk = item / PIXELS % CHANNEL_CHUNKS;
    const Place position = position_in_patch(ARGUMENTS, pixel % WIDTH, pixel / WIDTH);
    Chunk factors;
    MAKE_CHUNK(factors, i, input_factor(ARGUMENTS, position, chunk * CHUNK_DEPTH + i))
    if (item == turn * THREADS + thread_index()) pixel_to(work, pixel)[chunk] = factors;
  }
}

#endif
