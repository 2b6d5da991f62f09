// A warp's product of 16 rows by 16 columns, a bite of the depth at a time. Every matrix product is
// made of these. The factors have the type FACTOR, and both rows and columns are lines of chunks.
//
// The two forms below each say which chunks a thread reads, and how they are multiplied.

#include "common.cl"

#define CHUNK_DEPTH (16 / FACTOR_BYTES)
typedef JOIN(stored_, FACTOR) Factor;

#if QUANTIZED
typedef int Sum;
#else
typedef float Sum;
#endif

// A thread's eight sums, in the places that tensor cores give them.
typedef struct {
  Sum at[8];
  Sum rest[8];  // Of split products.
} Fragment;

INLINE uint lane() { return thread_index() % 32; }
INLINE uint row_of_sum(int i) { return lane() / 4 + i / 2 % 2 * 8; }
INLINE uint column_of_sum(int i) { return i / 4 * 8 + lane() % 4 * 2 + i % 2; }

// The bits of a value as a factor.
INLINE uint factor_of(float value) {
#if FACTOR_BYTES == 2
  return JOIN(narrow_, FACTOR)(value);
#else
  return as_uint(value);
#endif
}

// The bits of an element of a tensor `t`, as a factor.
#define FACTOR_AT(t, place)                         \
  (t##_BYTES == 1   ? (uchar) * AT(t, place)        \
   : t##_BYTES == 2 ? (uint)(ushort) * AT(t, place) \
                    : factor_of(*AT(t, place)))

// A chunk whose i-th factor has these bits, which may depend on `i`.
#define MAKE_CHUNK(chunk, i, bits)                                               \
  {                                                                              \
    uint words[4] = {0};                                                         \
    UNROLLED for (int i = 0; i < CHUNK_DEPTH; ++i) {                             \
      words[i * FACTOR_BYTES / 4] |= (uint)(bits) << (i * FACTOR_BYTES % 4 * 8); \
    }                                                                            \
    chunk = (Chunk)(words[0], words[1], words[2], words[3]);                     \
  }

#if TENSOR_CORES
#include "fragments_mma.cl"
#else
#include "fragments_dot.cl"
#endif

// Lines in local memory, laid out so that a chunk of eight neighbours lies in eight different
// banks. Where they allow it they are cut into panels eight chunks deep, and each line's chunks are
// swizzled. Otherwise a line has a spare chunk.
typedef struct {
  local Chunk* memory;
  uint count;
  uint chunks;  // In a line. It is even.
} Lines;

#define SIZE_OF_LINES(count, chunks) ((count) * ((chunks) % 8 == 0 ? (chunks) : (chunks) + 1))

INLINE local Chunk* chunk_at(Lines lines, uint line, uint chunk) {
  if (lines.chunks % 8 != 0) return lines.memory + line * (lines.chunks + 1) + chunk;
  return lines.memory + (chunk / 8 * lines.count + line) * 8 + (chunk % 8 ^ line % 8);
}

INLINE Rows rows_at(Lines lines, uint first, uint chunk) {
  local const Chunk* reads[ROW_READS];
  UNROLLED for (int i = 0; i < ROW_READS; ++i) {
    reads[i] = chunk_at(lines, first + row_read(i), chunk + row_read_chunk());
  }
  return load_rows(reads);
}

INLINE Columns columns_at(Lines lines, uint first, uint chunk) {
  local const Chunk* reads[COLUMN_READS];
  UNROLLED for (int i = 0; i < COLUMN_READS; ++i) {
    reads[i] = chunk_at(lines, first + column_read(i), chunk + column_read_chunk());
  }
  return load_columns(reads);
}
