// Gives every tensor and every step's scratch an address, and accounts for the bytes.

#pragma once

#include "runtime/planner/schedule.h"
#include "runtime/program.h"

namespace inlay::runtime {

// Fills in the program's steps, and the report's steps, buffers and memory.
Program place(Schedule schedule, int threads);

}  // namespace inlay::runtime
