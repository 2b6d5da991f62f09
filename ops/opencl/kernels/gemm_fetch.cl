// Brings one step of a tile's factors into local memory.
//
// Padding, and the depth beyond the last tap, hold the input's zero point. Rows and columns beyond
// the matrix may hold anything, since their results are never stored.

#include "pieces.cl"

// Where the sizes are compiled in and the tiles fit, no test is left.
INLINE bool is_beyond(Index line, Index lines, int tile_lines) {
  return lines % tile_lines != 0 && line >= lines;
}

// Of a row's window. A group has `group_channels` channels.
INLINE Place position_of(PARAMETERS, Tile tile, Count row, Index group_channels) {
  const Count pixel = BATCHED ? tile.group * rows + row : row;
  const Count width = BAND(width, output_x);
  const Count height = BAND(height, output_y);
  const Place position = {{BATCHED ? 0 : tile.group * group_channels, BAND(left, 0) + pixel % width,
                           BAND(top, 0) + pixel / width % height,
                           BAND(image, pixel / width / height)}};
  return position;
}

// Finds the input element that the matrix has at a position and a depth. False if there is none.
INLINE bool locate(PARAMETERS, Place position, Count k, Place* from) {
  const bool fills_steps = taps * depth == steps * STEP_DEPTH;
  const Count tap = taps == 1 ? 0 : k / (Count)depth;
  const Index kx = tap % (Count)kernel_x;
  const Index ky = tap / (Count)kernel_x;
  *from = position;
  from->at[C] += k - tap * depth;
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
  return (fills_steps || k < taps * depth) &
         (unpadded || is_inside(ARGUMENTS, from->at[X], from->at[Y]));
}

// Four bytes of padding.
INLINE uint padding(PARAMETERS) { return QUANTIZED ? ((int)input_zero & 0xFF) * 0x01010101u : 0; }

#if COPIES_PIECES

#define PIECES (STEP_DEPTH / PIECE_DEPTH)

// Neighbouring threads copy neighbouring pieces of a row.
INLINE void fetch_rows(PARAMETERS, Tile tile, Index step) {
  FOR_EACH_ITEM(item, TILE_ROWS * PIECES) {
    const uint row = item / PIECES;
    const uint piece = (THREADS % PIECES == 0 ? thread_index() : item) % PIECES;
    const bool spare = is_beyond(tile.row + row, ROWS, TILE_ROWS);
    if (NVIDIA && spare) continue;
    local Chunk* chunk = chunk_at(lines_of(work, step), row, piece * PIECE_BYTES / 16);
    Place from;
    const bool found = locate(ARGUMENTS, position_of(ARGUMENTS, tile, tile.row + row, depth),
                              step * STEP_DEPTH + piece * PIECE_DEPTH, &from);
    copy_piece(ARGUMENTS, (local Piece*)chunk + piece % (16 / PIECE_BYTES), from, found & !spare,
               padding(ARGUMENTS));
  }
}

#else

INLINE uint row_factor(PARAMETERS, Place position, Count k) {
  Place from;
  return locate(ARGUMENTS, position, k, &from) ? FACTOR_AT(input, from) : padding(ARGUMENTS) & 0xFF;
}

// Any layout and type. Neighbouring threads take neighbouring rows.
INLINE void fetch_rows(PARAMETERS, Tile tile, Index step) {
  FOR_EACH_ITEM(item, TILE_ROWS * CHUNKS) {
    const uint row = (THREADS % TILE_ROWS == 0 ? thread_index() : item) % TILE_ROWS;
    const uint chunk = THREADS == TILE_ROWS ? turn : item / TILE_ROWS;
    if (is_beyond(tile.row + row, ROWS, TILE_ROWS)) continue;
    const Place position = position_of(ARGUMENTS, tile, tile.row + row, depth);
    const Count k = step * STEP_DEPTH + chunk * CHUNK_DEPTH;
    MAKE_CHUNK(*chunk_at(lines_of(work, step), row, chunk), i,
               row_factor(ARGUMENTS, position, k + i))
  }
}

#endif

#if BATCHED

// The weights have the columns along C and the depth along X, in any layout.
INLINE uint column_factor(PARAMETERS, Place from, Index k) {
  from.at[X] = k;
  return k < depth ? FACTOR_AT(weights, from) : 0;
}

INLINE void fetch_columns(PARAMETERS, Tile tile, Index step) {
  FOR_EACH_ITEM(item, TILE_COLUMNS * CHUNKS) {
    const uint column = weights_stride0 == 1 ? item % TILE_COLUMNS : item / CHUNKS;
    const uint chunk = weights_stride0 == 1 ? item / TILE_COLUMNS : item % CHUNKS;
    if (is_beyond(tile.column + column, columns, TILE_COLUMNS)) continue;
    Place from = position_of(ARGUMENTS, tile, 0, 0);
    from.at[C] = tile.column + column;
    const Index k = step * STEP_DEPTH + chunk * CHUNK_DEPTH;
    MAKE_CHUNK(*chunk_at(lines_of(work, step), TILE_ROWS + column, chunk), i,
               column_factor(ARGUMENTS, from, k + i))
  }
}

#else

// The weights have the depth along C, a column at each X and a group at each Y.
INLINE void fetch_columns(PARAMETERS, Tile tile, Index step) {
  FOR_EACH_ITEM(item, TILE_COLUMNS * CHUNKS) {
    const uint column = item / CHUNKS;
    const uint chunk = item % CHUNKS;
    const bool spare = is_beyond(tile.column + column, columns, TILE_COLUMNS);
    if (NVIDIA && spare) continue;
    const Place from = {
        {step * STEP_DEPTH + chunk * CHUNK_DEPTH, spare ? 0 : tile.column + column, tile.group}};
    copy_chunk_or_zero(chunk_at(lines_of(work, step), TILE_ROWS + column, chunk), AT(weights, from),
                       true);
  }
}

#endif
