#include "inlay/devices.h"

#include "ops/cpu/backend.h"
#include "runtime/thread_pool.h"

namespace inlay {

CpuInfo cpu_info() { return {ops::cpu::instruction_sets(), runtime::usable_cpus()}; }

}  // namespace inlay
