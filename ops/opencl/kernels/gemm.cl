// The matrix product of convolutions, deconvolutions and dense layers.
//
// It has a row for each position of the window, and a column for each output channel of a group,
// or for each phase and channel. A work-group computes a tile of TILE_ROWS by TILE_COLUMNS. It goes
// along the depth in steps of CHUNKS 16-byte chunks, and gathers each step's factors into local
// memory, AHEAD steps before it multiplies them. So the im2col matrix never exists.
//
// Threads work in warps of 32. The warps divide the tile, and SLICES sets of them divide each step,
// which keeps a device busy on a layer with few outputs. The slices' sums meet in local memory, in
// a fixed order, and go from there through the epilogue.
//
// A BATCHED product has computed weights, and a group is then a matrix of each operand.

#include "fragments.cl"
#include "scatter.cl"
#include "stages.cl"
#include "window.cl"

#define ROWS (BANDED ? BAND_POSITIONS : rows)
#define STEP_DEPTH (CHUNKS * CHUNK_DEPTH)
#define SLICE_CHUNKS (CHUNKS / SLICES)

// A warp's fragments. Those of neighbouring warps take turns going down, as wgmma has them.
#define DOWN (TILE_ROWS / WARPS_DOWN / 16)
#define ACROSS (TILE_COLUMNS / WARPS_ACROSS / 16)
INLINE uint warp() { return thread_index() / 32; }
INLINE uint fragment_row(int i) { return (i * WARPS_DOWN + warp() % WARPS_DOWN) * 16; }
INLINE uint fragment_column(int j) {
  return (warp() / WARPS_DOWN % WARPS_ACROSS * ACROSS + j) * 16;
}
INLINE uint warp_slice() { return warp() / WARPS_DOWN / WARPS_ACROSS; }

// Weights with a zero point also need each row's own sum. It is the product with a column of ones.
typedef struct {
  Fragment of[DOWN][ACROSS];
  Fragment of_rows[DOWN];
} Sums;

typedef struct {
  Index row;
  Index column;
  Index group;
} Tile;

// A step's lines are the tile's rows and then its columns.
INLINE Lines lines_of(Work work, Count step) {
  const uint count = TILE_ROWS + TILE_COLUMNS;
  return (Lines){work.memory + (uint)(step % BUFFERS) * SIZE_OF_LINES(count, CHUNKS), count,
                 CHUNKS};
}

#include "gemm_fetch.cl"
#include "gemm_store.cl"

#if WARP_GROUPS
#include "gemm_wgmma.cl"
#else

INLINE void publish_copies() {}
INLINE void start_products(Lines lines, Sums* sums) {}
INLINE void await_all_products(Sums* sums) {}

INLINE void finish_products(Lines lines, Sums* sums) {
#if TENSOR_CORES
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int bite = 0; bite < SLICE_CHUNKS; bite += BITE) {
    const uint chunk = warp_slice() * SLICE_CHUNKS + bite;
    Rows down[DOWN];
    UNROLLED for (int i = 0; i < DOWN; ++i) {
      down[i] = rows_at(lines, fragment_row(i), chunk);
      if (ROW_SUMS) accumulate(&sums->of_rows[i], down[i], columns_full_of(0x01010101));
    }
    UNROLLED for (int j = 0; j < ACROSS; ++j) {
      const Columns across = columns_at(lines, TILE_ROWS + fragment_column(j), chunk);
      UNROLLED for (int i = 0; i < DOWN; ++i) accumulate(&sums->of[i][j], down[i], across);
    }
  }
}

#endif

INLINE void gemm(PARAMETERS) {
  const Count tiles_across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
  const Count tiles_down = (ROWS + TILE_ROWS - 1) / TILE_ROWS;
  const Tile tile = {.row = work.index / tiles_across % tiles_down * TILE_ROWS,
                     .column = work.index % tiles_across * TILE_COLUMNS,
                     .group = work.index / tiles_across / tiles_down % groups};

  // Constant weights set out while the step before is still at work.
  if (BATCHED) await_inputs(work);
  UNROLLED for (int step = 0; step < AHEAD; ++step) {
    if (step < steps) fetch_columns(ARGUMENTS, tile, step);
  }
  if (!BATCHED) await_inputs(work);
  UNROLLED for (int step = 0; step < AHEAD; ++step) {
    if (step < steps) fetch_rows(ARGUMENTS, tile, step);
    commit_copies();
  }
  Pending pending[BATCH];
  if (READS_EARLY) read_batch(ARGUMENTS, tile, 0, pending);

  Sums sums = {0};
#pragma unroll 1
  for (Count step = 0; step < steps; ++step) {
    AWAIT_COPIES(AHEAD - 1);
    publish_copies();
    sync_group();
    start_products(lines_of(work, step), &sums);
    if (AHEAD < steps && step + AHEAD < steps) {
      fetch_rows(ARGUMENTS, tile, step + AHEAD);
      fetch_columns(ARGUMENTS, tile, step + AHEAD);
    }
    commit_copies();
    finish_products(lines_of(work, step), &sums);
  }
  await_all_products(&sums);

  sync_group();
  lay_out(&sums, (local Sum*)work.memory);
  sync_group();
#pragma unroll 1
  for (uint turn = 0; turn < TURNS; turn += BATCH) {
    if (!READS_EARLY) read_batch(ARGUMENTS, tile, turn, pending);
    store_batch(ARGUMENTS, turn, pending);
  }
}
