#include <sys/auxv.h>

#include "ops/cpu/kernels/kernels.h"

namespace inlay::ops::cpu {

// Each namespace is Highway's name for a target in the BUILD file.
#ifdef __x86_64__

namespace N_AVX3_DL {
extern const Kernels kKernels;
}
namespace N_AVX3 {
extern const Kernels kKernels;
}
namespace N_AVX2 {
extern const Kernels kKernels;
}
namespace N_SSE2 {
extern const Kernels kKernels;
}

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> sets;
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) {
    // Highway's target with VNNI assumes all that came with it in Ice Lake and Zen 4.
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bitalg") &&
        __builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("gfni")) {
      sets.push_back(&N_AVX3_DL::kKernels);
    }
    sets.push_back(&N_AVX3::kKernels);
  }
  if (__builtin_cpu_supports("x86-64-v3")) sets.push_back(&N_AVX2::kKernels);
  sets.push_back(&N_SSE2::kKernels);
  return sets;
}

#else

namespace N_NEON {
extern const Kernels kKernels;
}
namespace N_NEON_WITHOUT_AES {
extern const Kernels kKernels;
}

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> sets;
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) sets.push_back(&N_NEON::kKernels);
  sets.push_back(&N_NEON_WITHOUT_AES::kKernels);
  return sets;
}

#endif

}  // namespace inlay::ops::cpu
