// softmax(scale * queries * keys + mask) * values, for QUERIES queries of one head. The scores
// exist only in local memory. Keys come KEYS at a time; when a pass raises a query's highest score,
// what has been summed for it so far is scaled down to match.
//
// Each tensor has its own columns along C and its rows along X. The queries are the `input`.

#include "fragments.cl"
#include "stages.cl"

#define WARPS (THREADS / 32)
#define KEY_CHUNKS (KEYS / CHUNK_DEPTH)
#define SCORE_PITCH (KEYS + 4)
#define MEMBERS (THREADS / QUERIES)  // The threads that share a query's scores.
#define MEMBER_CHUNKS ((KEY_CHUNKS + MEMBERS - 1) / MEMBERS)
#define SCORES (QUERIES / 16 * (KEYS / 16))  // These two are in fragments.
#define RESULTS (QUERIES / 16 * (VALUE_COLUMNS / 16))
#define WARP_RESULTS ((RESULTS + WARPS - 1) / WARPS)

typedef struct {
  Lines queries;
  Lines keys;
  Lines values;  // A line for each of their columns.
  Lines shares;
  local float* scores;
  local float* partial;  // For each thread.
  local float* fading;   // For each query.
} Tables;

INLINE Tables tables_of(Work work) {
  Tables t;
  t.queries = (Lines){work.memory, QUERIES, DEPTH_CHUNKS};
  t.keys = (Lines){t.queries.memory + SIZE_OF_LINES(QUERIES, DEPTH_CHUNKS), KEYS, DEPTH_CHUNKS};
  t.values = (Lines){t.keys.memory + SIZE_OF_LINES(KEYS, DEPTH_CHUNKS), VALUE_COLUMNS, KEY_CHUNKS};
  t.shares =
      (Lines){t.values.memory + SIZE_OF_LINES(VALUE_COLUMNS, KEY_CHUNKS), QUERIES, KEY_CHUNKS};
  t.scores = (local float*)(t.shares.memory + SIZE_OF_LINES(QUERIES, KEY_CHUNKS));
  t.partial = t.scores + QUERIES * SCORE_PITCH;
  t.fading = t.partial + THREADS;
  return t;
}

INLINE Place moved(Place place, Index column, Index row) {
  place.at[C] = column;
  place.at[X] = row;
  return place;
}

// Fills `lines` with rows of a tensor `t` from `first` on, and with zeros beyond its edges.
#define FETCH_ROWS(t, lines, line_count, first, row_count)                                    \
  FOR_EACH_ITEM(item, (line_count) * DEPTH_CHUNKS) {                                          \
    const Index row = (first) + item / DEPTH_CHUNKS;                                          \
    const Index k = item % DEPTH_CHUNKS * CHUNK_DEPTH;                                        \
    local Chunk* to = chunk_at(lines, item / DEPTH_CHUNKS, item % DEPTH_CHUNKS);              \
    if (t##_BYTES == FACTOR_BYTES && t##_RUN == CHUNK_DEPTH && depth % CHUNK_DEPTH == 0) {    \
      copy_chunk_or_zero(to, AT(t, moved(head, k, row)), row < row_count & k < depth);        \
    } else {                                                                                  \
      MAKE_CHUNK(*to, i,                                                                      \
                 row < row_count & k + i < depth ? FACTOR_AT(t, moved(head, k + i, row)) : 0) \
    }                                                                                         \
  }

INLINE void fetch_pass(PARAMETERS, Tables tables, Place head, Index first_key) {
  FETCH_ROWS(keys, tables.keys, KEYS, first_key, key_count)
  commit_copies();
  FOR_EACH_ITEM(item, VALUE_COLUMNS * KEY_CHUNKS) {
    const Index column = item % VALUE_COLUMNS;
    const Index key = first_key + item / VALUE_COLUMNS * CHUNK_DEPTH;
    MAKE_CHUNK(
        *chunk_at(tables.values, column, item / VALUE_COLUMNS), i,
        column < size0 & key + i < key_count ? FACTOR_AT(values, moved(head, column, key + i)) : 0)
  }
  AWAIT_COPIES(0);
}

INLINE void score(Tables tables) {
  for (uint first = 0; first < SCORES; first += WARPS) {
    // As in block_window.cl, for PoCL's sake spare warps repeat a fragment.
    const bool spare = first + thread_index() / 32 >= SCORES;
    if (NVIDIA && spare) break;
    const uint job = spare ? 0 : first + thread_index() / 32;
    const uint query = job % (QUERIES / 16) * 16;
    const uint key = job / (QUERIES / 16) * 16;
    Fragment sums = {0};
    UNROLLED_ON_NVIDIA for (int chunk = 0; chunk < DEPTH_CHUNKS; chunk += BITE) {
      accumulate(&sums, rows_at(tables.queries, query, chunk), columns_at(tables.keys, key, chunk));
    }
    UNROLLED for (int i = 0; i < 8; ++i) {
      if (spare) continue;
      tables.scores[(query + row_of_sum(i)) * SCORE_PITCH + key + column_of_sum(i)] =
          total(&sums, i);
    }
  }
}

