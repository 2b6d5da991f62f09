// A depthwise convolution or a max pool within a block. A thread takes LANES channels of STRIP
// pixels, one below another, whose windows share their reads.

#include "block.cl"
#include "stages.cl"

#define GROUPS_OF_LANES ((LAST ? size0 : CHANNEL_CHUNKS * 8) / LANES)
#define STRIPS ((HEIGHT + STRIP - 1) / STRIP)
#define ITEMS ((uint)GROUPS_OF_LANES * WIDTH * STRIPS)

INLINE void window_sums(PARAMETERS, local const Chunk* window, Index channel, Floats* results) {
#if DEPTHWISE
  const Floats start = LOAD(bias, (Place){{channel}});
#else
  const Floats start = -INFINITY;
#endif
  UNROLLED for (int i = 0; i < STRIP; ++i) results[i] = start;
  UNROLLED_ON_NVIDIA for (int kx = 0; kx < kernel_x; ++kx) {
    UNROLLED_ON_NVIDIA for (int ky = 0; ky < kernel_y; ++ky) {
      UNROLLED for (int i = 0; i < STRIP; ++i) {
        local const Chunk* pixel =
            window + (i * stride_y * FROM_WIDTH * FROM_PITCH + tap_offset(kx, ky));
        const Floats value = TYPED(from_, FACTOR)(
            *(local const WIDE(ushort)*)((local const ushort*)pixel + channel), 0);
#if DEPTHWISE
        const Place tap = {{channel, ky * kernel_x + kx}};
        results[i] = fma(value, LOAD(weights, tap), results[i]);
#else
        results[i] = larger(results[i], value);
#endif
      }
    }
  }
}

INLINE void block_window(PARAMETERS) {
  sync_group();
#pragma unroll 1
  for (uint first = 0; first < ITEMS; first += THREADS) {
    // PoCL compiles this wrongly if some threads leave the loop early, so there they repeat an
    // item.
    const bool spare = ITEMS % THREADS != 0 && first + thread_index() >= ITEMS;
    if (NVIDIA && spare) break;
    const uint item = spare ? 0 : first + thread_index();
    const uint channel = item % (uint)GROUPS_OF_LANES * LANES;
    const uint x = item / (uint)GROUPS_OF_LANES % WIDTH;
    const uint first_y = item / (uint)GROUPS_OF_LANES / WIDTH % STRIPS * STRIP;
    const uint top = min(first_y, (uint)(HEIGHT - STRIP));  // The last strip may overlap.
    const Index read_channel = min((Index)channel, size0 - LANES);

    Floats results[STRIP];
    window_sums(ARGUMENTS, window_from(work, x, top), read_channel, results);
    Place places[STRIP];
    bool kept[STRIP];
    UNROLLED for (int i = 0; i < STRIP; ++i) {
      const Place position = position_in_patch(ARGUMENTS, x, top + i);
      kept[i] = (Count)position.at[X] < (Count)size1 & (Count)position.at[Y] < (Count)size2 &
                channel < size0;
      places[i] = (Place){{read_channel, kept[i] ? position.at[X] : 0, kept[i] ? position.at[Y] : 0,
                           position.at[N]}};
      results[i] = apply_stages(ARGUMENTS, results[i], read_operands(ARGUMENTS, places[i]));
    }
    UNROLLED for (int i = 0; i < STRIP; ++i) {
      if (spare || (HEIGHT % STRIP != 0 && top + i < first_y)) continue;
      deliver(ARGUMENTS, results[i], places[i], kept[i], (top + i) * WIDTH + x, channel);
    }
  }
}
