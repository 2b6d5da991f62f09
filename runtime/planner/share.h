// Lets tensors live inside one another, which saves both memory and copies.

#pragma once

#include <cstdint>

#include "runtime/planner/schedule.h"

namespace inlay::runtime {

// Has a tensor computed right where it would be copied to: in its part of a concatenation, or in
// the caller's output.
//
// A skip connection that waits in its concatenation keeps room for all of that. So one that other
// steps read first can be left apart, which trades a copy for memory.
enum class Skips : uint8_t { in_place, apart };
void elide_copies(Schedule& schedule, Skips skips);

// Has a step write its result over an input that dies with it, where the method allows that.
void overwrite_inputs(Schedule& schedule);

}  // namespace inlay::runtime
