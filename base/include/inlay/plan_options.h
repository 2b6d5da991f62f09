// What a user may ask of the planner.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "inlay/types.h"

namespace inlay {

enum class Backend : uint8_t {
  cpu,        // Vector instructions and threads.
  reference,  // Plain loops over the graph as written, with no fusion. Slow; for checking.
};

struct PlanOptions {
  // Sizes by input name. An input whose shape the model leaves open needs an entry.
  std::map<std::string, Sizes> shapes;

  Backend backend = Backend::cpu;

  // 0 means one for each CPU that the process may use.
  int threads = 0;

  // Forced methods, by node name or by operator, as in {"deconv", "direct"}. A node's own entry
  // wins. It is an error if the method cannot apply, or if the key matches nothing.
  std::map<std::string, std::string> methods;

  // One of `CpuInfo::instruction_sets`. Empty means the best.
  std::string instruction_set;
};

}  // namespace inlay
