// What a program has once, in front of its parts. ops/opencl/source.h says how it is put together.

#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")

// For a name that a macro declares, where source.cc cannot see it: the part's own form of it.
#define OWN(name) JOIN(name, PART)

enum { C, X, Y, N };  // The axes of an image, from the innermost out.

typedef float stored_f32;
typedef ushort stored_f16;
typedef ushort stored_bf16;
typedef uchar stored_u8;
typedef char stored_i8;
typedef short stored_i16;
typedef int stored_i32;
typedef long stored_i64;

// The unit of local memory, and the widest load.
typedef uint4 Chunk;

// In a resident kernel, a step's inputs are complete once the counter has reached the goal.
typedef struct {
  global uint* counter;  // Null if there is nothing to wait for.
  uint goal;
} Gate;

// A part of one image: some positions of a window, and the outputs that are kept of theirs.
typedef struct {
  long image;
  long top, left, height, width;
  long kept_top, kept_left, kept_height, kept_width;
} Band;

// A field of the band, or what it is for a launch that covers everything.
#if BANDED
#define BAND(field, whole) ((Index)work.band.field)
#else
#define BAND(field, whole) (whole)
#endif
#define BAND_POSITIONS (BAND(height, 1) * BAND(width, 1))

// What one of a launch's work-groups is given.
typedef struct {
  Count index;
  local Chunk* memory;
  Gate gate;
#if BANDED
  Band band;
#endif
} Work;

#if NVIDIA
#include "program_nvidia.cl"
#else
#include "program_portable.cl"
#endif

INLINE float widen_bf16(ushort bits) { return as_float((uint)bits << 16); }
