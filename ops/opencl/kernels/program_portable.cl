// What program_nvidia.cl does with PTX, in standard OpenCL C.

#define ALIGNED
#define SHARED_CODE INLINE
#define UNROLLED_ON_NVIDIA
#define KEEP_IN_LOOP(variable, kind)

// Half precision needs no extension, since it is only stored.
INLINE float widen_f16(ushort bits) { return vload_half(0, (const half*)&bits); }
INLINE ushort narrow_f16(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
INLINE ushort narrow_bf16(float value) {
  const uint bits = as_uint(value);
  return value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
INLINE uint pair_f16(float2 v) { return narrow_f16(v.x) | (uint)narrow_f16(v.y) << 16; }
INLINE uint pair_bf16(float2 v) { return narrow_bf16(v.x) | (uint)narrow_bf16(v.y) << 16; }

INLINE float maximum(float a, float b) { return b > a || b != b ? b : a; }
INLINE float minimum(float a, float b) { return b < a || b != b ? b : a; }

#define COPY_OR_ZERO(Type, to, from, wanted) \
  (*(local Type*)(to) = (wanted) ? *(global const Type*)(from) : (Type)0)
INLINE void copy_chunk_or_zero(local Chunk* to, global const void* from, bool wanted) {
  COPY_OR_ZERO(Chunk, to, from, wanted);
}
#define AWAIT_COPIES(except)
INLINE void commit_copies() {}

// A portable resident kernel is a single work-group, so a barrier is all that parts its steps.
INLINE void sync_threads(uint count) { barrier(CLK_LOCAL_MEM_FENCE); }
INLINE void await_inputs(Work work) {}
INLINE void leave_step(global uint* counter) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
INLINE void note_time(global ulong* time) {}
