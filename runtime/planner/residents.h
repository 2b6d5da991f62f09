// Finds the runs of short steps on a device that one resident kernel can carry out. A barrier
// between work-groups then takes the place of each launch.

#pragma once

#include "runtime/program.h"

namespace inlay::runtime {

// Fills in Program::residents, and adds them to the report.
void gather_residents(Program& program);

}  // namespace inlay::runtime
