// The CPU back end: f32, f16 and quantised layers on vector instructions, channels-last, in boxes
// that threads share.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/method.h"

namespace inlay::ops::cpu {

// Those that this machine can run, the best first.
std::vector<std::string> instruction_sets();

// An empty name means the best. Throws if the machine lacks the one named.
Backend backend(std::string_view instruction_set);

}  // namespace inlay::ops::cpu
