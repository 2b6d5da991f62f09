// A convolution in which each channel has its own filter. The weights are f32, with a tap at each
// X.

#include "stages.cl"
#include "window.cl"

INLINE void depthwise(PARAMETERS) {
  CLAIM(place);
  Floats sum = LOAD(bias, place);
  FOR_EACH_TAP(ky, kernel_y) {
    FOR_EACH_TAP(kx, kernel_x) {
      const Place tap = {{place.at[C], ky * kernel_x + kx}};
      const Floats value = load_tap(ARGUMENTS, place, kx, ky, 0);
#if QUANTIZED
      sum = stage_add_to_sums(sum, CONVERT(int, value* LOAD(weights, tap)));
#else
      sum = fma(value, LOAD(weights, tap), sum);
#endif
    }
  }
  finish(ARGUMENTS, sum, place);
}
