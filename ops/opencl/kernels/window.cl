// Where the taps of a convolution's or a pool's window lie. The numbers are those of graph::Axis.

#include "common.cl"

// Where the sizes are compiled in, a window up to 7 by 7 has no loop left.
#if NVIDIA
#define FOR_EACH_TAP(tap, count) _Pragma("unroll 7") for (Index tap = 0; tap < count; ++tap)
#else
#define FOR_EACH_TAP(tap, count) for (Index tap = 0; tap < count; ++tap)
#endif

INLINE Index tap_x(PARAMETERS, Index x, Index tap) {
  return x * stride_x + tap * dilation_x - begin_x;
}
INLINE Index tap_y(PARAMETERS, Index y, Index tap) {
  return y * stride_y + tap * dilation_y - begin_y;
}

INLINE bool is_inside(PARAMETERS, Index x, Index y) {
  return (Count)x < (Count)input_x & (Count)y < (Count)input_y;
}

// The load does not wait for the test, so that the loads of a whole window are under way together.
// In a band, though, no other pixel is sure to be there to read.
INLINE Floats load_tap(PARAMETERS, Place place, Index kx, Index ky, Floats padding) {
  const Index x = tap_x(ARGUMENTS, place.at[X], kx);
  const Index y = tap_y(ARGUMENTS, place.at[Y], ky);
  const bool inside = is_inside(ARGUMENTS, x, y);
  if (BANDED && !inside) return padding;
  place.at[X] = inside ? x : 0;
  place.at[Y] = inside ? y : 0;
  const Floats value = LOAD(input, place);
  return inside ? value : padding;
}
