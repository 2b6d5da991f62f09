// What every kernel starts from: places, lanes, and reading and writing tensors of any type.
//
// ops/opencl/source.h lists the definitions that precede this. A name in CAPITALS is a constant of
// the compilation. A lower-case name that is declared nowhere is one of the launch's numbers, and
// is in scope in each function that takes PARAMETERS.

#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void

// OpenCL's own are 64 bits wide, which would spread to all that is calculated from them.
INLINE uint thread_index() { return get_local_id(0); }
INLINE Count group_index() { return get_group_id(0); }

// A position along each of the kernel's axes, from the innermost out. C, X, Y and N name those of
// an image.
typedef struct {
  Index at[RANK];
} Place;
enum { C, X, Y, N };

// A thread works on LANES neighbours along the innermost axis: 1 or 4.
#if LANES == 1
#define WIDE(type) type
#define EACH_LANE(type, f, v) f(v)
#else
#define WIDE(type) JOIN(type, LANES)
#define EACH_LANE(type, f, v) (WIDE(type))(f((v).s0), f((v).s1), f((v).s2), f((v).s3))
#endif
#define CONVERT(type, v) JOIN(convert_, WIDE(type))(v)
#define SATURATE(type, v) JOIN(JOIN(convert_, WIDE(type)), _sat)(v)
#define REINTERPRET(type, v) JOIN(as_, WIDE(type))(v)

typedef WIDE(float) Floats;
typedef WIDE(int) Ints;
typedef WIDE(long) Longs;

// The place of the `index`-th element of a box with these sizes, counting in steps of `lanes`.
INLINE Place unravel(Index index, Place sizes, int lanes) {
  Place place;
  sizes.at[0] /= lanes;
#pragma unroll
  for (int axis = 0; axis < RANK; ++axis) {
    place.at[axis] = (Count)index % (Count)sizes.at[axis];
    index = (Count)index / (Count)sizes.at[axis];
  }
  place.at[0] *= lanes;
  return place;
}

// Lanes are moved in one piece where they are `packed`: adjacent and aligned.
#if LANES == 1
#define GATHER(type, from, stride) (*(from))
#define SCATTER(to, stride, v) (*(to) = (v))
#else
#define GATHER(type, from, stride) \
  (WIDE(type))(from[0], from[stride], from[2 * stride], from[3 * stride])
#define SCATTER(to, stride, v) \
  (to[0] = v.s0, to[stride] = v.s1, to[2 * stride] = v.s2, to[3 * stride] = v.s3)
#endif
#define STORED_AS(name, type)                                                          \
  typedef type stored_##name;                                                          \
  INLINE WIDE(type) read_##name(global const type* from, Index stride, bool packed) {  \
    return packed ? *(global const WIDE(type)*)from : GATHER(type, from, stride);      \
  }                                                                                    \
  INLINE void write_##name(global type* to, Index stride, bool packed, WIDE(type) v) { \
    if (packed) *(global WIDE(type)*)to = v;                                           \
    if (!packed) SCATTER(to, stride, v);                                               \
  }
STORED_AS(f32, float)
STORED_AS(f16, ushort)
STORED_AS(u8, uchar)
STORED_AS(i8, char)
STORED_AS(i16, short)
STORED_AS(i32, int)
STORED_AS(i64, long)

// Half precision needs no extension, since it is only stored.
#if NVIDIA
INLINE float widen(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
INLINE ushort narrow(float value) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#else
INLINE float widen(ushort bits) { return vload_half(0, (const half*)&bits); }
INLINE ushort narrow(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#endif

// Between stored numbers and the values of ops/stage.h. An int32 sum travels as a float's bits.
INLINE Floats from_f32(Floats v, float zero) { return v; }
INLINE Floats to_f32(Floats v, float zero) { return v; }
INLINE Floats from_f16(WIDE(ushort) v, float zero) { return EACH_LANE(float, widen, v); }
INLINE WIDE(ushort) to_f16(Floats v, float zero) { return EACH_LANE(ushort, narrow, v); }
INLINE Floats from_i32(Ints v, float zero) { return REINTERPRET(float, v); }
INLINE Ints to_i32(Floats v, float zero) { return REINTERPRET(int, v); }
#define CENTRED(name, type)                                                                \
  INLINE Floats from_##name(WIDE(type) v, float zero) { return CONVERT(float, v) - zero; } \
  INLINE WIDE(type) to_##name(Floats v, float zero) { return SATURATE(type, v + zero); }
CENTRED(u8, uchar)
CENTRED(i8, char)
CENTRED(i16, short)

// For a tensor `t`: a pointer to an element, the stored numbers of its lanes, and their values.
#define AT(t, place) ((global JOIN(stored_, t##_TYPE)*)(t##_buffer + t##_start) + t##_OFFSET(place))
#define READ(t, place) JOIN(read_, t##_TYPE)(AT(t, place), t##_stride0, t##_RUN >= LANES)
#define WRITE(t, place, v) JOIN(write_, t##_TYPE)(AT(t, place), t##_stride0, t##_RUN >= LANES, v)
#define LOAD(t, place) JOIN(from_, t##_TYPE)(READ(t, place), t##_zero)
#define STORE(t, place, v) WRITE(t, place, JOIN(to_, t##_TYPE)(v, t##_zero))

// For a kernel with a thread for each LANES outputs: this thread's place. The spare ones leave.
#define CLAIM(place)                                           \
  const Count task = group_index() * THREADS + thread_index(); \
  if (task >= tasks) return;                                   \
  const Place place = unravel(task, SIZES, LANES)

// The larger, or a NaN if either is one.
INLINE Floats larger(Floats a, Floats b) { return b > a || b != b ? b : a; }
