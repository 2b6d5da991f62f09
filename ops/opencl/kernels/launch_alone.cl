// A launch as a kernel of its own.

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void run(LAUNCH_PARAMETERS
#if BANDED
                                                                     ,
                                                                     Band band
#endif
) {
  local Chunk memory[LOCAL_CHUNKS] ALIGNED;
  Work work = {get_group_id(0), memory};
#if BANDED
  work.band = band;
#endif
  RUN_PARTS
}
