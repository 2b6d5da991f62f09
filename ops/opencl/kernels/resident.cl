// One kernel that runs many launches, and whose work-groups all stay on the device until it ends.
//
// Launches that do not depend on each other form a phase. A work-group that has done its share of
// one adds to the phase's counter, and the next phase waits for the total. Counters are never
// reset, so the totals grow with each run. A work-group with no share goes straight on, and is
// fetching weights while the others work.

#define COUNTER(phase) ((global uint*)(state + (phase) * STATE_BYTES))
#define TIME(step) ((global ulong*)(state + (step) * STATE_BYTES) + 1)
#define AFTER(phase, arrivals) ((Gate){COUNTER(phase), runs * (arrivals)})
#define AT_ONCE ((Gate){0, 0})

// The launch's first work-group is resident number `first`.
#define PLAY(call, first, groups, gate, counter, step)                                      \
  {                                                                                         \
    const uint index = ((uint)get_group_id(0) + RESIDENT_GROUPS - first) % RESIDENT_GROUPS; \
    const Work work = {index, memory, gate};                                                \
    if (index < groups) {                                                                   \
      call;                                                                                 \
      leave_step(counter);                                                                  \
      if (TIMED) note_time(TIME(step));                                                     \
    }                                                                                       \
  }

// `runs` includes this one.
kernel __attribute__((reqd_work_group_size(RESIDENT_THREADS, 1, 1))) void run(BUFFERS,
                                                                              global uchar* state,
                                                                              uint runs) {
  local Chunk memory[LOCAL_CHUNKS] ALIGNED;
  PLAY_ALL
}
