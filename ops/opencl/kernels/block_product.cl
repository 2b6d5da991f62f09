// A convolution within a block, or a deconvolution's phases at its end. The patch's pixels are the
// rows of a product, read where they lie. A warp takes DOWN by ACROSS fragments at a time.
//
// The weights go straight from global memory to registers, RING bites before they are needed. Their
// columns are shuffled so that a thread's four in each row of a fragment are neighbours.

#include "block.cl"
#include "fragments.cl"
#include "scatter.cl"
#include "stages.cl"

#define PIXELS (WIDTH * HEIGHT)
#define JOBS_DOWN ((PIXELS + DOWN * 16 - 1) / (DOWN * 16))
#define JOBS (JOBS_DOWN * JOBS_ACROSS)
#define DEPTH_CHUNKS (kernel_y * kernel_x * FROM_CHUNKS)

// From a window's first tap to a chunk of the depth.
INLINE uint chunk_offset(uint chunk) {
  const uint tap = chunk / FROM_CHUNKS;
  return chunk < DEPTH_CHUNKS ? tap_offset(tap % kernel_x, tap / kernel_x) + chunk % FROM_CHUNKS
                              : 0;
}

// What lies outside the window has weights of zero, but might not be finite.
INLINE Chunk mask_of(uint chunk) {
  if (chunk >= DEPTH_CHUNKS) return 0;
  const short used = chunk % kernel_x == kernel_x - 1 ? LAST_TAP_DEPTH : CHUNK_DEPTH;
  return as_uint4((short8)(0, 1, 2, 3, 4, 5, 6, 7) < used);
}

INLINE Rows patch_rows(local const Chunk** windows, uint own_chunk, uint bite) {
  const uint first = chunk_offset(bite * BITE);
  const uint onward = chunk_offset(bite * BITE + 1) - first;
  local const Chunk* reads[ROW_READS];
  UNROLLED for (int i = 0; i < ROW_READS; ++i) {
    reads[i] = windows[i] + (int)(own_chunk * onward) + (int)first;
  }
  const Chunk masks[2] = {mask_of(bite * BITE), mask_of(bite * BITE + 1)};
  return masked(load_rows(reads), masks);
}

INLINE global const Chunk* weights_of(PARAMETERS, uint job) {
  size_t address = (size_t)AT(weights, (Place){{0}}) +
                   (job / JOBS_DOWN * (ACROSS * BITES * BITE * 16) + packed_read()) * sizeof(Chunk);
  KEEP_IN_LOOP(address, "l");
  return (global const Chunk*)address;
}

INLINE void fetch_weights(global const Chunk* weights, uint bite, Columns* across) {
  UNROLLED for (int j = 0; j < ACROSS; ++j) {
    across[j] = packed_columns(weights + (j * BITES + bite) * (BITE * 16));
  }
}

INLINE void fill_ring(global const Chunk* weights, Columns (*ring)[ACROSS]) {
  UNROLLED for (int i = 0; i < RING; ++i) fetch_weights(weights, i, ring[i]);
}

// A thread's results in one row of a fragment, from its `first` column on.
INLINE Floats sums_in_row(const Fragment* sums, int lower, int first) {
#if LANES == 4
  return (Floats)(sums->at[2 * lower], sums->at[2 * lower + 1], sums->at[2 * lower + 4],
                  sums->at[2 * lower + 5]);
#else
  return sums->at[2 * lower + first / 2 * 4 + first % 2];
#endif
}

// For a column of fragments: all is read before any is written.
INLINE void deliver_column(PARAMETERS, const Fragment* sums, uint first_pixel, uint first_column) {
  UNROLLED for (int k = 0; k < 4; k += LANES) {
    const uint column = first_column + k;
    const Place entry = {{min((Index)column, (Index)columns - LANES)}};
    const Floats factor = READ(scale, entry);
    const Floats offset = READ(bias, entry);
    Floats results[2 * DOWN];
    Place places[2 * DOWN];
    bool kept[2 * DOWN];
    UNROLLED for (int i = 0; i < 2 * DOWN; ++i) {
      const uint pixel = first_pixel + i * 8 + lane() / 4;
      const Place position = position_in_patch(ARGUMENTS, pixel % WIDTH, pixel / WIDTH);
      kept[i] = output_place(ARGUMENTS, position, column, &places[i]);
      results[i] = apply_stages(ARGUMENTS, fma(sums_in_row(&sums[i / 2], i % 2, k), factor, offset),
                                read_operands(ARGUMENTS, places[i]));
    }
    UNROLLED for (int i = 0; i < 2 * DOWN; ++i) {
      const uint pixel = first_pixel + i * 8 + lane() / 4;
      if (PIXELS % (DOWN * 16) != 0 && pixel >= PIXELS) continue;
      if (CHANNEL_CHUNKS < JOBS_ACROSS * ACROSS * 2 && column >= CHANNEL_CHUNKS * CHUNK_DEPTH)
        continue;
      deliver(ARGUMENTS, results[i], places[i], kept[i], pixel, column);
    }
  }
}

// A warp's jobs go down, so weights that all fit the ring serve many of them.
INLINE void block_product(PARAMETERS) {
  const uint warps = THREADS / 32;
  const uint warp = thread_index() / 32;
  const uint first = (warp * JOBS + warps - 1) / warps;
  const uint end = ((warp + 1) * JOBS + warps - 1) / warps;

  // The first weights set out while the part before is still at work.
  Columns ring[RING][ACROSS];
  if (first < end) fill_ring(weights_of(ARGUMENTS, first), ring);
  sync_group();

#pragma unroll 1
  for (uint job = first; job < end; ++job) {
    const uint job_across = job / JOBS_DOWN % JOBS_ACROSS;
    const uint first_pixel = job % JOBS_DOWN * DOWN * 16;
    local const Chunk* windows[DOWN][ROW_READS];
    UNROLLED for (int i = 0; i < DOWN * ROW_READS; ++i) {
      const uint pixel =
          min(first_pixel + i / ROW_READS * 16 + row_read(i % ROW_READS), PIXELS - 1u);
      windows[i / ROW_READS][i % ROW_READS] = window_from(work, pixel % WIDTH, pixel / WIDTH);
    }

    global const Chunk* weights = weights_of(ARGUMENTS, job);
    uint own_chunk = row_read_chunk();
    KEEP_IN_LOOP(own_chunk, "r");

    Fragment sums[ACROSS][DOWN] = {0};
    UNROLLED_ON_NVIDIA for (int bite = 0; bite < BITES; ++bite) {
      UNROLLED for (int i = 0; i < DOWN; ++i) {
        const Rows down = patch_rows(windows[i], own_chunk, bite);
        UNROLLED for (int j = 0; j < ACROSS; ++j)
            accumulate(&sums[j][i], down, ring[bite % RING][j]);
      }
      if (bite + RING < BITES) fetch_weights(weights, bite + RING, ring[bite % RING]);
    }
    if (JOBS > warps && job + 1 < end && (RING < BITES || (job + 1) % JOBS_DOWN == 0)) {
      fill_ring(weights_of(ARGUMENTS, job + 1), ring);
    }
    uint column = job_across * ACROSS * 16 + lane() % 4 * 4;
    if (LANES == 1) KEEP_IN_LOOP(column, "r");
    UNROLLED for (int j = 0; j < ACROSS; ++j) {
      deliver_column(ARGUMENTS, sums[j], first_pixel, column + j * 16);
    }
  }
}
