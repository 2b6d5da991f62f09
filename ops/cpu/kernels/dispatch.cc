#include <sys/auxv.h>

#include "ops/cpu/kernels/kernels.h"

namespace inlay::ops::cpu {

namespace {

Kernels with_dot_product(Kernels kernels, std::string_view name, DType input,
                         void (*gemm)(const GemmTask&)) {
  kernels.name = name;
  kernels.quad_input = input;
  kernels.quad_gemm = gemm;
  return kernels;
}

}  // namespace

// Each namespace is Highway's name for a target in the BUILD file.
// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
#ifdef __x86_64__

namespace N_AVX3_DL {
void gemm(const GemmTask& task);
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
      static const Kernels vnni =
          with_dot_product(N_AVX3::kKernels, "avx512_vnni", DType::u8, N_AVX3_DL::gemm);
      sets.push_back(&vnni);
    }
    sets.push_back(&N_AVX3::kKernels);
  }
  if (__builtin_cpu_supports("x86-64-v3")) sets.push_back(&N_AVX2::kKernels);
  sets.push_back(&N_SSE2::kKernels);
  return sets;
}

#else

namespace N_NEON {
void gemm(const GemmTask& task);
}
namespace N_NEON_WITHOUT_AES {
extern const Kernels kKernels;
}

std::vector<const Kernels*> available_kernels() {
  const Kernels& neon = N_NEON_WITHOUT_AES::kKernels;
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) == 0) return {&neon};
  static const Kernels dot = with_dot_product(neon, "neon_dot", DType::i8, N_NEON::gemm);
  return {&dot, &neon};
}

#endif
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace inlay::ops::cpu
