// The small things that PTX does better than OpenCL C, or that only it can do.

#define ALIGNED __attribute__((aligned(1024)))  // For the swizzle that wgmma reads.
#define SHARED_CODE __attribute__((noinline))
#define UNROLLED_ON_NVIDIA UNROLLED

// Hides that a variable stays the same, so that all that follows from it is not given registers for
// the whole of a loop. `kind` is "r" for 32 bits and "l" for 64.
#define KEEP_IN_LOOP(variable, kind) asm volatile("" : "+" kind(variable))

INLINE float widen_f16(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
#define NARROWING(type)                                                          \
  INLINE uint pair_##type(float2 v) {                                            \
    uint bits;                                                                   \
    asm("cvt.rn." #type "x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(v.y), "f"(v.x)); \
    return bits;                                                                 \
  }                                                                              \
  INLINE ushort narrow_##type(float value) { return pair_##type((float2)(value, 0)); }
NARROWING(f16)
NARROWING(bf16)

// A NaN if either is one.
INLINE float maximum(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
INLINE float minimum(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

// These copies bypass the registers, and finish in the order of their commits. Whole chunks bypass
// the first-level cache too.
#define COPY_VIA(cache, Type, to, from, wanted)                                   \
  asm volatile("cp.async." cache ".shared.global [%0], [%1], %2, %3;"             \
               :                                                                  \
               : "r"((uint)(size_t)(to)), "l"((size_t)(from)), "n"(sizeof(Type)), \
                 "r"((wanted) ? (uint)sizeof(Type) : 0)                           \
               : "memory")
#define COPY_OR_ZERO(Type, to, from, wanted) COPY_VIA("ca", Type, to, from, wanted)
INLINE void copy_chunk_or_zero(local Chunk* to, global const void* from, bool wanted) {
  COPY_VIA("cg", Chunk, to, from, wanted);
}

#define AWAIT_COPIES(except) asm volatile("cp.async.wait_group %0;" : : "n"(except) : "memory")
INLINE void commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }

#if RESIDENT

// A resident work-group plays several of a launch's at once, each with a barrier of its own.
INLINE void sync_threads(uint count) {
  asm volatile("bar.sync %0, %1;"
               :
               : "r"(1 + (uint)get_local_id(0) / count), "r"(count)
               : "memory");
}
INLINE void sync_all_threads() { asm volatile("bar.sync 0;" : : : "memory"); }

// Some seconds' worth, where a step takes microseconds. A trap fails the run.
#define MOST_POLLS (1 << 24)

// Until this returns, a step may touch only its weights. Every thread calls it, and one warp polls.
INLINE void await_inputs(Work work) {
  if (work.gate.counter == 0) return;
  if (get_local_id(0) < 32) {
#pragma unroll 1
    for (uint polls = 0;; ++polls) {
      uint count;
      asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                   : "=r"(count)
                   : "l"((size_t)work.gate.counter)
                   : "memory");
      if (count == work.gate.goal) break;
      if (polls == MOST_POLLS) asm volatile("trap;");
    }
  }
  sync_all_threads();
}

INLINE bool is_last_thread() { return get_local_id(0) == RESIDENT_THREADS - 1; }

INLINE void leave_step(global uint* counter) {
  sync_all_threads();
  if (counter != 0 && is_last_thread()) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"((size_t)counter) : "memory");
  }
}

// Leaves the latest of all work-groups' times, in nanoseconds.
INLINE void note_time(global ulong* time) {
  if (!is_last_thread()) return;
  ulong now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now) : : "memory");
  asm volatile("red.global.max.u64 [%0], %1;" : : "l"((size_t)time), "l"(now) : "memory");
}

#else

INLINE void sync_threads(uint count) { barrier(CLK_LOCAL_MEM_FENCE); }
INLINE void await_inputs(Work work) {}

#endif
