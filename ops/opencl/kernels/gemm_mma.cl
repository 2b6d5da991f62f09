// The inner product on NVIDIA's tensor cores. Whatever the type, one mma.sync takes two chunks of
// 16 rows and of 8 columns, in the registers where ldmatrix leaves them.

#if QUANTIZED && SIGNED_INPUT
#define MMA "m16n8k32.row.col.s32.s8.s8.s32"
#elif QUANTIZED
#define MMA "m16n8k32.row.col.s32.u8.s8.s32"
#elif weights_BYTES == 2
#define MMA "m16n8k16.row.col.f32.f16.f16.f32"
#else
#define MMA "m16n8k8.row.col.f32.tf32.tf32.f32"
#endif

#if QUANTIZED
#define SUM_REGISTER "+r"
#else
#define SUM_REGISTER "+f"
#endif

// Left to itself, mma.sync would cut the low bits off, which biases a sum.
INLINE uint round_to_tf32(uint bits) {
  uint rounded;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(as_float(bits)));
  return rounded;
}

// Each eight threads name the eight lines of a block one chunk deep. All get a part of each block.
INLINE uint4 load_blocks(local const Chunk* line) {
  uint a, b, c, d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"((uint)(size_t)line)
               : "memory");
  if (weights_BYTES < 4) return (uint4)(a, b, c, d);
  return (uint4)(round_to_tf32(a), round_to_tf32(b), round_to_tf32(c), round_to_tf32(d));
}

INLINE Fragment accumulate(Fragment sums, uint4 down, uint2 across) {
  Sum a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  asm volatile("mma.sync.aligned." MMA
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : SUM_REGISTER(a), SUM_REGISTER(b), SUM_REGISTER(c), SUM_REGISTER(d)
               : "r"(down.x), "r"(down.y), "r"(down.z), "r"(down.w), "r"(across.x), "r"(across.y));
  return (Fragment)(a, b, c, d);
}

// Adds one step's products. The lines are those of the warp's first row and column.
INLINE void multiply(local const Chunk* row_lines, local const Chunk* column_lines, Sums* sums) {
  const int thread = thread_index() % 32;
  row_lines += thread % 16 * PITCH + thread / 16;
  column_lines += (thread % 8 + thread / 16 * 8) * PITCH + thread / 8 % 2;
#pragma unroll
  for (int chunk = 0; chunk < CHUNKS / SLICES; chunk += 2) {
    uint4 down[DOWN];
    uint4 across[ACROSS / 2];
#pragma unroll
    for (int i = 0; i < DOWN; ++i) down[i] = load_blocks(row_lines + i * 16 * PITCH + chunk);
#pragma unroll
    for (int j = 0; j < ACROSS / 2; ++j) {
      across[j] = load_blocks(column_lines + j * 16 * PITCH + chunk);
    }
#pragma unroll
    for (int i = 0; i < DOWN; ++i) {
#pragma unroll
      for (int j = 0; j < ACROSS; ++j) {
        sums->of[i][j] =
            accumulate(sums->of[i][j], down[i], j % 2 == 0 ? across[j / 2].lo : across[j / 2].hi);
      }
      if (ROW_SUMS) sums->of_rows[i] = accumulate(sums->of_rows[i], down[i], (uint2)0x01010101);
    }
  }
}
