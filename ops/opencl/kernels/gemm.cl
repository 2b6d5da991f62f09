// The one matrix product: convolutions, deconvolutions and dense layers.
//
// It has a row for each position of the window, and a column for each output channel of a group,
// or for each phase and channel. A work-group computes a tile of TILE_ROWS by TILE_COLUMNS. It goes
// along the depth in steps of CHUNKS 16-byte chunks, and gathers each step's factors into local
// memory, AHEAD steps before it multiplies them. So the im2col matrix never exists.
//
// Threads work in warps of 32. The warps divide the tile, and SLICES sets of them divide each step,
// which keeps a device busy on a layer with few outputs. The slices' sums meet in local memory, in
// a fixed order, and go from there through the epilogue.

#include "stages.cl"
#include "window.cl"

// In local memory a step is the tile's rows and then its columns, a line each. A line has a spare
// chunk, so that eight neighbours begin in eight different banks.
typedef uint4 Chunk;
#define PITCH (CHUNKS + 1)
#define STEP_CHUNKS ((TILE_ROWS + TILE_COLUMNS) * PITCH)

typedef JOIN(stored_, weights_TYPE) Factor;
#define CHUNK_DEPTH (16 / weights_BYTES)
#define STEP_DEPTH (CHUNKS * CHUNK_DEPTH)

// A warp's part of the tile is made of fragments of 16 rows by 8 columns. Of each, thread t holds
// rows t / 4 and t / 4 + 8 in columns t % 4 * 2 and the next, which is what mma.sync asks for.
#define DOWN (TILE_ROWS / WARPS_DOWN / 16)
#define ACROSS (TILE_COLUMNS / WARPS_ACROSS / 8)
#if QUANTIZED
typedef int Sum;
typedef int4 Fragment;
#else
typedef float Sum;
typedef float4 Fragment;
#endif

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

#include "gemm_fetch.cl"
#if TENSOR_CORES
#include "gemm_mma.cl"
#else
#include "gemm_dot.cl"
#endif
#include "gemm_store.cl"

KERNEL gemm(PARAMETERS) {
  local Chunk memory[LOCAL_CHUNKS];

  const Count tiles_across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
  const Count tiles_down = (rows + TILE_ROWS - 1) / TILE_ROWS;
  const Count index = group_index();
  const Tile tile = {.row = index / tiles_across % tiles_down * TILE_ROWS,
                     .column = index % tiles_across * TILE_COLUMNS,
                     .group = index / tiles_across / tiles_down % groups};

  const int warp = thread_index() / 32;
  const int row = warp / WARPS_ACROSS % WARPS_DOWN * DOWN * 16;
  const int column = warp % WARPS_ACROSS * ACROSS * 8;
  const int slice = warp / WARPS_ACROSS / WARPS_DOWN;

#pragma unroll
  for (int step = 0; step < AHEAD; ++step) {
    if (step < steps) fetch(ARGUMENTS, tile, step, memory + step * STEP_CHUNKS);
    commit_copies();
  }
  Sums sums = {0};
#pragma unroll 1
  for (Count step = 0; step < steps; ++step) {
    await_oldest_copies();
    barrier(CLK_LOCAL_MEM_FENCE);
    const Count next = step + AHEAD;
    if (next < steps) fetch(ARGUMENTS, tile, next, memory + next % BUFFERS * STEP_CHUNKS);
    commit_copies();

    local const Chunk* lines = memory + step % BUFFERS * STEP_CHUNKS + slice * (CHUNKS / SLICES);
    multiply(lines + row * PITCH, lines + (TILE_ROWS + column) * PITCH, &sums);
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  lay_out(&sums, (local Sum*)memory + (slice * TILE_ROWS + row) * SUM_PITCH, column);
  barrier(CLK_LOCAL_MEM_FENCE);
  store_tile(ARGUMENTS, tile, (local Sum*)memory);
}
