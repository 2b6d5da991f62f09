// Gives every tensor and every step's scratch an address, and accounts for the bytes.

#pragma once

#include "runtime/planner/machine.h"
#include "runtime/planner/schedule.h"
#include "runtime/program.h"

namespace inlay::runtime {

// Fills in the program's steps and arenas, and the report's steps, buffers and memory.
Program place(Schedule schedule, const Machine& machine);

}  // namespace inlay::runtime