// A query's highest score so far, and this thread's part of the sum of its shares.
typedef struct {
  float peak;
  float sum;
} Running;

INLINE float final_score(PARAMETERS, Place head, Index query, Index key, float product) {
  if (key >= key_count) return -INFINITY;
#if MASKED
  return scale * product + LOAD(mask, moved(head, key, min(query, (Index)size1 - 1)));
#else
  return scale * product;
#endif
}

// Turns a pass's scores into shares.
INLINE void weigh(PARAMETERS, Tables tables, Place head, Index first_key, Running* running) {
  const uint query = thread_index() % QUERIES;
  const uint member = thread_index() / QUERIES;
  float scores[MEMBER_CHUNKS][CHUNK_DEPTH];
  float peak = running->peak;
  UNROLLED for (int j = 0; j < MEMBER_CHUNKS; ++j) {
    const uint chunk = j * MEMBERS + member;
    if (chunk >= KEY_CHUNKS) continue;
    local const float4* fours =
        (local const float4*)(tables.scores + query * SCORE_PITCH + chunk * CHUNK_DEPTH);
    UNROLLED for (int i = 0; i < CHUNK_DEPTH / 4; ++i) vstore4(fours[i], i, scores[j]);
    UNROLLED for (int i = 0; i < CHUNK_DEPTH; ++i) {
      scores[j][i] = final_score(ARGUMENTS, head, head.at[X] + query,
                                 first_key + chunk * CHUNK_DEPTH + i, scores[j][i]);
      peak = maximum(peak, scores[j][i]);
    }
  }
  tables.partial[thread_index()] = peak;
  sync_group();
  UNROLLED for (int i = 0; i < MEMBERS; ++i) peak =
      maximum(peak, tables.partial[i * QUERIES + query]);

  // While every score is -infinity, every share is zero.
  const float level = peak == -INFINITY ? 0 : peak;
  const float fading = exp(running->peak - level);
  if (member == 0) tables.fading[query] = fading;
  *running = (Running){peak, running->sum * fading};
  UNROLLED for (int j = 0; j < MEMBER_CHUNKS; ++j) {
    const uint chunk = j * MEMBERS + member;
    if (chunk >= KEY_CHUNKS) continue;
    UNROLLED for (int i = 0; i < CHUNK_DEPTH; ++i) running->sum += scores[j][i] =
        exp(scores[j][i] - level);
    MAKE_CHUNK(*chunk_at(tables.shares, query, chunk), i, factor_of(scores[j][i]))
  }
}

// A warp's fragments of the result, each with its first query and column.
#define FOR_EACH_RESULT(j, query, column)                                                        \
  UNROLLED for (uint j = 0; j < WARP_RESULTS;                                                    \
                ++j) for (uint job = j * WARPS + thread_index() / 32,                            \
                          query = job % (QUERIES / 16) * 16, column = job / (QUERIES / 16) * 16; \
                          job < RESULTS; job = RESULTS)

INLINE void attention(PARAMETERS) {
  const Tables tables = tables_of(work);
  Place head = unravel(work.index, TILES, 1);
  head.at[X] *= QUERIES;
  await_inputs(work);
  FETCH_ROWS(input, tables.queries, QUERIES, head.at[X], size1)

  Running running = {-INFINITY, 0};
  Fragment results[WARP_RESULTS] = {0};
#pragma unroll 1
  for (Index first_key = 0; first_key < key_count; first_key += KEYS) {
    fetch_pass(ARGUMENTS, tables, head, first_key);
    sync_group();
    score(tables);
    sync_group();
    weigh(ARGUMENTS, tables, head, first_key, &running);
    sync_group();
    tables.partial[thread_index()] = running.sum;
    FOR_EACH_RESULT(j, query, column) {
      UNROLLED for (int i = 0; i < 8; ++i) {
        results[j].at[i] *= tables.fading[query + row_of_sum(i)];
        results[j].rest[i] *= tables.fading[query + row_of_sum(i)];
      }
      UNROLLED_ON_NVIDIA for (int chunk = 0; chunk < KEY_CHUNKS; chunk += BITE) {
        accumulate(&results[j], rows_at(tables.shares, query, chunk),
                   columns_at(tables.values, column, chunk));
      }
    }
    sync_group();
  }

  FOR_EACH_RESULT(j, query, column) {
    float sums[2] = {0};
    UNROLLED for (int i = 0; i < 2 * MEMBERS; ++i) {
      sums[i % 2] += tables.partial[i / 2 * QUERIES + query + row_of_sum(i % 2 * 2)];
    }
    UNROLLED for (int i = 0; i < 8; ++i) {
      const Place place =
          moved(head, column + column_of_sum(i), head.at[X] + query + row_of_sum(i));
      const float sum = sums[i / 2 % 2];
      if (place.at[C] >= size0 || place.at[X] >= size1) continue;
      finish(ARGUMENTS, sum == 0 ? 0 : total(&results[j], i) / sum, place);
    }
  }
}
