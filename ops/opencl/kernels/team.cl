// For kernels that combine many elements into each result. A work-group has TEAMS teams, each with
// one place among SIZES, and a team's members share out the `span` items of a box of SPANS. A
// thread's lanes are neighbouring places or, with SPAN_LANES, neighbours in the box.

#include "stages.cl"

#define MEMBERS (THREADS / TEAMS)
#define ALL_TEAMS ((Index)covered_count(ARGUMENTS, LANES / SPAN_LANES))

// Quantised totals are integers, so that no order of adding rounds them.
#if QUANTIZED
typedef Longs Total;
#else
typedef Floats Total;
#endif

// Neighbouring threads read neighbouring elements.
INLINE int member() { return SPANS_INNERMOST ? thread_index() % MEMBERS : thread_index() / TEAMS; }
INLINE int team() { return SPANS_INNERMOST ? thread_index() / MEMBERS : thread_index() % TEAMS; }
INLINE Index task(Work work) { return work.index * TEAMS + team(); }

// Where the span is compiled in, a short one has no loop left.
#if NVIDIA
#define FOR_EACH_SHARE(i)                                                       \
  _Pragma("unroll 8") for (Index turn = 0, i = member(); turn * MEMBERS < span; \
                           ++turn, i += MEMBERS) if (i < span)
#else
#define FOR_EACH_SHARE(i) for (Index i = member(); i < span; i += MEMBERS)
#endif

// A spare team must meet the barriers too, so it repeats the last task.
INLINE Place team_place(PARAMETERS) {
  const Place place = covered_place(ARGUMENTS, min(task(work), ALL_TEAMS - 1), LANES / SPAN_LANES);
  await_inputs(work);
  return place;
}

INLINE Place element_of(PARAMETERS, Place place, Index index) {
  const Place within = unravel(index, SPANS, SPAN_LANES);
  UNROLLED for (int axis = 0; axis < RANK; ++axis) place.at[axis] += within.at[axis];
  return place;
}

// Gives each member the combination of all their shares. Eight become one between barriers.
#define TEAM_FUNCTION(name, Type, combine)                            \
  INLINE Type OWN(name)(local Type * shares, Type share) {            \
    const int own = member() * TEAMS + team();                        \
    shares[own] = share;                                              \
    UNROLLED for (int left = MEMBERS; left > 1; left /= 8) {          \
      const int step = max(left / 8, 1) * TEAMS;                      \
      sync_group();                                                   \
      if (own >= step) continue;                                      \
      UNROLLED for (int i = 1; i < 8; ++i) {                          \
        if (i < left) share = combine(share, shares[own + i * step]); \
      }                                                               \
      shares[own] = share;                                            \
    }                                                                 \
    sync_group();                                                     \
    return shares[team()];                                            \
  }
#define PLUS(a, b) ((a) + (b))
TEAM_FUNCTION(team_sum, Total, PLUS)
TEAM_FUNCTION(team_maximum, Floats, larger)

INLINE Floats maximum_at(PARAMETERS, local Floats* shares, Place place) {
  Floats share = -INFINITY;
  FOR_EACH_SHARE(i) share = larger(share, LOAD(input, element_of(ARGUMENTS, place, i)));
  return OWN(team_maximum)(shares, share);
}
