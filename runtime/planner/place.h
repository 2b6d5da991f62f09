// Gives every tensor and every step's scratch an address, and accounts for the bytes.

#pragma once

#include "runtime/planner/machine.h"
#include "runtime/planner/schedule.h"
#include "runtime/program.h"

namespace inlay::runtime {

// Fills in the program's steps, sweeps and arenas, and all that its report says of them. Unless
// buffers `share` memory, they lie side by side.
Program place(Schedule schedule, const Machine& machine, bool share);

}  // namespace inlay::runtime
