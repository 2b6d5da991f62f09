// Fragments in standard OpenCL C: each thread multiplies the lines of its own sums.

#define BITE 1  // In chunks.
#define ROW_READS 2
#define COLUMN_READS 4

typedef struct {
  Chunk of[ROW_READS];
} Rows;
typedef struct {
  Chunk of[COLUMN_READS];
} Columns;

INLINE uint row_read(int i) { return row_of_sum(2 * i); }
INLINE uint column_read(int i) { return column_of_sum(i / 2 * 4 + i % 2); }
INLINE uint row_read_chunk() { return 0; }
INLINE uint column_read_chunk() { return 0; }

INLINE Rows load_rows(local const Chunk** reads) { return (Rows){{*reads[0], *reads[1]}}; }
INLINE Columns load_columns(local const Chunk** reads) {
  return (Columns){{*reads[0], *reads[1], *reads[2], *reads[3]}};
}

// From global memory, where a bite is one chunk of each column in turn.
INLINE uint packed_read() { return column_read(0); }
INLINE Columns packed_columns(global const Chunk* bite) {
  return (Columns){{bite[0], bite[1], bite[8], bite[9]}};
}
INLINE Columns columns_full_of(uint bits) {
  return (Columns){{(Chunk)bits, (Chunk)bits, (Chunk)bits, (Chunk)bits}};
}

// Keeps the bits that are set in a mask for each chunk of the bite.
INLINE Rows masked(Rows down, const Chunk* masks) {
  return (Rows){{down.of[0] & masks[0], down.of[1] & masks[0]}};
}

#if QUANTIZED

INLINE Sum add_products(Sum sum, Chunk row, Chunk column) {
  const int16 a = SIGNED_INPUT ? convert_int16(as_char16(row)) : convert_int16(as_uchar16(row));
  const int16 b = convert_int16(as_char16(column));
  const int8 eight = a.lo * b.lo + a.hi * b.hi;
  const int4 four = eight.lo + eight.hi;
  return as_uint(sum) + as_uint(four.x + four.y + four.z + four.w);
}

#else

INLINE Sum add_four_products(Sum sum, float4 a, float4 b) {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}
INLINE float8 eight_f16(Chunk chunk) { return vload_half8(0, (const half*)&chunk); }
INLINE float8 eight_bf16(Chunk chunk) { return as_float8(convert_uint8(as_ushort8(chunk)) << 16); }

INLINE Sum add_products(Sum sum, Chunk row, Chunk column) {
#if FACTOR_BYTES == 2
  const float8 a = JOIN(eight_, FACTOR)(row);
  const float8 b = JOIN(eight_, FACTOR)(column);
  return add_four_products(add_four_products(sum, a.lo, b.lo), a.hi, b.hi);
#else
  return add_four_products(sum, as_float4(row), as_float4(column));
#endif
}

#endif

INLINE void accumulate(Fragment* sums, Rows down, Columns across) {
  UNROLLED for (int i = 0; i < 8; ++i) {
    sums->at[i] = add_products(sums->at[i], down.of[i / 2 % 2], across.of[i / 4 * 2 + i % 2]);
  }
}

INLINE Sum total(const Fragment* sums, int i) { return sums->at[i]; }
