// Brings one step of a tile's factors into local memory.
//
// Padding, and the depth beyond the last tap, hold the input's zero point. Rows and columns beyond
// the matrix are left as they are, since their results are never stored.

// NVIDIA's copies bypass the registers, and finish in the order of their commits. They go through
// the first-level cache, since many work-groups that ask the second for one line have to queue.
#if NVIDIA
#define COPY(Type, to, from)                                                     \
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"                       \
               :                                                                 \
               : "r"((uint)(size_t)(to)), "l"((size_t)(from)), "n"(sizeof(Type)) \
               : "memory")
INLINE void commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }
INLINE void await_oldest_copies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(AHEAD - 1) : "memory");
}
#else
#define COPY(Type, to, from) (*(local Type*)(to) = *(global const Type*)(from))
INLINE void commit_copies() {}
INLINE void await_oldest_copies() {}
#endif

// Shares out `count` items among the work-group's threads.
#define FOR_EACH_ITEM(item, count)                                 \
  _Pragma("unroll") for (uint turn = 0, item = thread_index();     \
                         turn < ((count) + THREADS - 1) / THREADS; \
                         ++turn, item += THREADS) if ((count) % THREADS == 0 || item < (count))

// Where the sizes are compiled in and the tiles fit, no test is left.
INLINE bool is_beyond(Index line, Index lines, int tile_lines) {
  return lines % tile_lines != 0 && line >= lines;
}

INLINE Place position_of(PARAMETERS, Count pixel) {
  const Count line = pixel / (Count)output_x;
  const Place position = {
      {0, pixel % (Count)output_x, line % (Count)output_y, line / (Count)output_y}};
  return position;
}

// Finds the input element that the matrix has at a position and a depth. False if there is none.
INLINE bool locate(PARAMETERS, Tile tile, Place position, Count k, Place* from) {
  const Count tap = k / (Count)depth;
  const Index kx = tap % (Count)kernel_x;
  const Index ky = tap / (Count)kernel_x;
  *from = position;
  from->at[C] = tile.group * depth + k % (Count)depth;
#if TRANSPOSED
  // A deconvolution's tap reaches only those outputs that it meets on its stride.
  const Index x = position.at[X] + begin_x - kx * dilation_x;
  const Index y = position.at[Y] + begin_y - ky * dilation_y;
  from->at[X] = x % stride_x == 0 ? x / stride_x : -1;
  from->at[Y] = y % stride_y == 0 ? y / stride_y : -1;
#else
  from->at[X] = tap_x(ARGUMENTS, position.at[X], kx);
  from->at[Y] = tap_y(ARGUMENTS, position.at[Y], ky);
#endif
  return tap < taps & (unpadded || is_inside(ARGUMENTS, from->at[X], from->at[Y]));
}

// Four bytes of padding.
INLINE uint padding(PARAMETERS) { return QUANTIZED ? ((int)input_zero & 0xFF) * 0x01010101u : 0; }

// A piece is as many channels as lie together and aligned, in the input and in the matrix.
#define PIECE_DEPTH (input_RUN < DEPTH_RUN ? input_RUN : DEPTH_RUN)
#define PIECE_BYTES (PIECE_DEPTH * weights_BYTES)

#if input_BYTES == weights_BYTES && PIECE_DEPTH > 1 && PIECE_BYTES >= 4

#if PIECE_BYTES == 16
typedef uint4 Piece;
#elif PIECE_BYTES == 8
typedef uint2 Piece;
#else
typedef uint Piece;
#endif
#define PIECES (STEP_DEPTH / PIECE_DEPTH)

// Neighbouring threads copy neighbouring pieces of a row.
INLINE void fetch_rows(PARAMETERS, Tile tile, Index step, local Chunk* lines) {
  FOR_EACH_ITEM(item, TILE_ROWS * PIECES) {
    const uint row = item / PIECES;
    const uint piece = (THREADS % PIECES == 0 ? thread_index() : item) % PIECES;
    if (is_beyond(tile.row + row, rows, TILE_ROWS)) continue;
    local Piece* to = (local Piece*)(lines + row * PITCH) + piece;
    Place from;
    if (!locate(ARGUMENTS, tile, position_of(ARGUMENTS, tile.row + row),
                step * STEP_DEPTH + piece * PIECE_DEPTH, &from)) {
      *to = (Piece)padding(ARGUMENTS);
    } else {
      COPY(Piece, to, AT(input, from));
    }
  }
}

#else

// The bits of an input element as a factor.
INLINE uint factor_at(PARAMETERS, Place from) {
#if weights_BYTES == 1
  return (uchar)*AT(input, from);
#elif weights_BYTES == 4
  return as_uint(*AT(input, from));
#elif input_BYTES == 4
  return narrow(*AT(input, from));
#else
  return *AT(input, from);
#endif
}

// Any layout and type, an element at a time. Neighbouring threads take neighbouring rows.
INLINE void fetch_rows(PARAMETERS, Tile tile, Index step, local Chunk* lines) {
  FOR_EACH_ITEM(item, TILE_ROWS * CHUNKS) {
    const uint row = (THREADS % TILE_ROWS == 0 ? thread_index() : item) % TILE_ROWS;
    const uint chunk = THREADS == TILE_ROWS ? turn : item / TILE_ROWS;
    if (is_beyond(tile.row + row, rows, TILE_ROWS)) continue;
    const Place position = position_of(ARGUMENTS, tile.row + row);
    uint words[4] = {0};
#pragma unroll
    for (int i = 0; i < CHUNK_DEPTH; ++i) {
      Place from;
      uint bits = padding(ARGUMENTS) & 0xFF;
      if (locate(ARGUMENTS, tile, position, step * STEP_DEPTH + chunk * CHUNK_DEPTH + i, &from)) {
        bits = factor_at(ARGUMENTS, from);
      }
      words[i * weights_BYTES / 4] |= bits << (i * weights_BYTES % 4 * 8);
    }
    lines[row * PITCH + chunk] = (Chunk)(words[0], words[1], words[2], words[3]);
  }
}

#endif

// The weights have the depth along C, a column at each X and a group at each Y.
INLINE void fetch_columns(PARAMETERS, Tile tile, Index step, local Chunk* lines) {
  FOR_EACH_ITEM(item, TILE_COLUMNS * CHUNKS) {
    const Index column = item / CHUNKS;
    const Index chunk = item % CHUNKS;
    if (is_beyond(tile.column + column, columns, TILE_COLUMNS)) continue;
    const Place from = {
        {step * STEP_DEPTH + chunk * CHUNK_DEPTH, tile.column + column, tile.group}};
    COPY(Chunk, lines + column * PITCH + chunk, AT(weights, from));
  }
}

INLINE void fetch(PARAMETERS, Tile tile, Index step, local Chunk* lines) {
  fetch_columns(ARGUMENTS, tile, step, lines + TILE_ROWS * PITCH);
  fetch_rows(ARGUMENTS, tile, step, lines);
}
