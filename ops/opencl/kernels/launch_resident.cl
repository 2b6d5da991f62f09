// A launch as a function of a resident kernel. A resident work-group has SLOTS sets of threads, and
// each plays some of the launch's GROUPS work-groups.

// Layers of one shape share this code. Being a function also keeps the compiler from lifting more
// out of the loop below than the registers can hold.
SHARED_CODE void OWN(play)(LAUNCH_PARAMETERS, Count index, local Chunk* memory,
                           global uint* counter, uint goal) {
  const Work work = {index, memory, {counter, goal}};
  RUN_PARTS
}

INLINE void launch(LAUNCH_PARAMETERS, Work work) {
  const uint slot = THREADS < RESIDENT_THREADS ? (uint)get_local_id(0) / THREADS : 0;
  work.index += slot * RESIDENT_GROUPS;
  if (THREADS < RESIDENT_THREADS && (slot >= SLOTS || work.index >= GROUPS)) {
    await_inputs(work);
    return;
  }
#pragma unroll 1
  while (true) {
    OWN(play)(LAUNCH_ARGUMENTS, work.index, work.memory + slot * LOCAL_CHUNKS, work.gate.counter,
              work.gate.goal);
    work.index += SLOTS * RESIDENT_GROUPS;
    if (GROUPS <= SLOTS * RESIDENT_GROUPS || work.index >= GROUPS) return;
    work.gate.counter = 0;
    sync_threads(THREADS);
  }
}
