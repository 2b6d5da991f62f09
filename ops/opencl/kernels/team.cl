// For kernels that combine many elements into each result. A work-group has TEAMS teams, each with
// one place among SIZES, and a team's members share out the `span` elements of a box of SPANS.

#include "stages.cl"

#define MEMBERS (THREADS / TEAMS)

// Quantised totals are integers, so that no order of adding rounds them.
#if QUANTIZED
typedef Longs Total;
#else
typedef Floats Total;
#endif

INLINE int member() { return thread_index() / TEAMS; }
INLINE Index task() { return group_index() * TEAMS + thread_index() % TEAMS; }

// A spare team must meet the barriers too, so it repeats the last task.
INLINE Place team_place(PARAMETERS) { return unravel(min(task(), (Index)tasks - 1), SIZES, LANES); }

INLINE Place element_of(PARAMETERS, Place place, Index index) {
  const Place within = unravel(index, SPANS, 1);
#pragma unroll
  for (int axis = 0; axis < RANK; ++axis) place.at[axis] += within.at[axis];
  return place;
}

// Gives each member the combination of all their shares.
#define TEAM_FUNCTION(name, Type, combine)                               \
  INLINE Type name(local Type* shares, Type share) {                     \
    const int thread = thread_index();                                   \
    shares[thread] = share;                                              \
    for (int step = THREADS / 2; step >= TEAMS; step /= 2) {             \
      barrier(CLK_LOCAL_MEM_FENCE);                                      \
      if (thread < step) {                                               \
        shares[thread] = combine(shares[thread], shares[thread + step]); \
      }                                                                  \
    }                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                        \
    return shares[thread % TEAMS];                                       \
  }
#define PLUS(a, b) ((a) + (b))
TEAM_FUNCTION(team_sum, Total, PLUS)
TEAM_FUNCTION(team_maximum, Floats, larger)

INLINE Floats maximum_at(PARAMETERS, local Floats* shares, Place place) {
  Floats share = -INFINITY;
  for (Index i = member(); i < span; i += MEMBERS) {
    share = larger(share, LOAD(input, element_of(ARGUMENTS, place, i)));
  }
  return team_maximum(shares, share);
}
