// Fragments on NVIDIA's tensor cores. Whatever the type, one mma.sync takes two chunks of 16 rows
// and of 8 columns, in the registers where ldmatrix leaves them.

#define BITE 2  // In chunks.
#define ROW_READS 1
#define COLUMN_READS 1

typedef uint4 Rows;
typedef uint4 Columns;

#if QUANTIZED
#define SUM_REGISTER "+r"
#else
#define SUM_REGISTER "+f"
#endif

// Each eight threads name the eight lines of a block one chunk deep. All get a part of each block.
INLINE uint row_read(int i) { return lane() % 16; }
INLINE uint row_read_chunk() { return lane() / 16; }
INLINE uint column_read(int i) { return lane() % 8 + lane() / 16 * 8; }
INLINE uint column_read_chunk() { return lane() / 8 % 2; }

// Left to itself, mma.sync would cut the low bits off, which biases a sum.
INLINE uint round_to_tf32(uint bits) {
  uint rounded;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(as_float(bits)));
  return rounded;
}

INLINE uint4 load_blocks(local const Chunk* line) {
  uint a, b, c, d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"((uint)(size_t)line)
               : "memory");
  if (FACTOR_BYTES < 4 || SPLIT) return (uint4)(a, b, c, d);
  return (uint4)(round_to_tf32(a), round_to_tf32(b), round_to_tf32(c), round_to_tf32(d));
}
INLINE Rows load_rows(local const Chunk** reads) { return load_blocks(reads[0]); }
INLINE Columns load_columns(local const Chunk** reads) { return load_blocks(reads[0]); }

// From global memory, where a bite is each thread's registers in turn. The assembler would lift
// a plain load out of its loop, and then spill all of a layer's weights.
INLINE uint packed_read() { return lane(); }
INLINE Columns packed_columns(global const Chunk* bite) {
  uint a, b, c, d;
  asm volatile("ld.relaxed.cta.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "l"((size_t)bite));
  return (uint4)(a, b, c, d);
}
INLINE Columns columns_full_of(uint bits) { return bits; }

// Keeps the bits that are set in a mask for each chunk of the bite.
INLINE uint own_word(Chunk chunk) {
  return lane() & 2 ? (lane() & 1 ? chunk.w : chunk.z) : (lane() & 1 ? chunk.y : chunk.x);
}
INLINE Rows masked(Rows down, const Chunk* masks) {
  return down & (uint4)((uint2)own_word(masks[0]), (uint2)own_word(masks[1]));
}

INLINE void mma(Sum* sums, uint4 down, uint2 across) {
  asm volatile(
      "mma.sync.aligned." MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : SUM_REGISTER(sums[0]), SUM_REGISTER(sums[1]), SUM_REGISTER(sums[2]), SUM_REGISTER(sums[3])
      : "r"(down.x), "r"(down.y), "r"(down.z), "r"(down.w), "r"(across.x), "r"(across.y));
}
INLINE void add_products(Sum* sums, Rows down, Columns across) {
  mma(sums, down, across.lo);
  mma(sums + 4, down, across.hi);
}

#if SPLIT

// An f32 is a head of 11 bits and a tail, and three products of those lose only the two tails'.
// Tensor cores round their sums towards zero, so the heads' products are added outside them.
INLINE uint4 head(uint4 bits) { return bits & 0xFFFFE000; }
INLINE uint4 tail(uint4 bits) { return as_uint4(as_float4(bits) - as_float4(head(bits))); }

INLINE void accumulate(Fragment* sums, Rows down, Columns across) {
  Sum heads[8] = {0};
  add_products(heads, head(down), head(across));
  add_products(sums->rest, head(down), tail(across));
  add_products(sums->rest, tail(down), head(across));
  UNROLLED for (int i = 0; i < 8; ++i) sums->at[i] += heads[i];
}

// An infinity's tail is a NaN.
INLINE Sum total(const Fragment* sums, int i) {
  return isinf(sums->at[i]) ? sums->at[i] : sums->at[i] + sums->rest[i];
}

#else

INLINE void accumulate(Fragment* sums, Rows down, Columns across) {
  add_products(sums->at, down, across);
}
INLINE Sum total(const Fragment* sums, int i) { return sums->at[i]; }

#endif
