// Takes a tile's sums from the warps' fragments to the output, by way of local memory. There the
// slices are added, and the threads regroup so that neighbours write neighbouring elements.

// A row of sums is followed by the row's own sum, in lanes that also stagger the banks.
#define SUM_PITCH (TILE_COLUMNS + LANES)
#define ROW_ITEMS (TILE_COLUMNS / LANES)
#define TILE_ITEMS (TILE_ROWS * ROW_ITEMS)

// A thread reads this many items' operands before it writes any, since for all the compiler knows
// a write could change them.
#define BATCH (TILE_ITEMS < 4 * THREADS ? 1 : 4)

// `table` is at the warp's first row.
INLINE void lay_out(const Sums* sums, local Sum* table, int column) {
  const int thread = thread_index() % 32;
#pragma unroll
  for (int i = 0; i < DOWN; ++i) {
    local Sum* upper = table + (i * 16 + thread / 4) * SUM_PITCH;
    local Sum* lower = upper + 8 * SUM_PITCH;
#pragma unroll
    for (int j = 0; j < ACROSS; ++j) {
      const int left = column + j * 8 + thread % 4 * 2;
      upper[left] = sums->of[i][j].x;
      upper[left + 1] = sums->of[i][j].y;
      lower[left] = sums->of[i][j].z;
      lower[left + 1] = sums->of[i][j].w;
    }
    if (ROW_SUMS && column == 0 && thread % 4 == 0) {
      upper[TILE_COLUMNS] = sums->of_rows[i].x;
      lower[TILE_COLUMNS] = sums->of_rows[i].z;
    }
  }
}

// The layer's result before its stages. `entry` is the column's place in the tables of constants.
INLINE Floats layer_result(PARAMETERS, local const Sum* row, int column, Place entry) {
#if QUANTIZED
  // The sum of (x - zx)(w - zw) is that of xw, less zw times that of x, less zx times that of
  // w - zw. The last is part of the bias.
  typedef WIDE(uint) Wrapping;
  Wrapping sum = REINTERPRET(uint, READ(bias, entry));
#pragma unroll
  for (int slice = 0; slice < SLICES; ++slice, row += TILE_ROWS * SUM_PITCH) {
    sum += *(local const Wrapping*)(row + column);
#if ROW_SUMS
    sum -= REINTERPRET(uint, READ(zero_points, entry)) * as_uint(row[TILE_COLUMNS]);
#endif
  }
  return REINTERPRET(float, sum);
#else
  Floats sum = *(local const Floats*)(row + column);
#pragma unroll
  for (int slice = 1; slice < SLICES; ++slice) {
    sum += *(local const Floats*)(row + slice * TILE_ROWS * SUM_PITCH + column);
  }
  return fma(sum, READ(scale, entry), READ(bias, entry));
#endif
}

// Finds a result's place in the output, where each position has a block of phases. One that is
// cropped, or beyond the matrix, gets some other place, and false.
INLINE bool output_place(PARAMETERS, Index row, Count column, Index group, Place* place) {
  const Count phase = column / (Count)channels % (Count)(phases_x * phases_y);
  *place = position_of(ARGUMENTS, min(row, (Index)rows - 1));
  const Index x = first_x + place->at[X] * step_x + phase % (Count)phases_x;
  const Index y = first_y + place->at[Y] * step_y + phase / (Count)phases_x;
  const bool kept = (Count)x < (Count)size1 & (Count)y < (Count)size2;
  place->at[C] = group * channels + column % (Count)channels;
  place->at[X] = kept ? x : 0;
  place->at[Y] = kept ? y : 0;
  return kept & row < rows & column < columns;
}

INLINE void store_tile(PARAMETERS, Tile tile, local const Sum* table) {
  for (uint first = thread_index(); first < TILE_ITEMS; first += BATCH * THREADS) {
    Floats results[BATCH];
    Place places[BATCH];
    bool wanted[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const uint item = first + i * THREADS;
      const uint row = CHANNELS_LAST ? item / ROW_ITEMS : item % TILE_ROWS;
      const uint column = (CHANNELS_LAST ? item % ROW_ITEMS : item / TILE_ROWS) * LANES;
      const Place entry = {{min(tile.column + (Index)column, (Index)columns - LANES), tile.group}};
      wanted[i] =
          output_place(ARGUMENTS, tile.row + row, tile.column + column, tile.group, &places[i]);
      results[i] = apply_stages(
          ARGUMENTS, layer_result(ARGUMENTS, table + row * SUM_PITCH, column, entry), places[i]);
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      if (wanted[i]) STORE(output, places[i], results[i]);
    }
  }
}
