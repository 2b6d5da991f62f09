// How the input comes into local memory as factors: COPIES_PIECES of as many channels as lie
// together and aligned, both there and here, or else an element at a time.

#include "fragments.cl"

#define PIECE_DEPTH (input_RUN < DEPTH_RUN ? input_RUN : DEPTH_RUN)
#define PIECE_BYTES (PIECE_DEPTH * FACTOR_BYTES)
#define COPIES_PIECES (input_BYTES == FACTOR_BYTES && PIECE_DEPTH > 1 && PIECE_BYTES >= 4)

#if PIECE_BYTES == 16
typedef uint4 Piece;
#elif PIECE_BYTES == 8
typedef uint2 Piece;
#else
typedef uint Piece;
#endif

// `filler` is four bytes of what a piece holds if it is not `found`.
INLINE void copy_piece(PARAMETERS, local Piece* to, Place from, bool found, uint filler) {
#if NVIDIA
  if (filler == 0 || found) {
#if PIECE_BYTES == 16
    copy_chunk_or_zero(to, AT(input, from), found);
#else
    COPY_OR_ZERO(Piece, to, AT(input, from), found);
#endif
  } else {
    *to = filler;
  }
#else
  // The load does not wait for the test, so that all of a thread's are under way together.
  const Piece piece = *(global const Piece*)(found ? (global uchar*)AT(input, from) : input_buffer);
  *to = found ? piece : (Piece)filler;
#endif
}
