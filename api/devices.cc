#include "inlay/devices.h"

#include "ops/cpu/backend.h"
#include "ops/opencl/driver/device.h"
#include "runtime/thread_pool.h"

namespace inlay {

CpuInfo cpu_info() { return {ops::cpu::instruction_sets(), runtime::usable_cpus()}; }

std::vector<OpenClDevice> opencl_devices() {
  std::vector<OpenClDevice> devices;
  for (const ops::opencl::Properties& device : ops::opencl::list_devices()) {
    devices.push_back({device.name, device.platform, device.version, device.driver, device.gpu,
                       device.tensor_cores, device.compute_units, device.memory_bytes});
  }
  return devices;
}

}  // namespace inlay
