// What this machine offers.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace inlay {

struct CpuInfo {
  std::vector<std::string> instruction_sets;  // Those that Inlay can use here, the best first.
  int usable_cpus = 1;  // What the process's affinity mask and its cgroup's quota allow.
};

CpuInfo cpu_info();

struct OpenClDevice {
  std::string name;
  std::string platform;
  std::string version;
  std::string driver;
  bool gpu = false;
  bool tensor_cores = false;  // Whether Inlay can use them.
  int64_t compute_units = 0;
  int64_t memory_bytes = 0;
};

// The devices of all platforms, GPUs first. If there is none, it throws and says what to install.
std::vector<OpenClDevice> opencl_devices();

}  // namespace inlay
