// Takes a tile's sums from the warps' fragments to the output, by way of local memory. There the
// slices are added, and the threads regroup so that neighbours write neighbouring elements.

// A row of sums is followed by the row's own sum, in lanes that also stagger the banks.
#define SUM_PITCH (TILE_COLUMNS + (LANES == 4 && CHANNELS_LAST ? 8 : LANES))
#define ROW_ITEMS (TILE_COLUMNS / LANES)
#define TILE_ITEMS (TILE_ROWS * ROW_ITEMS)
#define TURNS ((TILE_ITEMS + THREADS - 1) / THREADS)

// A thread reads a batch of items' operands before it writes any, so that it waits for them once.
// If that is all of its items, it does not wait at all: it reads them before the products.
#define MOST_BATCH (NVIDIA ? 8 : 4)
#define BATCH (TURNS < MOST_BATCH ? TURNS : MOST_BATCH)
#define READS_EARLY (NVIDIA && TURNS == BATCH && LANES == 4 && CHANNELS_LAST)

INLINE void lay_out(const Sums* sums, local Sum* table) {
  UNROLLED for (int i = 0; i < DOWN; ++i) {
    UNROLLED for (int k = 0; k < 8; k += 2) {
      local Sum* row =
          table + (warp_slice() * TILE_ROWS + fragment_row(i) + row_of_sum(k)) * SUM_PITCH;
      UNROLLED for (int j = 0; j < ACROSS; ++j) {
        local uint* to = (local uint*)row + fragment_column(j) + column_of_sum(k);
        const uint2 two = {as_uint(total(&sums->of[i][j], k)),
                           as_uint(total(&sums->of[i][j], k + 1))};
        if (SUM_PITCH % 2 == 0) *(local uint2*)to = two;
        if (SUM_PITCH % 2 != 0) vstore2(two, 0, to);
      }
      if (ROW_SUMS && fragment_column(0) + column_of_sum(k) == 0) {
        row[TILE_COLUMNS] = sums->of_rows[i].at[k];
      }
    }
  }
}

// An item of the tile, with all that its result needs from global memory.
typedef struct {
  Place place;
  bool wanted;
  Operands operands;
#if QUANTIZED
  Ints offset;
  Ints zero_point;
#else
  Floats offset;
  Floats factor;
#endif
} Pending;

INLINE uint item_row(uint turn) {
  const uint item = turn * THREADS + thread_index();
  return (CHANNELS_LAST ? item / ROW_ITEMS : item) % TILE_ROWS;
}
INLINE uint item_column(uint turn) {
  const uint item =
      (CHANNELS_LAST && THREADS % ROW_ITEMS == 0 ? 0 : turn * THREADS) + thread_index();
  return (CHANNELS_LAST ? item : item / TILE_ROWS) % ROW_ITEMS * LANES;
}

INLINE void read_batch(PARAMETERS, Tile tile, uint first, Pending* batch) {
  UNROLLED for (int i = 0; i < BATCH; ++i) {
    Pending* item = &batch[i];
    const Index row = tile.row + item_row(first + i);
    const Index column = tile.column + item_column(first + i);
    const bool spare = (TILE_ITEMS % (BATCH * THREADS) != 0 &&
                        (first + i) * THREADS + thread_index() >= TILE_ITEMS) ||
                       is_beyond(row, ROWS, TILE_ROWS);
    const Place position = position_of(ARGUMENTS, tile, spare ? 0 : row, channels);
    item->wanted = output_place(ARGUMENTS, position, column, &item->place) & !spare;
    item->operands = read_operands(ARGUMENTS, item->place);

    const Place entry = {{min(column, (Index)columns - LANES), tile.group}};
#if !BATCHED
    item->offset = READ(bias, entry);
#endif
#if ROW_SUMS
    item->zero_point = READ(zero_points, entry);
#elif !QUANTIZED && !BATCHED
    item->factor = READ(scale, entry);
#endif
  }
}

// The layer's result before its stages.
INLINE Floats layer_result(local const Sum* row, uint column, const Pending* item) {
#if QUANTIZED
  // The sum of (x - zx)(w - zw) is that of xw, less zw times that of x, less zx times that of
  // w - zw. The last is part of the bias.
  WIDE(uint) sum = REINTERPRET(uint, item->offset);
  UNROLLED for (int slice = 0; slice < SLICES; ++slice, row += TILE_ROWS * SUM_PITCH) {
    sum += *(local const WIDE(uint)*)(row + column);
    if (ROW_SUMS) sum -= REINTERPRET(uint, item->zero_point) * as_uint(row[TILE_COLUMNS]);
  }
  return REINTERPRET(float, sum);
#else
  Floats sum = *(local const Floats*)(row + column);
  UNROLLED for (int slice = 1; slice < SLICES; ++slice) {
    sum += *(local const Floats*)(row + slice * TILE_ROWS * SUM_PITCH + column);
  }
  return BATCHED ? sum : fma(sum, item->factor, item->offset);
#endif
}

INLINE void store_batch(PARAMETERS, uint first, const Pending* batch) {
  UNROLLED for (int i = 0; i < BATCH; ++i) {
    if (!batch[i].wanted) continue;
    local const Sum* row = (local const Sum*)work.memory + item_row(first + i) * SUM_PITCH;
    const Floats result = layer_result(row, item_column(first + i), &batch[i]);
    STORE(output, batch[i].place, apply_stages(ARGUMENTS, result, batch[i].operands));
  }
}
