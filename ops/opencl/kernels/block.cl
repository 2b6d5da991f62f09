// What the parts of a block share. A work-group takes one tile of the last layer's result through
// all the layers. Each part reads the patch of pixels that the one before it left in local memory,
// and leaves another, WIDTH by HEIGHT, which is as much as the layers after it need.
//
// A patch is FACTOR numbers. A pixel has its channels, zeros up to CHANNEL_CHUNKS, and perhaps a
// spare chunk that staggers the banks. Pixels outside the picture hold the next layer's PADDING.

#include "common.cl"

// The position in the picture of a pixel of the part's own patch.
INLINE Place position_in_patch(PARAMETERS, uint x, uint y) {
  const Count line = work.index / TILES_ACROSS;
  const Index left = work.index % TILES_ACROSS * PATCH_STEP_X - PATCH_BEGIN_X;
  const Index top = line % TILES_DOWN * PATCH_STEP_Y - PATCH_BEGIN_Y;
  return (Place){{0, left + (Index)x, top + (Index)y, line / TILES_DOWN}};
}

INLINE local Chunk* pixel_to(Work work, uint pixel) { return work.memory + TO + pixel * TO_PITCH; }

#ifdef FROM

// The first tap of a pixel's window, and the way from there to another.
INLINE local const Chunk* window_from(Work work, uint x, uint y) {
  return work.memory + FROM + (y * stride_y * FROM_WIDTH + x * stride_x) * FROM_PITCH;
}
INLINE uint tap_offset(uint kx, uint ky) {
  return (ky * dilation_y * FROM_WIDTH + kx * dilation_x) * FROM_PITCH;
}

// Hands a result on. One that is not `kept` lies outside the picture or beyond the channels.
INLINE void deliver(PARAMETERS, Floats v, Place place, bool kept, uint pixel, uint channel) {
#if LAST
  if (kept) STORE(output, place, v);
#else
  const Floats filler = channel < size0 ? PADDING : 0;
  *(local WIDE(ushort)*)((local ushort*)pixel_to(work, pixel) + channel) =
      kept ? TYPED(to_, FACTOR)(v, 0) : TYPED(to_, FACTOR)(filler, 0);
#endif
}

#endif
