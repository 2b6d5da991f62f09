// A step's products on Hopper, where four warps multiply 64 rows straight from local memory, and
// are free to fetch meanwhile.
//
// NVIDIA's OpenCL compiler refuses these instructions, so they reach its PTX as comments, which
// driver/device.cc turns back into code. WGMMA is the instruction with its operands' numbers, and
// WGMMA_SUMS(f) the registers of a row of fragments.

#define HOPPER "//sm_90a "

// A warp's first chunk of these lines, as a number that the compiler knows all its threads share.
INLINE uint start_of(Lines lines, uint first) {
  const size_t address = (size_t)chunk_at(lines, first / 8 * 8, warp_slice() * SLICE_CHUNKS);
  uint start = (uint)address / 16 % (1 << 14);
  asm("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(start));
  return start;
}

// Lines that are swizzled over 128 bytes, in sets of eight that lie 64 chunks apart.
INLINE ulong descriptor(Lines lines, uint start, uint line, uint chunk) {
  return upsample(1u << 30 | 64, start + (uint)(chunk_at(lines, line, chunk) - lines.memory));
}

INLINE void publish_copies() {
  asm volatile(HOPPER "fence.proxy.async.shared::cta;\n" : : : "memory");
}

// Tells the compiler that the sums may have changed.
INLINE void touch(Sums* sums) {
  UNROLLED for (int i = 0; i < DOWN; ++i) asm volatile("" : WGMMA_SUMS(sums->of[i]) : : "memory");
}

INLINE void start_products(Lines lines, Sums* sums) {
  const uint first_row = start_of(lines, fragment_row(0) / 64 * 64);
  const uint first_column = start_of(lines, TILE_ROWS + fragment_column(0));
  touch(sums);
  asm volatile(HOPPER "wgmma.fence.sync.aligned;\n" : : : "memory");
  UNROLLED for (int bite = 0; bite < SLICE_CHUNKS; bite += BITE) {
    const ulong across = descriptor(lines, first_column, 0, bite);
    UNROLLED for (int i = 0; i < DOWN; ++i) {
      const ulong down = descriptor(lines, first_row, i * WARPS_DOWN * 16, bite);
      asm volatile(HOPPER WGMMA "\n" : WGMMA_SUMS(sums->of[i]) : "l"(down), "l"(across) : "memory");
    }
  }
  asm volatile(HOPPER "wgmma.commit_group.sync.aligned;\n" : : : "memory");
}

// With a buffer to spare, one step's products stay under way during the next.
INLINE void finish_products(Lines lines, Sums* sums) {
  asm volatile(HOPPER "wgmma.wait_group.sync.aligned %0;\n"
               :
               : "n"(AHEAD != BUFFERS - 1 ? 1 : 0)
               : "memory");
  touch(sums);
}

INLINE void await_all_products(Sums* sums) {
  asm volatile(HOPPER "wgmma.wait_group.sync.aligned 0;\n" : : : "memory");
  touch(sums);
}
