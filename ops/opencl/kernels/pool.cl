// Max and average pooling. An average multiplies its sum by an entry of `scales`, which has the
// number of columns that count along X, and of rows along Y.

#include "stages.cl"
#include "window.cl"

INLINE void pool(PARAMETERS) {
  CLAIM(place);
  const Floats nothing = AVERAGE ? 0.0f : -INFINITY;
  Floats result = nothing;
  FOR_EACH_TAP(ky, kernel_y) {
    FOR_EACH_TAP(kx, kernel_x) {
      const Floats value = load_tap(ARGUMENTS, place, kx, ky, nothing);
      result = AVERAGE ? result + value : larger(result, value);
    }
  }
#if AVERAGE
  Place counts = {{0}};
  FOR_EACH_TAP(kx, kernel_x) {
    const Index x = tap_x(ARGUMENTS, place.at[X], kx);
    counts.at[X] += x >= counted_begin_x && x < counted_end_x;
  }
  FOR_EACH_TAP(ky, kernel_y) {
    const Index y = tap_y(ARGUMENTS, place.at[Y], ky);
    counts.at[Y] += y >= counted_begin_y && y < counted_end_y;
  }
  result *= LOAD(scales, counts);
#endif
  finish(ARGUMENTS, result, place);
}
