// What every part starts from: places, lanes, and reading and writing tensors of any type.
//
// ops/opencl/source.h lists the definitions that precede this. A name in CAPITALS is a constant of
// the compilation. A lower-case name that is declared nowhere is one of the part's numbers, and is
// in scope in each function that takes PARAMETERS.

// OpenCL's own is 64 bits wide, which would spread to all that is calculated from it.
INLINE uint thread_index() { return (uint)get_local_id(0) % THREADS; }
INLINE void sync_group() { sync_threads(THREADS); }

// Shares out `count` items among the work-group's threads, with no loop left.
#define FOR_EACH_ITEM(item, count)                                                              \
  UNROLLED for (uint turn = 0, item = thread_index(); turn < ((count) + THREADS - 1) / THREADS; \
                ++turn, item += THREADS) if ((count) % THREADS == 0 || item < (count))

// A position along each of the kernel's axes, from the innermost out.
typedef struct {
  Index at[RANK];
} Place;

// A thread works on LANES neighbours along the innermost axis: 1 or 4.
#if LANES == 1
#define WIDE(type) type
#define EACH_LANE(type, f, v) f(v)
#define EACH_PAIR(f, a, b) f(a, b)
#define NARROWED(type, v) narrow_##type(v)
#else
#define WIDE(type) JOIN(type, LANES)
#define EACH_LANE(type, f, v) (WIDE(type))(f((v).s0), f((v).s1), f((v).s2), f((v).s3))
#define EACH_PAIR(f, a, b) (float4)(f(a.s0, b.s0), f(a.s1, b.s1), f(a.s2, b.s2), f(a.s3, b.s3))
#define NARROWED(type, v) as_ushort4((uint2)(pair_##type(v.lo), pair_##type(v.hi)))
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
  UNROLLED for (int axis = 0; axis < RANK; ++axis) {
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
#define STORED_AS(name, type)                                                                \
  typedef WIDE(type) OWN(lanes_##name);                                                      \
  INLINE WIDE(type) OWN(read_##name)(global const type* from, Index stride, bool packed) {   \
    return packed ? *(global const WIDE(type)*)from : GATHER(type, from, stride);            \
  }                                                                                          \
  INLINE void OWN(write_##name)(global type * to, Index stride, bool packed, WIDE(type) v) { \
    if (packed) *(global WIDE(type)*)to = v;                                                 \
    if (!packed) SCATTER(to, stride, v);                                                     \
  }
STORED_AS(f32, float)
STORED_AS(f16, ushort)
STORED_AS(bf16, ushort)
STORED_AS(u8, uchar)
STORED_AS(i8, char)
STORED_AS(i16, short)
STORED_AS(i32, int)
STORED_AS(i64, long)

// Between stored numbers and the values of ops/stage.h. An int32 sum travels as a float's bits.
#define VALUES_OF(name, type, value, stored)                                 \
  INLINE Floats OWN(from_##name)(WIDE(type) v, float zero) { return value; } \
  INLINE WIDE(type) OWN(to_##name)(Floats v, float zero) { return stored; }
#define CENTRED(name, type) \
  VALUES_OF(name, type, CONVERT(float, v) - zero, SATURATE(type, v + zero))
VALUES_OF(f32, float, v, v)
VALUES_OF(f16, ushort, EACH_LANE(float, widen_f16, v), NARROWED(f16, v))
VALUES_OF(bf16, ushort, EACH_LANE(float, widen_bf16, v), NARROWED(bf16, v))
VALUES_OF(i32, int, REINTERPRET(float, v), REINTERPRET(int, v))
CENTRED(u8, uchar)
CENTRED(i8, char)
CENTRED(i16, short)
#define TYPED(prefix, type) OWN(JOIN(prefix, type))

// For a tensor `t`: a pointer to an element, the stored numbers of its lanes, and their values.
#define AT(t, place) ((global JOIN(stored_, t##_TYPE)*)(t##_buffer + t##_start) + t##_OFFSET(place))
#define STORED(t) TYPED(lanes_, t##_TYPE)
#define READ(t, place) TYPED(read_, t##_TYPE)(AT(t, place), t##_stride0, t##_RUN >= LANES)
#define WRITE(t, place, v) TYPED(write_, t##_TYPE)(AT(t, place), t##_stride0, t##_RUN >= LANES, v)
#define VALUE(t, stored) TYPED(from_, t##_TYPE)(stored, t##_zero)
#define LOAD(t, place) VALUE(t, READ(t, place))
#define STORE(t, place, v) WRITE(t, place, TYPED(to_, t##_TYPE)(v, t##_zero))

// The places that a launch covers are a box of SIZES, or the part of it that is in its band. That
// lies along the kernel's axes IMAGE_AXIS, ROW_AXIS and COLUMN_AXIS.
INLINE Place covered(PARAMETERS) {
  Place sizes = SIZES;
#if BANDED
  sizes.at[IMAGE_AXIS] = 1;
  sizes.at[ROW_AXIS] = BAND(height, 0);
  sizes.at[COLUMN_AXIS] = BAND(width, 0);
#endif
  return sizes;
}

INLINE Count covered_count(PARAMETERS, int lanes) {
  const Place sizes = covered(ARGUMENTS);
  Count count = 1;
  UNROLLED for (int axis = 0; axis < RANK; ++axis) count *= sizes.at[axis];
  return count / lanes;
}

INLINE Place covered_place(PARAMETERS, Index index, int lanes) {
  Place place = unravel(index, covered(ARGUMENTS), lanes);
#if BANDED
  place.at[IMAGE_AXIS] += BAND(image, 0);
  place.at[ROW_AXIS] += BAND(top, 0);
  place.at[COLUMN_AXIS] += BAND(left, 0);
#endif
  return place;
}

// For a kernel with a thread for each LANES outputs: this thread's place. The spare ones leave.
#define CLAIM(place)                                         \
  const Count task = work.index * THREADS + thread_index();  \
  const Place place = covered_place(ARGUMENTS, task, LANES); \
  await_inputs(work);                                        \
  if (task >= covered_count(ARGUMENTS, LANES)) return

// Each gives a NaN if either operand is one.
INLINE Floats larger(Floats a, Floats b) { return EACH_PAIR(maximum, a, b); }
INLINE Floats smaller(Floats a, Floats b) { return EACH_PAIR(minimum, a, b); }
