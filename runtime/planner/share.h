// Lets tensors live inside one another, which saves both memory and copies.

#pragma once

#include "runtime/planner/schedule.h"

namespace inlay::runtime {

// Has a tensor computed right where it would be copied to: in its part of a concatenation, or in
// the caller's output.
void elide_copies(Schedule& schedule);

// Has a step write its result over an input that dies with it, where the method allows that.
void overwrite_inputs(Schedule& schedule);

}  // namespace inlay::runtime
