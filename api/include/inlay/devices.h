// What this machine offers.

#pragma once

#include <string>
#include <vector>

namespace inlay {

struct CpuInfo {
  std::vector<std::string> instruction_sets;  // Those that Inlay can use here, the best first.
  int usable_cpus = 1;  // What the process's affinity mask and its cgroup's quota allow.
};

CpuInfo cpu_info();

}  // namespace inlay
