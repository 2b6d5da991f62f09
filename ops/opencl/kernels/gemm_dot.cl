// The inner product in standard OpenCL C: each thread multiplies the lines of its own results.

#if QUANTIZED

typedef int16 Factors;
INLINE Factors row_factors(Chunk chunk) {
  return SIGNED_INPUT ? convert_int16(as_char16(chunk)) : convert_int16(as_uchar16(chunk));
}
INLINE Factors column_factors(Chunk chunk) { return convert_int16(as_char16(chunk)); }
INLINE Sum add_products(Sum sum, Factors a, Factors b) {
  const int8 eight = a.lo * b.lo + a.hi * b.hi;
  const int4 four = eight.lo + eight.hi;
  return as_uint(sum) + as_uint(four.x + four.y + four.z + four.w);
}

#else

INLINE Sum add_four_products(Sum sum, float4 a, float4 b) {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}
#if weights_BYTES == 2
typedef float8 Factors;
INLINE Factors row_factors(Chunk chunk) { return vload_half8(0, (const half*)&chunk); }
INLINE Sum add_products(Sum sum, Factors a, Factors b) {
  return add_four_products(add_four_products(sum, a.lo, b.lo), a.hi, b.hi);
}
#else
typedef float4 Factors;
INLINE Factors row_factors(Chunk chunk) { return as_float4(chunk); }
#define add_products add_four_products
#endif
#define column_factors row_factors

#endif

INLINE Fragment accumulate(Fragment sums, Factors upper, Factors lower, Factors left,
                           Factors right) {
  return (Fragment)(add_products(sums.x, upper, left), add_products(sums.y, upper, right),
                    add_products(sums.z, lower, left), add_products(sums.w, lower, right));
}

// Adds one step's products. The lines are those of the warp's first row and column.
INLINE void multiply(local const Chunk* row_lines, local const Chunk* column_lines, Sums* sums) {
  const int thread = thread_index() % 32;
  row_lines += thread / 4 * PITCH;
  column_lines += thread % 4 * 2 * PITCH;
#pragma unroll 1
  for (int chunk = 0; chunk < CHUNKS / SLICES; ++chunk) {
#pragma unroll
    for (int i = 0; i < DOWN; ++i) {
      const Factors upper = row_factors(row_lines[i * 16 * PITCH + chunk]);
      const Factors lower = row_factors(row_lines[(i * 16 + 8) * PITCH + chunk]);
#pragma unroll
      for (int j = 0; j < ACROSS; ++j) {
        sums->of[i][j] = accumulate(sums->of[i][j], upper, lower,
                                    column_factors(column_lines[j * 8 * PITCH + chunk]),
                                    column_factors(column_lines[(j * 8 + 1) * PITCH + chunk]));
      }
      if (ROW_SUMS) sums->of_rows[i] = accumulate(sums->of_rows[i], upper, lower, 1, 1);
    }
  }
}
